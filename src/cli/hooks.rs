//! The two programs that git runs as hooks.

use std::env;
use std::io::{self, Read};
use std::process::ExitCode;

use anyhow::Result;
use itertools::Itertools;

use crate::install;
use crate::lifecycle::{self, Hook};
use crate::repo::Repo;
use crate::signals::Deferral;
use crate::terminal;

/// The `trueup-pre-commit` program.
pub fn pre_commit_main() -> ExitCode {
    run(Hook::PreCommit, &[]).unwrap_or_else(|error| {
        terminal::error(&error);
        ExitCode::from(2)
    })
}

/// The `trueup-settle` program. It fails only to refuse a push, or on a wrong command line.
pub fn settle_main() -> ExitCode {
    let arguments: Vec<String> =
        env::args_os().skip(1).map(|word| word.to_string_lossy().into()).collect();
    let named = |hook: &Hook| hook.argument().is_some_and(|name| arguments[0] == name);
    let Some(hook) = arguments.first().and_then(|_| Hook::ALL.into_iter().find(named)) else {
        let names = Hook::ALL.iter().filter_map(|hook| hook.argument()).join("|");
        terminal::note(format_args!(
            "git runs this program as a hook, once `trueup install` has set it up\n\
             usage: trueup-settle {names} [ARGUMENT...]"
        ));
        return ExitCode::from(2);
    };
    run(hook, &arguments[1..]).unwrap_or_else(|error| {
        terminal::warn(format_args!(
            "derived files may be stale (`trueup check` tells): {error:#}"
        ));
        ExitCode::SUCCESS
    })
}

fn run(hook: Hook, arguments: &[String]) -> Result<ExitCode> {
    if lifecycle::hooks_are_turned_off() {
        return Ok(ExitCode::SUCCESS);
    }
    // Installs the handlers, so that from here on a file-size limit is an error like a full disk.
    drop(Deferral::begin());
    let repo = Repo::for_hook()?;
    tell_of_upkeep(&repo, hook, arguments);
    let may_go_on = match hook {
        Hook::PreCommit => lifecycle::pre_commit(&repo)?,
        Hook::PrePush => {
            let mut input = Vec::new();
            io::stdin().read_to_end(&mut input)?;
            lifecycle::pre_push(&repo, &input)?
        }
        _ => lifecycle::handle(&repo, hook, arguments).map(|()| true)?,
    };
    Ok(if may_go_on { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Once for a git command, not once for each of its hooks and picks.
fn tell_of_upkeep(repo: &Repo, hook: Hook, arguments: &[String]) {
    let may_speak = match hook {
        Hook::PreCommit | Hook::PostMerge | Hook::PrePush => true,
        Hook::PostCommit => !lifecycle::is_in_sequence(repo),
        Hook::PostRewrite => arguments == ["rebase"],
        _ => false,
    };
    if !may_speak {
        return;
    }
    let silenced = install::silenced_hooks(repo, hook);
    let lacks_gates = silenced.contains(&Hook::PreCommit);
    // Otherwise pre-commit has said it.
    if !silenced.is_empty() && (hook != Hook::PostCommit || lacks_gates) {
        terminal::warn(format_args!(
            "another program has overwritten trueup's {} hook, so {}; run `trueup install`, and both will run",
            silenced.iter().map(|hook| hook.name()).join(", "),
            if lacks_gates { "commits pass no gate" } else { "stale commits may go unnoticed" }
        ));
    }
    if let Some(additions) = install::additions_to_announce(repo) {
        terminal::note(format_args!(
            "this version has more to install ({additions}); run `trueup install`"
        ));
    }
}
