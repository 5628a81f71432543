//! The three outlines together, with one id for all the versions of a block.

use std::iter;
use std::ops::RangeInclusive;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::outline::{Block, Kind, Outline};
use super::pairing::pair;
use crate::merge::engine::pairing::Candidates;
use crate::merge::engine::{Side, Sides};
use crate::merge::markers::{MarkerReader, Role};

pub const BRANCHES: [Side; 2] = [Side::Ours, Side::Theirs];

/// The base's blocks come first, then what ours added, then what only theirs did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(pub usize);

impl Id {
    pub const ROOT: Self = Self(0);
}

pub struct Versions<'o> {
    pub outlines: Sides<&'o Outline<'o>>,
    /// By id: where each version has the block.
    places: Vec<Sides<Option<usize>>>,
    /// By place: the id.
    ids: Sides<Vec<Id>>,
    /// Blocks that a side replaced with different words.
    rewritten: Sides<FxHashSet<usize>>,
}

impl<'o> Versions<'o> {
    pub fn new(outlines: Sides<&'o Outline<'o>>) -> Self {
        let (ids, rewritten) = Default::default();
        let mut versions = Self { outlines, places: Vec::new(), ids, rewritten };
        for _ in &outlines.base.blocks {
            versions.record(Side::Base, None);
        }
        let [ours, theirs] = BRANCHES.map(|side| pair(outlines.base, outlines[side]));
        for old in &ours.pairs.old_of {
            versions.record(Side::Ours, old.map(Id));
        }
        let mut additions = Candidates::default();
        for at in ours.pairs.old_of.iter().positions(Option::is_none) {
            let identity = outlines.ours[at].identity();
            additions.add(at, versions.homes(Side::Ours, at).map(|home| (home, identity)));
        }
        for (at, old) in theirs.pairs.old_of.iter().enumerate() {
            let id = old.map(Id).or_else(|| {
                let identity = outlines.theirs[at].identity();
                let mut homes = versions.homes(Side::Theirs, at);
                let same =
                    homes.find_map(|home| additions.take([(home.counterpart(), identity)]))?;
                Some(versions.ids.ours[same])
            });
            versions.record(Side::Theirs, id);
        }
        versions.rewritten = Sides::new(Default::default(), ours.rewritten, theirs.rewritten);
        versions
    }

    /// Gives a side's next block its id, or a new one.
    fn record(&mut self, side: Side, known: Option<Id>) {
        let id = known.unwrap_or_else(|| {
            self.places.push(Sides::default());
            Id(self.places.len() - 1)
        });
        self.places[id.0][side] = Some(self.ids[side].len());
        self.ids[side].push(id);
    }

    /// Where the other side must have added the same block for the two to be one, closest first.
    fn homes(&self, side: Side, at: usize) -> impl Iterator<Item = Home<'o>> + use<'o> {
        let outline = self.outlines[side];
        let parent = outline[at].parent;
        let is_subsection = outline[parent].kind == Kind::Section && outline[parent].level > 2;
        let subsection = if is_subsection { &outline[parent].key } else { "" };
        let wider = match outline.release_of(parent) {
            _ if outline[at].kind == Kind::Link => Some(Home::File),
            _ if outline[at].kind.is_heading() || !outline.is_below_heading(at) => None,
            Some(release) if !outline[release].is_pending() => {
                let is_new = !self.has(Side::Base, self.ids[side][release]);
                is_new.then_some(Home::NewRelease(subsection))
            }
            _ => Some(Home::Unreleased(subsection)),
        };
        [Home::Parent(self.ids[side][parent])].into_iter().chain(wider)
    }

    pub fn ids(&self) -> impl Iterator<Item = Id> + use<> {
        (0..self.places.len()).map(Id)
    }

    pub fn place(&self, side: Side, id: Id) -> Option<usize> {
        self.places[id.0][side]
    }

    pub fn has(&self, side: Side, id: Id) -> bool {
        self.place(side, id).is_some()
    }

    pub fn block(&self, side: Side, id: Id) -> Option<&'o Block<'o>> {
        Some(&self.outlines[side][self.place(side, id)?])
    }

    /// The first version that has the block, and its place there.
    pub fn origin(&self, id: Id) -> (Side, usize) {
        let mut places = Sides::NAMES.zip(self.places[id.0]).into_iter();
        places.find_map(|(side, at)| Some((side, at?))).expect("every id comes from a version")
    }

    pub fn original(&self, id: Id) -> &'o Block<'o> {
        let (side, at) = self.origin(id);
        &self.outlines[side][at]
    }

    pub fn parent(&self, side: Side, id: Id) -> Option<Id> {
        Some(self.ids[side][self.block(side, id)?.parent])
    }

    pub fn children(&self, side: Side, id: Id) -> impl Iterator<Item = Id> {
        let children = self.block(side, id).into_iter().flat_map(|block| &block.children);
        children.map(move |&at| self.ids[side][at])
    }

    /// The block and those around it on one side, innermost first, without the root.
    pub fn lineage(&self, side: Side, id: Id) -> impl Iterator<Item = Id> {
        iter::successors(Some(id), move |&id| self.parent(side, id))
            .take_while(|&id| id != Id::ROOT)
    }

    pub fn is_unreleased(&self, side: Side, id: Id) -> bool {
        let outline = self.outlines[side];
        let release = self.place(side, id).and_then(|at| outline.release_of(at));
        release.is_none_or(|release| outline[release].is_pending())
    }

    /// The side that alone has the block.
    pub fn added_by(&self, id: Id) -> Option<Side> {
        match self.places[id.0].map(|place| place.is_some()) {
            Sides { base: false, ours: true, theirs: false } => Some(Side::Ours),
            Sides { base: false, ours: false, theirs: true } => Some(Side::Theirs),
            _ => None,
        }
    }

    /// The blocks between conflict markers in the base, which git makes up for a criss-cross merge.
    pub fn unsettled(&self, marker_sizes: RangeInclusive<usize>) -> FxHashSet<Id> {
        let mut reader = MarkerReader::new(marker_sizes);
        let is_unsettled = |&id: &Id| {
            let text = self.original(id).text;
            // Markers that a side has too are an example in the text.
            let is_kept = |side| self.block(side, id).is_some_and(|block| block.text == text);
            let lines = if BRANCHES.into_iter().any(is_kept) { "" } else { text }.lines();
            let markers = lines.filter(|line| reader.read(line.as_bytes()) != Role::Text).count();
            markers > 0 || reader.is_in_conflict()
        };
        self.ids.base.iter().copied().filter(is_unsettled).collect()
    }

    pub fn was_rewritten(&self, side: Side, id: Id) -> bool {
        self.place(side, id).is_some_and(|at| self.rewritten[side].contains(&at))
    }

    /// Where the block is, for people.
    pub fn location(&self, id: Id) -> String {
        let (side, at) = self.origin(id);
        self.outlines[side].location(at)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Home<'o> {
    Parent(Id),
    /// A link's label holds for the whole file.
    File,
    /// An entry that one side has released already is the one that the other lists as unreleased.
    /// Both carry the key of the subsection.
    Unreleased(&'o str),
    NewRelease(&'o str),
}

impl Home<'_> {
    fn counterpart(self) -> Self {
        match self {
            Self::Unreleased(subsection) => Self::NewRelease(subsection),
            Self::NewRelease(subsection) => Self::Unreleased(subsection),
            same => same,
        }
    }
}
