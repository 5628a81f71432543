//! Git hooks and merge drivers for the files that programs write.
//!
//! The public API is [`merge`]: every driver can be run in-process, on bytes.

pub mod merge;

mod atomic;
mod check;
#[doc(hidden)]
pub mod cli;
mod config;
mod derive;
mod github;
mod glob;
mod install;
mod lifecycle;
mod locks;
mod remerge;
mod repo;
mod report;
mod runner;
mod signals;
mod sync;
mod terminal;
mod text;
mod trees;
mod yaml;
