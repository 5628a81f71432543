//! Makes past merges again, to see what trueup would have done. The repository does not change.

mod past_merge;
pub mod report;
pub mod text;

pub use past_merge::Replay;
