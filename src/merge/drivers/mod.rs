//! The drivers for files of one particular shape: trueup's derived files and spec-kitty's records.

pub mod allowlist;
