//! What the isolation gate's allowlist and the routing gate's baseline share: rows that people
//! edit, that follow a renamed file, and that the hooks only ever take away.

mod file;
mod renames;

pub use file::{AllowlistFile, AllowlistRow};
pub use renames::renames;

pub(crate) use crate::merge::drivers::allowlist::Cell;
