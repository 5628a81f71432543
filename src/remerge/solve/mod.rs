//! Finishes the conflicts of a stopped operation, from the index's three stages.

mod marked;
mod operation;
mod solver;
mod unmerged;
mod working_file;

pub use operation::Operation;
pub use solver::{Progress, solve};
