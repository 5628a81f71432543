//! Merging again: the files that are in conflict now, or the merges of the past.

pub mod replay;
pub mod solve;
