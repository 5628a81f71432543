//! The one three-way engine. It knows trees and rules, and nothing about any file format.
//!
//! Three parts serve items of any kind: [`pairing`] says which are versions of each other,
//! [`Siblings`] orders them, and [`decide`] keeps, deletes or contests each. [`merge`] applies them
//! to a tree. What both sides changed goes to the [`Rule`]s, or comes back as a [`Contested`].

mod audit;
mod children;
mod compare;
mod constraints;
mod decimal;
mod diff3;
mod governance;
mod identity;
mod merged;
mod merger;
mod order;
pub mod pairing;
mod pattern;
mod repeats;
mod rules;
mod sections;
mod sides;
mod source;
mod tree;

pub use audit::{disputed_moves, refutes, revives};
pub use constraints::unmet_rules;
pub use diff3::{Chunk, chunks};
pub use merged::{Contested, Merge, Merged, Resolution, SetAside, pointer};
pub use merger::{merge, merge_members, merge_text};
pub use order::Siblings;
pub use repeats::repeated_identities;
pub use rules::{Contest, Rule, Rules};
pub use sections::{LONGEST_UNCUT, sections};
pub use sides::{Decision, Side, Sides, decide};
pub use source::{Source, Style};
pub use tree::{KEY_SEPARATOR, Node, Value, Versions, layout_model};
