//! The merged trace while it is put together: a linked list, since sections arrive in its middle.
//!
//! The record format says where each goes, and differs from the engine's order: a new section
//! also moves past those that both sides added, and past those that were sent to the end.

use std::iter;

use rustc_hash::FxHashMap;

use super::sections::Section;

/// From this level on, a section belongs under the one before it and must not drift away.
const SUBSECTION_LEVEL: usize = 3;

/// A section's place in the chain.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place(usize);

const TOP: Place = Place(0);

struct Link<'a> {
    section: Section<'a>,
    /// Lines that follow the body.
    added: &'a str,
    /// Whether an inserted section moves past this one.
    is_loose: bool,
    next: Option<Place>,
}

pub struct Chain<'a> {
    links: Vec<Link<'a>>,
    end: Place,
    /// How far a walk from a place got, for each lowest level that it may pass. They stay true: a
    /// section that would stop a walk is only ever inserted before one that stops it already.
    shortcuts: FxHashMap<(Place, usize), Place>,
}

impl<'a> Chain<'a> {
    pub fn new() -> Self {
        let top = Link { section: Section::default(), added: "", is_loose: false, next: None };
        Self { links: vec![top], end: TOP, shortcuts: FxHashMap::default() }
    }

    pub fn append(&mut self, section: Section<'a>, is_loose: bool) -> Place {
        self.link_after(self.end, section, is_loose)
    }

    /// Inserts a new section after `anchor` and the loose sections that follow it.
    pub fn insert(&mut self, anchor: Option<Place>, section: Section<'a>) -> Place {
        let stays_near = anchor.is_some() && section.level >= SUBSECTION_LEVEL;
        let lowest_level = if stays_near { section.level } else { 0 };
        let place = self.walk(anchor.unwrap_or(TOP), lowest_level);
        self.link_after(place, section, true)
    }

    pub fn rewrite(&mut self, place: Place, [body, added, gap]: [&'a str; 3]) {
        let link = &mut self.links[place.0];
        (link.section.body, link.added, link.section.gap) = (body, added, gap);
    }

    pub fn pieces(&self) -> impl Iterator<Item = &'a str> {
        iter::successors(self.links.first(), |link| Some(&self.links[link.next?.0]))
            .flat_map(|link| [link.section.body, link.added, link.section.gap])
    }

    fn walk(&mut self, from: Place, lowest_level: usize) -> Place {
        let can_pass = |next: &Place| {
            self.links[next.0].is_loose && self.links[next.0].section.level >= lowest_level
        };
        let step = |&place: &Place| {
            let shortcut = self.shortcuts.get(&(place, lowest_level)).copied();
            shortcut.or_else(|| self.links[place.0].next.filter(can_pass))
        };
        let mut trail: Vec<Place> = iter::successors(Some(from), step).collect();
        let last = trail.pop().unwrap_or(from);
        self.shortcuts.extend(trail.into_iter().map(|place| ((place, lowest_level), last)));
        last
    }

    fn link_after(&mut self, previous: Place, section: Section<'a>, is_loose: bool) -> Place {
        let place = Place(self.links.len());
        let next = self.links[previous.0].next.replace(place);
        self.links.push(Link { section, added: "", is_loose, next });
        if next.is_none() {
            self.end = place;
        }
        place
    }
}
