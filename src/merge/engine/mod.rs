//! The one three-way engine. It knows trees and rules, and nothing about any file format.
//!
//! To merge a collection, [`matching`] says which children are versions of each other, [`order`]
//! arranges them, and [`merger`] merges each in turn. A value that both sides changed goes to the
//! [`Rule`]s; what they do not settle comes back as a [`Conflict`].

mod compare;
mod decimal;
mod diff3;
mod identity;
mod matching;
mod merged;
mod merger;
mod order;
mod repeats;
mod rules;
mod sides;
mod source;
mod tree;

pub use diff3::{Chunk, chunks};
pub use merged::{Conflict, Merge, Merged, Resolution, SetAside, pointer};
pub use merger::{merge, merge_members, merge_text};
pub use repeats::{repeated_identities, repeated_items};
pub use rules::{Contest, Rule, Rules};
pub use sides::{Side, Sides};
pub use source::{Source, Style, layout_model};
pub use tree::{KEY_SEPARATOR, Node, Value, Versions};
