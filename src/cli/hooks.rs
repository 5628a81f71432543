//! The two programs that git runs as hooks.

use std::env;
use std::process::ExitCode;

use anyhow::Result;

use crate::lifecycle::{self, Hook};
use crate::repo::Repo;
use crate::signals::Deferral;
use crate::terminal;

/// The `trueup-pre-commit` program.
pub fn pre_commit_main() -> ExitCode {
    if is_turned_off() {
        return ExitCode::SUCCESS;
    }
    match open().and_then(|repo| lifecycle::pre_commit(&repo)) {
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
        && let Err(error) = open().and_then(|repo| lifecycle::handle(&repo, hook, &arguments[1..]))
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
