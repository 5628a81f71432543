//! What `trueup check` finds in the index or in commits: the plan's stale files and faults, and
//! files that a merge without the drivers left wrong.

mod checker;
mod merge_commit;

pub use checker::Checker;
