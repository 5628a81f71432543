//! Repeats each side's moves in the other two versions, so that every block lies below one parent
//! and can be decided among its siblings. Cutting a release is such a move:
//!
//! ```text
//!          as written                  after the moves
//! base     Unreleased: a               Unreleased:      1.1: a
//! ours     1.1: a                      Unreleased:      1.1: a
//! theirs   Unreleased: a, b            Unreleased: b    1.1: a
//! ```
//!
//! Here the heading `1.1` is *lent* to the base and theirs, and `Unreleased` to ours.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lateness::Lateness;
use super::outline::Kind;
use super::versions::{BRANCHES, Id, Versions};
use crate::merge::engine::{Side, Sides};

pub struct Moves<'v> {
    versions: &'v Versions<'v>,
    /// The one parent of each block that the versions have in different places.
    destinations: FxHashMap<Id, Id>,
    /// Headings that a version lacks and gets, to hold what moves or is added there.
    lent: Sides<FxHashSet<Id>>,
    /// Blocks whose place a person must choose, each with the reason.
    pub disputed: FxHashMap<Id, String>,
}

impl<'v> Moves<'v> {
    pub fn new(versions: &'v Versions<'v>) -> Self {
        let (destinations, lent, disputed) = Default::default();
        let mut moves = Self { versions, destinations, lent, disputed };
        let lateness = Lateness::new(versions);
        for id in versions.ids() {
            moves.disputed.extend(lateness.reason(id).map(|reason| (id, reason)));
            match versions.added_by(id) {
                Some(side) => moves.receive(id, side),
                None if moves.disputed.contains_key(&id) => {}
                None => moves.relocate(id),
            }
        }
        moves
    }

    /// Keeps the headings above an addition, though the other side emptied and removed them.
    fn receive(&mut self, id: Id, side: Side) {
        // What is nested in an old entry goes wherever that does.
        let versions = self.versions;
        let is_old_entry =
            |id| versions.has(Side::Base, id) && !versions.original(id).kind.is_heading();
        for heading in self.ancestors(side, id).take_while(|&id| !is_old_entry(id)) {
            if versions.has(Side::Base, heading) && self.can_return(heading) {
                self.lent[side.opposite()].insert(heading);
            }
        }
    }

    fn relocate(&mut self, id: Id) {
        let versions = self.versions;
        let parents = Sides::NAMES.map(|side| versions.parent(side, id));
        let mut present = parents.into_iter().flatten();
        if present.next().is_none_or(|first| present.all(|parent| parent == first)) {
            return;
        }
        match self.mover(id, parents) {
            Ok(mover) => {
                self.destinations.extend(parents[mover].map(|parent| (id, parent)));
                for heading in self.ancestors(mover, id) {
                    // What both sides added needs no place in the base.
                    let sides = Sides::NAMES.into_iter().filter(|&side| versions.has(side, id));
                    sides.for_each(|side| _ = self.lent[side].insert(heading));
                }
            }
            Err(reason) => _ = self.disputed.insert(id, reason),
        }
    }

    /// The side whose place for the block holds.
    fn mover(&self, id: Id, parents: Sides<Option<Id>>) -> Result<Side, String> {
        let versions = self.versions;
        let mover = match parents.choose() {
            Some(side) => side,
            None if parents.base.is_some() => {
                let fate = |side| match versions.place(side, id) {
                    Some(at) => format!("moved it to {}", versions.outlines[side].location(at)),
                    None => "deleted it".into(),
                };
                return Err(format!("ours {}, theirs {}", fate(Side::Ours), fate(Side::Theirs)));
            }
            None if versions.is_unreleased(Side::Ours, id) => Side::Theirs,
            None => Side::Ours,
        };
        let other = mover.opposite();
        let is_gone = |heading| {
            versions.has(Side::Base, heading)
                && !versions.has(other, heading)
                && !self.can_return(heading)
        };
        if parents.ours != parents.theirs && versions.was_rewritten(other, id) {
            Err(format!("{mover} moved it, {other} replaced it"))
        } else if self.ancestors(mover, id).any(is_gone) {
            Err(format!("{mover} moved it to a release that {other} deleted"))
        } else {
            Ok(mover)
        }
    }

    fn ancestors(&self, side: Side, id: Id) -> impl Iterator<Item = Id> + use<'v> {
        self.versions.lineage(side, id).skip(1)
    }

    /// Subsections and Unreleased come and go with their entries. A release is deleted on purpose,
    /// and a heading on its release's own level is a subsection only by our guess.
    fn can_return(&self, id: Id) -> bool {
        let (side, at) = self.versions.origin(id);
        let outline = self.versions.outlines[side];
        let is_subsection = outline[at].level > outline[outline[at].parent].level;
        outline[at].is_unreleased() || (outline[at].kind == Kind::Section && is_subsection)
    }

    /// The children of a block in one version, after the moves. Each newcomer follows the sibling
    /// that it follows where it came from.
    pub fn children(&self, side: Side, parent: Id) -> Vec<Id> {
        let versions = self.versions;
        let staying = |side| {
            let children = versions.children(side, parent);
            children.filter(|id| self.destinations.get(id).is_none_or(|&to| to == parent))
        };
        let mut children: Vec<_> = staying(side).map(|id| (versions.place(side, id), id)).collect();
        let mut arrived = FxHashSet::default();
        for model in BRANCHES.into_iter().filter(|&model| model != side) {
            let mut after = None;
            for id in staying(model) {
                let arrives = match versions.parent(side, id) {
                    Some(own) if own == parent => {
                        after = versions.place(side, id);
                        false
                    }
                    Some(_) => self.destinations.contains_key(&id),
                    None => self.lent[side].contains(&id),
                };
                if arrives && arrived.insert(id) {
                    children.push((after, id));
                }
            }
        }
        children.sort_by_key(|&(place, _)| place);
        children.into_iter().map(|(_, id)| id).collect()
    }
}
