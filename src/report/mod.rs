//! A plan as people and programs read it.

mod findings;
pub mod github;
pub mod text;

pub use findings::{Report, unified_diff};
