//! Running a repository's own tools: only once approved, in a private folder, within limits.
//!
//! A [`Runner`] says whether some [`Code`] may run (`trust`, `approval`), and then lends it a
//! [`Folder`] from the user's cache (`pool`) that holds the files of a snapshot (`contents`).
//! A [`Call`] runs there (`process`, `environment`).

pub mod approval;
mod code;
mod contents;
mod environment;
mod folder;
mod pool;
mod process;
mod trust;

pub use code::Code;
pub use contents::Leftovers;
pub use folder::Folder;
pub use pool::remove_folders;
pub use process::Call;
pub use trust::{NotApproved, Runner, Trust};
