//! What a running hook can tell of the installation that it belongs to.
//!
//! This is paid for in every commit, so it starts no process: it reads a few hook files, and the
//! clone's own settings, which are in memory already. `trueup doctor` gives the exact answer.

use std::path::Path;
use std::{env, fs};

use bstr::ByteSlice;
use itertools::Itertools;

use super::folder::HookFolder;
use super::settings::hook_section;
use super::shell::SIGN_OF_CONFIGURED_HOOKS;
use crate::lifecycle::Hook;
use crate::merge::DRIVERS;
use crate::repo::Repo;

/// In the private folder: what `trueup install` would add, as of the last time that a hook said so.
const ANNOUNCED: &str = "announced";

/// The installed hooks whose files another program has overwritten or removed.
pub fn silenced_hooks(repo: &Repo, running: Hook) -> Vec<Hook> {
    let git_programs = env::var_os("GIT_EXEC_PATH").unwrap_or_default();
    if Path::new(&git_programs).join(SIGN_OF_CONFIGURED_HOOKS).exists() {
        return Vec::new();
    }
    let local = repo.gix();
    let settings = local.config_snapshot();
    let named = settings.string("core.hooksPath").map(|path| path.to_string().into());
    let folders =
        [Some(repo.private_dir().join("hooks")), named, Some(repo.common_dir().join("hooks"))];
    // Somebody's own hook may call our program too.
    let has = |folder: &HookFolder, hook: Hook| {
        fs::read(folder.place_of(hook.name())).is_ok_and(|text| text.contains_str(hook.binary()))
    };
    let mut folders = folders.into_iter().flatten().map(|path| HookFolder { path });
    let Some(folder) = folders.find(|folder| has(folder, running)) else { return Vec::new() };
    let is_installed = |hook: Hook| {
        let section = hook_section(hook);
        settings.string(format!("{section}.command").as_str()).is_some()
            && settings.boolean(format!("{section}.enabled").as_str()) != Some(false)
    };
    Hook::ALL.into_iter().filter(|&hook| !has(&folder, hook) && is_installed(hook)).collect()
}

/// The hooks and drivers that are newer than the clone's installation, unless that has been said.
pub fn additions_to_announce(repo: &Repo) -> Option<String> {
    let local = repo.gix();
    let settings = local.config_snapshot();
    let is_set = |key: String| settings.string(key.as_str()).is_some();
    let has_hook = |hook: &Hook| is_set(format!("{}.command", hook_section(*hook)));
    // A hook manager may run our pre-commit program in a clone that was never meant to have more.
    if !has_hook(&Hook::PreCommit) {
        return None;
    }
    let hooks = Hook::ALL.into_iter().filter(|hook| !has_hook(hook));
    let drivers = DRIVERS.iter().filter(|it| !is_set(format!("merge.{}.driver", it.git_name())));
    let hooks = hooks.map(|hook| format!("the {} hook", hook.name()));
    let additions = hooks.chain(drivers.map(|it| format!("the {} driver", it.name))).join(", ");
    let record = repo.private_dir().join(ANNOUNCED);
    if additions.is_empty() || fs::read(&record).is_ok_and(|said| said == additions.as_bytes()) {
        return None;
    }
    let _ = crate::atomic::write_unflushed(&record, additions.as_bytes());
    Some(additions)
}
