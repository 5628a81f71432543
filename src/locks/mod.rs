//! Lets a package manager finish a lock file whose merge by structure stopped.
//!
//! ```text
//! base, ours, theirs ──> start ──> the manager ──> recheck ──> the lock file, or a reason
//!                        the greater   approved, in a   upgrades hold,
//!                        of each       private folder   nothing else moves
//! ```

mod approval;
mod builds;
mod conflict;
mod finish;
mod hashed;
mod invocation;
mod lock;
mod managers;
mod manifests;
mod moves;
mod recheck;
mod run;
mod start;
mod terms;
mod unrecorded;

pub use approval::{approve_own_changes, code, unapproved};
pub use finish::finish;
pub use lock::is_lock_file;
pub use unrecorded::unmet;
