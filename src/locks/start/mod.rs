//! The lock file from which a manager starts: both sides' changes, with the greater version of
//! each contested package.
//!
//! It need not be consistent or well laid out. The manager reads it as a list of versions to
//! prefer, drops what nothing needs, and writes it anew.

mod choice;
mod go;
mod listed;
mod node;
mod text;

use anyhow::Result;

pub use self::go::go_sum;
use super::conflict::LockConflict;
use super::managers::Program;

pub fn of(conflict: &LockConflict) -> Result<String> {
    Ok(match conflict.lock.manager.program {
        Program::Npm => node::npm(conflict),
        Program::Pnpm => node::pnpm(conflict),
        Program::Yarn => node::yarn(conflict),
        Program::Cargo => listed::cargo(conflict),
        Program::Uv => listed::uv(conflict),
        Program::Poetry => listed::poetry(conflict),
        Program::Composer => listed::composer(conflict),
        Program::Go => go::go_mod(conflict)?,
    })
}
