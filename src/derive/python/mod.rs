//! Facts about Python sources: one parse for every scan, cached by blob id.
//!
//! Facts never depend on a file's path. `build.rs` makes their version from this program's
//! sources, so any change starts a fresh cache.

mod cache;
mod facts;
mod parse;
pub mod references;
pub mod sites;
mod store;
#[cfg(test)]
mod tests;

pub use cache::Cache;
pub use facts::Facts;
