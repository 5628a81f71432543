//! The merge pipeline: base, ours and theirs in; merged bytes or a marked conflict out.
//!
//! ```
//! use trueup::merge::{Context, Driver};
//!
//! let count = |n: u32| format!("{{\"schema_version\": 1, \"test_file_count\": {n}}}\n");
//! let [base, ours, theirs] = [112, 113, 114].map(|n| count(n).into_bytes());
//!
//! let driver = Driver::named("inventory").unwrap();
//! let outcome = driver.merge(&base, &ours, &theirs, &Context::default())?;
//! assert_eq!(outcome.merged, count(115).into_bytes());
//! # Ok::<(), trueup::merge::MergeError>(())
//! ```

// Around every merge.
pub(crate) mod by_line;
mod context;
pub(crate) mod habits;
mod hunks;
pub(crate) mod markers;
mod outcome;
mod parallel;
mod pipeline;
mod stop;

// Which merge a file gets.
pub(crate) mod kinds;
mod policy;
mod table;

mod changelog;
mod comparison;
pub(crate) mod drivers;
pub(crate) mod engine;
pub(crate) mod formats;
pub(crate) mod general;
mod line_lists;
pub(crate) mod lockfiles;
pub(crate) mod requirement;
pub(crate) mod version;

pub(crate) use comparison::{file_kind, same_data};
pub use context::{ConflictStyle, Context, FavouredSide, Labels};
pub(crate) use engine::{Side, Sides};
pub(crate) use hunks::Hunks;
pub use outcome::{Cause, Conflict, MergeError, Outcome};
pub use table::{DRIVERS, Driver, Family};
