//! The shards of the isolation allowlist, and its seal.

pub use crate::merge::lines::merge;
