//! Keeping derived files true through git's life cycle.

mod hooks;

pub use hooks::Hook;
