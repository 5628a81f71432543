//! Files that the repository's own commands make.
//!
//! A generator is one `job`, or one for each folder. A job that the `cache` does not confirm needs
//! approval (`approvals`, `program`), and is then run (`run`) beside the others (`workers`).

mod approvals;
mod batch;
mod cache;
mod job;
mod line_endings;
mod program;
mod run;
mod workers;

pub use approvals::{approve_own_changes, code, unapproved};
pub(super) use batch::Generators;
pub use cache::forget_results;
pub(super) use job::tracked_products;
