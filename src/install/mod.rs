//! Setting trueup up: `init` for a repository's tracked files, `install` for one clone of it.

mod attributes;
mod attributes_file;
mod coverage;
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
pub mod summary;
mod upkeep;
mod wiring;

pub use coverage::Coverage;
pub use doctor::Diagnosis;
pub use health::hooks_are_live_in;
pub use init::{Setup, serve_derived_files};
pub use upkeep::{additions_to_announce, silenced_hooks};
pub use wiring::{install, uninstall};
