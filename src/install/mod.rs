//! Setting trueup up: `init` for a repository's tracked files, `install` for one clone of it.

mod attributes;
mod doctor;
mod folder;
mod health;
mod hooks_path;
mod init;
mod owner;
mod settings;
mod shell;
mod wiring;

pub use doctor::{Diagnosis, Part};
pub use health::{Problem, hooks_are_live, hooks_are_live_in};
pub use init::Setup;
pub use wiring::{install, uninstall};

use crate::lifecycle::Hook;

fn hook_names() -> impl Iterator<Item = &'static str> {
    Hook::ALL.into_iter().map(Hook::name)
}

/// The hook's section in git's configuration.
fn hook_section(hook: Hook) -> String {
    format!("hook.trueup-{}", hook.name())
}

/// A pattern for git that matches this path alone.
fn escape_glob(path: &[u8]) -> Vec<u8> {
    let escaped = |&byte| br"\*?[".contains(&byte).then_some(b'\\').into_iter().chain([byte]);
    path.iter().flat_map(escaped).collect()
}
