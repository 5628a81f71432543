//! The drivers for files of one particular shape: trueup's derived files and spec-kitty's records.
//!
//! Those that hold JSON are declarations on top of [`record`].

pub mod acceptance_matrix;
pub mod allowlist;
pub mod census;
pub mod decision_index;
pub mod event_log;
pub mod generated;
pub mod inventory;
pub mod issue_matrix;
pub mod lines;
pub mod meta;
pub mod review_cycle;
pub mod traces;

mod derived;
mod record;
