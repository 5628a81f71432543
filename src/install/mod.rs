//! Setting trueup up: `init` for a repository's tracked files, `install` for one clone of it.

mod folder;
mod health;
mod hooks_path;
mod settings;
mod shell;
mod wiring;

pub use health::{Health, hooks_are_live};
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
