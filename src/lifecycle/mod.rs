//! Keeping derived files true through git's life cycle.
//!
//! Only what pre-commit stages reaches a commit, and a merge or a rebase does not run it. So
//! pre-commit regenerates and stages (`staging`), and the other hooks (`events`) note the commits
//! that the running operation makes (`made_commits`) and, where git allows it (`safe_point`), replace
//! the stale ones (`settle`).

mod events;
mod handoff;
mod hooks;
mod last_patch;
mod made_commits;
mod mend;
mod moves;
mod outside_commit;
mod resolution;
mod safe_point;
mod settle;
mod staging;
mod state;

pub use events::handle;
pub use hooks::Hook;
pub use mend::mend;
pub use staging::pre_commit;
