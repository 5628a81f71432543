//! One child of a merged collection, and what a side removed and added around it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::merge::engine::identity::Name;
use crate::merge::engine::merged::Doubt;
use crate::merge::engine::order::sequence;
use crate::merge::engine::pairing::Places;
use crate::merge::engine::sides::{Side, Sides};
use crate::merge::engine::tree::{Node, Versions};

pub const BRANCHES: [Side; 2] = [Side::Ours, Side::Theirs];

pub type Lists<'t> = Sides<&'t [Node<'t>]>;

/// One entry of the merged collection.
pub struct Slot<'t> {
    pub versions: Versions<'t>,
    /// Where each side has it.
    pub places: Places,
    pub identity: Name<'t>,
    /// Why it is contested whatever the sides did to it.
    pub doubt: Option<Doubt>,
}

impl<'t> Slot<'t> {
    pub fn new(lists: Lists<'t>, places: Places) -> Self {
        let versions = lists.zip(places).map(|(items, place)| Some(&items[place?]));
        Self { versions, places, identity: None, doubt: None }
    }

    pub fn node(&self) -> Option<&'t Node<'t>> {
        self.versions.ours.or(self.versions.theirs).or(self.versions.base)
    }

    pub fn key(&self) -> &'t str {
        self.node().map_or("", |node| &node.key)
    }

    /// Its step in a path: the identity, or else the position.
    pub fn name(&self) -> Cow<'_, str> {
        let place = self.places.ours.or(self.places.theirs).or(self.places.base).unwrap_or(0);
        self.identity.as_deref().map_or_else(|| place.to_string().into(), Cow::Borrowed)
    }

    pub fn is_on(&self, side: Side) -> bool {
        self.versions[side].is_some()
    }

    pub fn is_on_both(&self) -> bool {
        self.is_on(Side::Ours) && self.is_on(Side::Theirs)
    }

    pub fn is_gone(&self) -> bool {
        self.is_on(Side::Base) && !self.is_on(Side::Ours) && !self.is_on(Side::Theirs)
    }

    pub fn is_added_only_by(&self, side: Side) -> bool {
        self.is_on(side) && !self.is_on(Side::Base) && !self.is_on(side.opposite())
    }

    /// Whether `side` added, edited or removed it.
    pub fn is_changed_by(&self, side: Side) -> bool {
        self.versions[side] != self.versions.base
    }

    /// The first reason stands.
    pub fn contest(&mut self, doubt: Doubt) {
        self.doubt.get_or_insert(doubt);
    }
}

/// What one side did between two items that it kept.
#[derive(Default)]
pub struct Gap {
    pub removed: Vec<usize>,
    pub added: Vec<usize>,
}

/// The gaps, each under the kept slot that it follows.
pub fn gaps(slots: &[Slot], side: Side) -> BTreeMap<Option<usize>, Gap> {
    let mut gaps: BTreeMap<_, Gap> = BTreeMap::new();
    for walked in [Side::Base, side] {
        let mut kept = None;
        for index in sequence(slots.iter().map(|slot| slot.places[walked])) {
            match (slots[index].is_on(Side::Base), slots[index].is_on(side)) {
                (true, true) => kept = Some(index),
                (true, false) => gaps.entry(kept).or_default().removed.push(index),
                _ => gaps.entry(kept).or_default().added.push(index),
            }
        }
    }
    gaps
}

/// Makes `side`'s version in the slot `from` a version of the slot `to`.
pub fn transfer(slots: &mut [Slot], side: Side, from: usize, to: usize) {
    slots[to].versions[side] = slots[from].versions[side].take();
    slots[to].places[side] = slots[from].places[side].take();
}
