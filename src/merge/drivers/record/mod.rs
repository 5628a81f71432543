//! What the JSON record drivers share. Each of them takes three steps:
//!
//! 1. It [`read`]s every version into one flat mapping of *entries*: the top-level keys, and the
//!    records, whose keys are `collection/id`.
//! 2. It merges them into a [`MergedEntries`] by its rules, and adds what rules cannot say.
//! 3. It writes them, turning the entries back into the file's shape.

mod canonical;
mod entries;
mod merged_entries;
mod rank;
pub mod read;
mod stamp;

pub use canonical::JsonWriter;
pub use entries::{
    ONE, add_records, arrange, fill, is_record_of, records_of, set, take, text_of, united,
};
pub use merged_entries::{MergedEntries, only_holder};
pub use rank::{Judge, NO_TEMPLATES, Rank, by_rank, higher_rank, record_rules};
pub use stamp::{Stamp, is_digits};
