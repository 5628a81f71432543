//! Setting trueup up: `init` for a repository's tracked files, `install` for one clone of it.

mod attributes;
mod doctor;
mod folder;
mod health;
mod hooks_path;
mod init;
mod owner;
mod pattern;
mod programs;
mod settings;
mod shell;
mod upkeep;
mod wiring;

pub use doctor::{Diagnosis, Part};
pub use health::{Problem, hooks_are_live, hooks_are_live_in};
pub use init::Setup;
pub use upkeep::{additions_to_announce, silenced_hooks};
pub use wiring::{install, uninstall};
