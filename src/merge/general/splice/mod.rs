//! Writes a merged tree as text, out of the pieces of the three inputs.
//!
//! A tree with conflicts is written once for each side. Every writing marks the same regions, and
//! [`super::marking`] turns those into conflict markers.

mod collection_layout;
mod entries;
mod output;

pub use self::output::Spliced;
use super::comment_counts::CommentCounts;
use crate::merge::engine::{Merged, Side};

/// Writes `root` with `side` taken at every conflict.
pub fn splice<'s>(root: &'s Merged<'s>, counts: &'s CommentCounts<'s>, side: Side) -> Spliced<'s> {
    let sizes = root.versions.into_iter().flatten().map(|root| root.source.text().len());
    let mut spliced = Spliced::new(sizes.max().unwrap_or(0) + 256, counts, side);
    spliced.root(root);
    spliced
}
