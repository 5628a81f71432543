//! Whether git would really run each hook and driver, and find its program.

use std::fs;

use anyhow::Result;
use serde::Serialize;

use super::folder::is_executable;
use super::hooks_path::HooksPath;
use super::owner::Owner;
use super::programs::Programs;
use super::settings::{Settings, git_runs_configured_hooks, hook_section};
use super::shell::{finds, quote};
use crate::lifecycle::Hook;
use crate::merge::Driver;
use crate::repo::Repo;

#[derive(Debug, Serialize)]
pub struct Problem {
    pub cause: String,
    /// What to run or do.
    #[serde(rename = "mend")]
    pub remedy: String,
}

impl Problem {
    pub fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { cause: cause.into(), remedy: remedy.into() }
    }

    fn cured_by_install(cause: impl Into<String>) -> Self {
        Self::new(cause, "trueup install")
    }
}

/// The clone as the git on `PATH` sees it.
pub struct Health<'r> {
    repo: &'r Repo,
    settings: Settings<'r>,
    path: HooksPath,
    runs_configured_hooks: bool,
}

impl<'r> Health<'r> {
    pub fn read(repo: &'r Repo) -> Result<Self> {
        Ok(Self {
            repo,
            settings: Settings::read(repo)?,
            path: HooksPath::find(repo)?,
            runs_configured_hooks: git_runs_configured_hooks(repo)?,
        })
    }

    pub fn hook(&self, hook: Hook) -> Result<(), Problem> {
        if self.runs_configured_hooks { self.configured_hook(hook) } else { self.hook_file(hook) }
    }

    fn configured_hook(&self, hook: Hook) -> Result<(), Problem> {
        let section = hook_section(hook);
        for switch in [format!("{section}.enabled"), format!("hook.{}.enabled", hook.name())] {
            if self.settings.is_false(&switch) {
                let remedy = format!("git config {switch} true");
                return Err(Problem::new(format!("{switch} is false"), remedy));
            }
        }
        let event = self.settings.get(&format!("{section}.event"));
        match self.settings.get(&format!("{section}.command")) {
            Some(line) if event == Some(hook.name()) => program(line, hook.binary()),
            _ => Err(Problem::cured_by_install("it is not in git's configuration")),
        }
    }

    /// The hook as a git before 2.54 runs it.
    fn hook_file(&self, hook: Hook) -> Result<(), Problem> {
        let file = self.path.in_use().place_of(hook.name());
        let shown = file.strip_prefix(self.repo.root()).unwrap_or(&file).display();
        let cause = match Owner::of(&file) {
            Owner::Trueup if is_executable(&file) => {
                return program(&fs::read_to_string(&file).unwrap_or_default(), hook.binary());
            }
            Owner::Trueup => format!("{shown} is not executable"),
            _ if !self.path.is_private && !self.path.is_forwarding => return Err(self.elsewhere()),
            Owner::Nobody => format!("there is no {shown}"),
            Owner::Lefthook => format!("lefthook has taken {shown}"),
            Owner::SpecKitty => format!("spec-kitty has taken {shown}"),
            Owner::PreCommit | Owner::Other => format!("{shown} is another program's hook"),
        };
        Err(Problem::cured_by_install(cause))
    }

    fn elsewhere(&self) -> Problem {
        let folder = &self.path.theirs.path;
        let folder = folder.strip_prefix(self.repo.root()).unwrap_or(folder).to_string_lossy();
        let cause = format!("git looks for hooks in {folder}");
        match self.settings.worktree_value("core.hookspath") {
            // No setting of the clone can override that of one worktree.
            Some(value) => Problem::new(
                cause,
                format!(
                    "git config --worktree --unset core.hooksPath && git config core.hooksPath {} && trueup install",
                    quote(value)
                ),
            ),
            None => Problem::cured_by_install(cause),
        }
    }

    /// Other people's hooks that our forwarding folder does not hand on.
    pub fn unforwarded(&self) -> impl Iterator<Item = Problem> {
        let is_missed = |name: &&str| {
            let script =
                fs::read_to_string(self.path.forwarding.place_of(name)).unwrap_or_default();
            self.path.is_forwarding
                && self.path.has(name)
                && !script.contains("run_overridden_hook")
        };
        self.path.forwarded().filter(is_missed).map(|name| {
            let file = self.path.theirs.path.join(name);
            Problem::cured_by_install(format!("{} does not run in this clone", file.display()))
        })
    }

    /// What is amiss although the hooks may be live.
    pub fn caveats(&self) -> Vec<Problem> {
        let mut caveats = Vec::new();
        if !self.replaces_commits() {
            let cause = "trueup.replace is false, so merges and rebases may leave stale commits";
            caveats.push(Problem::new(cause, "git config --unset trueup.replace"));
        }
        let kept = Programs::kept_by(self.repo);
        if kept.0.exists()
            && Programs::beside_this_one().is_ok_and(|it| !kept.differing_from(&it).is_empty())
        {
            caveats.push(Problem::cured_by_install(
                "the hooks and drivers are another version of trueup than this one",
            ));
        }
        let live = Hook::ALL.into_iter().filter(|hook| self.hook(*hook).is_ok());
        caveats.extend(live.filter_map(|hook| {
            let Problem { cause, remedy } = self.hook_file(hook).err()?;
            let name = hook.name();
            Some(Problem::new(format!("a git older than 2.54 would skip {name}: {cause}"), remedy))
        }));
        caveats
    }

    fn replaces_commits(&self) -> bool {
        !self.settings.is_false("trueup.replace")
    }

    pub fn driver(&self, driver: &Driver) -> Result<(), Problem> {
        match self.settings.get(&format!("merge.{}.driver", driver.git_name())) {
            Some(line) => program(&line.replace("%%", "%"), &driver.binary()),
            None => Err(Problem::cured_by_install("it is not in git's configuration")),
        }
    }
}

fn program(shell_text: &str, name: &str) -> Result<(), Problem> {
    if finds(shell_text, name) {
        return Ok(());
    }
    let cause = format!("it does not find the program {name}");
    match Programs::beside_this_one().is_ok_and(|programs| is_executable(&programs.0.join(name))) {
        true => Err(Problem::cured_by_install(cause)),
        false => Err(Problem::new(
            cause,
            "reinstall all of trueup's programs, then run `trueup install`",
        )),
    }
}

/// Whether the hooks regenerate derived files after a commit and after a merge.
pub fn hooks_are_live_in(repo: &Repo) -> bool {
    Health::read(repo).is_ok_and(|health| {
        health.replaces_commits() && Hook::ALL.into_iter().all(|hook| health.hook(hook).is_ok())
    })
}
