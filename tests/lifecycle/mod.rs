//! Derived files through merge, rebase, cherry-pick, revert and am.

mod clone;
mod demo;
mod merges;
mod model;
mod picks;
mod rebases;
mod restraint;
mod setups;
mod signing;
mod unseen;

pub use clone::WiredClone;
pub(crate) use clone::scenarios;
