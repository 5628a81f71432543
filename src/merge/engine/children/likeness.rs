//! How much two list items resemble each other.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::merge::engine::identity::are_namesakes;
use crate::merge::engine::pairing::{ALIKE, Fingerprint};
use crate::merge::engine::tree::Node;

pub fn are_alike(a: &Node, b: &Node) -> bool {
    a == b || Print::of(a).likeness(&Print::of(b)) >= ALIKE
}

/// The share of their scalars that two items have in common, whatever their names.
pub fn overlap(a: &Node, b: &Node) -> f32 {
    Print::of(a).scalars.overlap(&Print::of(b).scalars)
}

/// The scalars of a collection, each hashed with the keys above it.
pub struct Print<'t> {
    node: &'t Node<'t>,
    scalars: Fingerprint,
}

impl<'t> Print<'t> {
    pub fn of(node: &'t Node<'t>) -> Self {
        let mut scalars = Vec::new();
        let mut pending = vec![(0, node)];
        while let Some((path, parent)) = pending.pop() {
            for child in parent.children() {
                let path = FxBuildHasher.hash_one((path, &child.key));
                if child.children().is_empty() {
                    scalars.push((path, child));
                } else {
                    pending.push((path, child));
                }
            }
        }
        Self { node, scalars: scalars.into_iter().collect() }
    }

    pub fn likeness(&self, other: &Self) -> f32 {
        match are_namesakes(self.node, other.node) {
            Some(true) => self.scalars.overlap(&other.scalars) + ALIKE,
            Some(false) => 0.0,
            None => self.scalars.overlap(&other.scalars),
        }
    }
}
