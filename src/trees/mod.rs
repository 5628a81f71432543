//! Merging whole trees, with no working tree and no change to any ref.
//!
//! ```text
//! base, ours, theirs ──> git's tree merge ──> drivers ──> lock files ──> derive plan ──> a tree,
//!                        `merge_tree`         `drivers`   `completion`                   or conflicts
//! ```
//!
//! [`Merger`] runs these steps in order. `for_driver` lends the result to a driver that git has
//! started, once `under_way` has told which merge that is.

pub mod attributes;
pub mod base;
pub mod completion;
pub mod drivers;
pub mod equal_sides;
pub mod file_merge;
mod for_driver;
mod inputs;
mod merge_tree;
mod merger;
mod one_sided;
mod shared_changes;
pub mod under_way;
pub mod unmet_locks;
mod work_folder;

pub use for_driver::{file_from_merged_tree, serves};
pub use inputs::Inputs;
pub use merger::{Merger, Notice, TreeMerge, Unresolved};
