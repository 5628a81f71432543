//! Bringing up to date the branches that a server would merge badly. It knows only git.

mod branch;
mod remote;
mod syncer;

pub use branch::{Branch, Standing};
pub use remote::{Push, Remote};
pub use syncer::Syncer;
