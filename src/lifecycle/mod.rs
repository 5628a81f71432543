//! Keeping derived files true through git's life cycle.
//!
//! Only what pre-commit stages reaches a commit, and a merge or a rebase does not run it. So
//! pre-commit regenerates and stages (`staging`), and the other hooks (`events`) note the commits
//! that the running operation makes (`ledger`) and, where git allows it (`safe_point`), replace
//! the stale ones (`settle`).

mod aside;
mod events;
mod hooks;
mod last_patch;
mod ledger;
mod memo;
mod moves;
mod resolution;
mod safe_point;
mod settle;
mod staging;
mod state;

use std::env;
use std::process::ExitCode;

use anyhow::Result;

pub use hooks::Hook;

use crate::repo::Repo;
use crate::signals::Deferral;
use crate::terminal;

/// The `trueup-pre-commit` program.
pub fn pre_commit_main() -> ExitCode {
    if is_turned_off() {
        return ExitCode::SUCCESS;
    }
    match open().and_then(|repo| staging::pre_commit(&repo)) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            terminal::error(&error);
            ExitCode::from(2)
        }
    }
}

/// The `trueup-settle` program. Only a wrong command line makes it fail: git must go on.
pub fn settle_main() -> ExitCode {
    let arguments: Vec<String> =
        env::args_os().skip(1).map(|word| word.to_string_lossy().into()).collect();
    let named = |hook: &Hook| hook.argument().is_some_and(|name| arguments[0] == name);
    let Some(hook) = arguments.first().and_then(|_| Hook::ALL.into_iter().find(named)) else {
        let names = itertools::join(Hook::ALL.iter().filter_map(|hook| hook.argument()), "|");
        terminal::note(format_args!(
            "git runs this program as a hook, once `trueup install` has wired it\n\
             usage: trueup-settle {names} [ARGUMENT...]"
        ));
        return ExitCode::from(2);
    };
    if !is_turned_off()
        && let Err(error) = open().and_then(|repo| events::handle(&repo, hook, &arguments[1..]))
    {
        terminal::warn(format_args!(
            "derived files may be stale (`trueup check` tells): {error:#}"
        ));
    }
    ExitCode::SUCCESS
}

fn open() -> Result<Repo> {
    // Installs the handlers, so that from here on a file-size limit is an error like a full disk.
    drop(Deferral::begin());
    Repo::for_hook()
}

/// Our own git commands set this too, so that the hooks that they fire do not recurse.
fn is_turned_off() -> bool {
    env::var_os("TRUEUP").is_some_and(|value| value == "0")
}
