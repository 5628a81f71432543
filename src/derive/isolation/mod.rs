//! The isolation gate: it holds the sites in the tests to an allowlist that only shrinks by itself.

mod baseline;
mod faults;
mod gate;
mod scan;
mod seal;
mod seal_faults;
mod shard;
mod shrinking;
#[cfg(test)]
mod tests;

pub use gate::Gate;
pub use scan::Scan;
pub use shard::TRANSITIONAL;
pub(super) use shrinking::derive;
