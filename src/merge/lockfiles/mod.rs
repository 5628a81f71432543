//! Lock files: merged by package, and only where the result can be shown to be right.
//!
//! Each manager's file implements [`Lockfile`]: rules for the engine, and a reading as a
//! [`graph::Graph`] of packages. [`check`] judges a merge by those graphs, git's clean line merge
//! too. Nothing here runs a program; what stops here, `crate::locks` hands to the manager.

pub mod changes;
pub mod check;
pub mod fields;
pub mod graph;
pub mod lockfile;
mod requirements;

pub mod cargo;
pub mod composer;
pub mod go;
pub mod npm;
pub mod pnpm;
pub mod poetry;
pub mod uv;
pub mod yarn;

pub use check::Checked;
pub use lockfile::Lockfile;
