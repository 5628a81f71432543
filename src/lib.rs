//! Git hooks and merge drivers for the files that programs write.
//!
//! The public API is [`merge`]: every driver can be run in-process, on bytes.

pub mod merge;

mod atomic;
#[doc(hidden)]
pub mod cli;
mod config;
mod glob;
mod signals;
mod text;
mod yaml;

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
