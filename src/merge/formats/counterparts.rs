//! Guesses which child of another version's collection is the one that is being read.
//!
//! A guess is checked against the text before it is used, so a wrong one costs only time.

use std::mem;

use rustc_hash::FxHashMap;

use crate::merge::engine::{Node, Style};

pub struct Counterparts<'o, 'a> {
    parent: Option<&'o Node<'a>>,
    /// Each is given out once, which keeps the work linear.
    unused: Vec<Option<&'o Node<'a>>>,
    /// The place after the last one given out. Nearly always it is the next to be wanted.
    next: usize,
    /// Whether the last child was not where it was expected.
    has_missed: bool,
    places: Option<FxHashMap<&'o str, usize>>,
}

impl<'o, 'a> Counterparts<'o, 'a> {
    pub fn among(parent: Option<&'o Node<'a>>) -> Self {
        let unused = parent.map_or(&[][..], Node::children).iter().map(Some).collect();
        Self { parent, unused, next: 0, has_missed: false, places: None }
    }

    pub fn len(&self) -> usize {
        self.unused.len()
    }

    pub fn take_next(&mut self) -> Option<&'o Node<'a>> {
        self.next += 1;
        self.unused.get_mut(self.next - 1)?.take()
    }

    /// The member with this key or the item with this text, or else the next child.
    pub fn take(&mut self, name: &str) -> Option<&'o Node<'a>> {
        self.next = self.place_of(name, self.next);
        self.take_next()
    }

    /// Learns what the child was for which the last guess was made.
    pub fn continue_after(&mut self, name: &str) {
        self.next = self.place_of(name, self.next - 1) + 1;
    }

    fn place_of(&mut self, name: &str, likely: usize) -> usize {
        let Some(parent) = self.parent else { return likely };
        let name_of = |child: &'o Node<'a>| match parent.source.style {
            Style::Documents => child.source.text(),
            _ if parent.is_map() => &*child.key,
            _ => child.source.body(),
        };
        let misses = parent.children().get(likely).map(name_of) != Some(name);
        // One miss is mostly an edit. A second shows that the children have shifted.
        if !(mem::replace(&mut self.has_missed, misses) && misses) {
            return likely;
        }
        let places = || parent.children().iter().map(name_of).zip(0..).collect();
        self.places.get_or_insert_with(places).get(name).map_or(likely, |&at| at)
    }
}
