//! How much two list items resemble each other.

use std::hash::BuildHasher;

use itertools::{EitherOrBoth, Itertools};
use rustc_hash::FxBuildHasher;

use crate::merge::engine::Node;
use crate::merge::engine::identity::are_namesakes;

/// The share of their scalars that two versions of one item have in common, at least.
pub const ALIKE: f32 = 0.5;

pub fn are_alike(a: &Node, b: &Node) -> bool {
    a == b || Print::of(a).likeness(&Print::of(b)) >= ALIKE
}

/// The share of their scalars that two items have in common, whatever their names.
pub fn overlap(a: &Node, b: &Node) -> f32 {
    Print::of(a).overlap(&Print::of(b))
}

/// The scalars of a collection, each hashed with the keys above it.
pub struct Print<'t> {
    node: &'t Node<'t>,
    /// Sorted.
    scalars: Vec<u64>,
}

impl<'t> Print<'t> {
    pub fn of(node: &'t Node<'t>) -> Self {
        let mut scalars = Vec::new();
        let mut pending = vec![(0, node)];
        while let Some((path, parent)) = pending.pop() {
            for child in parent.children() {
                let path = FxBuildHasher.hash_one((path, &child.key));
                if child.children().is_empty() {
                    scalars.push(FxBuildHasher.hash_one((path, child)));
                } else {
                    pending.push((path, child));
                }
            }
        }
        scalars.sort_unstable();
        Self { node, scalars }
    }

    fn overlap(&self, other: &Self) -> f32 {
        let all = (self.scalars.len() + other.scalars.len()).max(1);
        let paired = self.scalars.iter().merge_join_by(&other.scalars, |a, b| a.cmp(b));
        2.0 * paired.filter(EitherOrBoth::is_both).count() as f32 / all as f32
    }

    pub fn likeness(&self, other: &Self) -> f32 {
        match are_namesakes(self.node, other.node) {
            Some(true) => self.overlap(other) + ALIKE,
            Some(false) => 0.0,
            None => self.overlap(other),
        }
    }
}
