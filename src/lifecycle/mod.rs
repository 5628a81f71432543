//! Keeping derived files true through git's life cycle.
//!
//! Only what pre-commit stages reaches a commit, and a merge or a rebase does not run it. So
//! pre-commit regenerates and stages (`staging`), and the other hooks (`events`) note the commits
//! that the running operation makes (`made_commits`) and, where git allows it (`safe_point`), replace
//! the stale ones (`settle`). What no hook saw is stopped by `push`, and settled by `mend`.

mod events;
mod handoff;
mod hooks;
mod idle_mark;
mod last_patch;
mod lock_files;
mod made_commits;
mod mend;
mod moves;
mod outside_commit;
mod own_changes;
mod push;
mod raises;
mod refs;
mod resolution;
mod safe_point;
mod settle;
mod staging;
mod state;
mod unseen_picks;

pub use events::handle;
pub use hooks::{Hook, hooks_are_turned_off};
pub use idle_mark::IDLE_MARK;
pub use mend::mend;
pub use push::pre_push;
pub use staging::pre_commit;
pub use state::is_in_sequence;
