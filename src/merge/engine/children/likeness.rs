//! How much two list items resemble each other.

use std::hash::BuildHasher;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::merge::engine::identity::are_namesakes;
use crate::merge::engine::pairing::{ALIKE, Fingerprint};
use crate::merge::engine::tree::Node;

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
        Self::without(node, None)
    }

    /// Leaves out the field that gives the item its `name`.
    pub fn without(node: &'t Node<'t>, name: Option<&str>) -> Self {
        let is_name = |it: &&Node| name.is_some() && it.scalar_text() == name;
        let name = node.children().iter().find(is_name);
        let mut scalars = Vec::from_iter(node.children().is_empty().then_some((0, node)));
        let mut pending = vec![(0, node)];
        while let Some((path, parent)) = pending.pop() {
            for child in parent.children() {
                let path = FxBuildHasher.hash_one((path, &child.key));
                if !child.children().is_empty() {
                    pending.push((path, child));
                } else if !name.is_some_and(|name| std::ptr::eq(name, child)) {
                    scalars.push((path, child));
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

/// Numbered prints, among which the one that is most like another is found without a search.
pub struct Lookalikes<'t> {
    prints: FxHashMap<usize, Print<'t>>,
    /// The first print with each hash of a whole.
    wholes: FxHashMap<u64, usize>,
    /// The print that has each scalar, unless several do.
    owners: FxHashMap<u64, Option<usize>>,
}

impl<'t> Lookalikes<'t> {
    pub fn among(prints: Vec<(usize, Print<'t>)>) -> Self {
        let (mut wholes, mut owners) = (FxHashMap::default(), FxHashMap::default());
        for (number, print) in &prints {
            wholes.entry(FxBuildHasher.hash_one(print.scalars.parts())).or_insert(*number);
            for &part in print.scalars.parts().iter().dedup() {
                owners.entry(part).and_modify(|owner| *owner = None).or_insert(Some(*number));
            }
        }
        Self { prints: prints.into_iter().collect(), wholes, owners }
    }

    pub fn is_empty(&self) -> bool {
        self.prints.is_empty()
    }

    pub fn overlap(&self, number: usize, print: &Print) -> Option<f32> {
        Some(self.prints.get(&number)?.scalars.overlap(&print.scalars))
    }

    /// An equal print, or else the one that alone has most of its scalars, with their overlap.
    pub fn nearest(&self, print: &Print) -> Option<(usize, f32)> {
        let parts = print.scalars.parts();
        let by_votes = || {
            let votes = parts.iter().filter_map(|part| *self.owners.get(part)?).sorted_unstable();
            votes.dedup_with_count().max().map(|(_, number)| number)
        };
        let number = self.wholes.get(&FxBuildHasher.hash_one(parts)).copied().or_else(by_votes)?;
        Some((number, self.overlap(number, print)?))
    }
}
