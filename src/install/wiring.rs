//! Putting trueup into a clone, and taking it out again.

use std::fs;

use anyhow::{Context, Result};

use super::folder::HookFolder;
use super::hooks_path::{HooksPath, stop_forwarding};
use super::programs::Programs;
use super::settings::{Settings, hook_section};
use crate::lifecycle::{Hook, IDLE_MARK};
use crate::merge::DRIVERS;
use crate::repo::Repo;
use crate::{atomic, terminal};

/// In the private folder: the clone had no `hooks` folder before us.
const MADE_HOOKS_FOLDER: &str = "made-hooks-folder";
/// In the private folder: the clone's configuration had no final newline before us.
const ENDED_CONFIG_LINE: &str = "ended-config-line";

/// Serves every worktree of the clone. Returns whether anything changed.
pub fn install(repo: &Repo) -> Result<bool> {
    let (programs, mut changed) = Programs::make_lasting(repo)?;
    let settings = Settings::read(repo)?;
    if !settings.own_text()?.ends_with(b"\n") {
        atomic::write(&repo.private_dir().join(ENDED_CONFIG_LINE), b"")?;
    }
    for (key, value) in wanted_settings(&programs) {
        changed |= settings.set(&key, &value)?;
    }
    changed |= write_hook_files(repo, &settings, &programs)?;
    let kept = Programs::kept_by(repo);
    if programs.0 != kept.0 {
        // An earlier installation may have left them.
        let _ = fs::remove_dir_all(kept.0);
    }
    Ok(changed)
}

/// A driver gets no `name`: should its `driver` ever be unset, a name alone is fatal to git.
fn wanted_settings(programs: &Programs) -> Vec<(String, String)> {
    let mut settings = Vec::new();
    for driver in DRIVERS {
        let section = format!("merge.{}", driver.git_name());
        settings.push((format!("{section}.driver"), programs.driver_line(driver)));
        settings.extend(driver.recursive().map(|it| (format!("{section}.recursive"), it.into())));
    }
    // An older git ignores these, and they start to count when it is upgraded.
    for hook in Hook::ALL {
        settings.push((format!("{}.command", hook_section(hook)), programs.hook_line(hook)));
        settings.push((format!("{}.event", hook_section(hook)), hook.name().into()));
    }
    settings
}

/// Whatever the version of this git: an editor may bring an older one to the same clone.
fn write_hook_files(repo: &Repo, settings: &Settings, programs: &Programs) -> Result<bool> {
    let path = HooksPath::find(repo)?;
    let mut changed = false;
    if path.is_private && !path.is_contested {
        if !path.theirs.path.exists() {
            atomic::write(&repo.private_dir().join(MADE_HOOKS_FOLDER), b"")?;
        }
        for hook in Hook::ALL.map(Hook::name) {
            changed |= path.theirs.occupy(hook, programs, false)?;
        }
        path.theirs.link_neighbours()?;
        changed |= stop_forwarding(settings)? | path.forwarding.vacate()?;
    } else {
        for (hook, forwards) in path.forwarding_files() {
            changed |= path.forwarding.occupy(hook, programs, forwards)?;
        }
        path.forwarding.link_neighbours()?;
        changed |= path.start_forwarding(repo, settings)?;
        if path.is_private {
            changed |= path.theirs.vacate()?;
        }
    }
    Ok(changed)
}

/// Returns whether there was anything to remove.
pub fn uninstall(repo: &Repo) -> Result<bool> {
    let settings = Settings::read(repo)?;
    let path = HooksPath::find(repo)?;
    let mut changed = stop_forwarding(&settings)?;
    changed |= settings.remove_our_sections(repo.private_dir().join(ENDED_CONFIG_LINE).exists())?;

    let standard = HookFolder { path: repo.common_dir().join("hooks") };
    changed |= standard.vacate()? | path.forwarding.vacate()?;
    if path.is_private {
        changed |= path.theirs.vacate()?;
    }
    if repo.private_dir().join(MADE_HOOKS_FOLDER).exists() {
        // It stays if somebody has put a hook there since.
        let _ = fs::remove_dir(&path.theirs.path);
    }
    let linked = fs::read_dir(repo.common_dir().join("worktrees")).into_iter().flatten().flatten();
    for git_dir in linked.map(|entry| entry.path()).chain([repo.common_dir().into()]) {
        let _ = fs::remove_file(git_dir.join(IDLE_MARK));
    }
    crate::runner::remove_folders(repo)?;
    remove_private_folder(repo, &path.forwarding)?;
    Ok(changed)
}

/// Hooks that other programs have put into the forwarding folder stay.
fn remove_private_folder(repo: &Repo, forwarding: &HookFolder) -> Result<()> {
    let _ = fs::remove_dir(&forwarding.path);
    if forwarding.path.exists() {
        terminal::warn(format_args!(
            "the hooks in {} no longer run; install them again with the program that wrote them",
            forwarding.path.display()
        ));
    } else if repo.private_dir().exists() {
        fs::remove_dir_all(repo.private_dir())
            .with_context(|| format!("cannot remove {}", repo.private_dir().display()))?;
    }
    Ok(())
}
