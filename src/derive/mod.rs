//! The derive pipeline: snapshot, facts, artifacts and gates, plan.
//!
//! Everything is a function of one snapshot. Nothing here reads or writes the working tree.

mod allowlist;
pub mod census;
mod findings;
pub mod generators;
pub mod inventory;
pub mod isolation;
mod order;
mod plan;
mod planner;
pub mod profiles;
mod project;
pub mod python;
pub mod router;
mod steps;

pub use findings::{Fault, Findings};
pub use plan::{Change, Gates, Plan};
pub use planner::Planner;
pub use project::Project;
pub use steps::Feature;
