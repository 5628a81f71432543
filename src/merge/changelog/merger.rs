//! Decides each block: whether it stays, and with which text. The engine orders the siblings.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::moves::Moves;
use super::outline::Kind;
use super::reasons;
use super::versions::{BRANCHES, Id, Versions};
use crate::merge::by_line;
use crate::merge::engine::pairing::{self, Places};
use crate::merge::engine::{Decision, Siblings, Side, Sides, decide};
use crate::merge::outcome::Conflict;

/// A block of the result.
pub struct MergedBlock<'v> {
    pub id: Id,
    pub text: Text<'v>,
    pub children: Vec<MergedBlock<'v>>,
}

pub enum Text<'v> {
    Agreed(Cow<'v, str>),
    Contested(Box<Sides<Option<&'v str>>>),
}

/// The root of the result, and the reason for each conflict in it.
pub fn merge<'v>(
    versions: &'v Versions<'v>,
    marker_sizes: RangeInclusive<usize>,
) -> (MergedBlock<'v>, Vec<Conflict>) {
    let (moves, unsettled) = (Moves::new(versions), versions.unsettled(marker_sizes));
    let mut merger = Merger { versions, moves, unsettled, conflicts: Vec::new() };
    (merger.keep(Id::ROOT, Sides::new(true, true, true)), merger.conflicts)
}

/// Which versions have a block below the parent at hand, after the moves.
type Presence = Sides<bool>;

struct Merger<'v> {
    versions: &'v Versions<'v>,
    moves: Moves<'v>,
    /// Blocks of the base that cannot show which side changed them.
    unsettled: FxHashSet<Id>,
    conflicts: Vec<Conflict>,
}

impl<'v> Merger<'v> {
    fn keep(&mut self, id: Id, presence: Presence) -> MergedBlock<'v> {
        let texts = self.texts(id, presence);
        let agreed = merge_text(self.versions.original(id).kind, texts);
        let text = agreed.map(Text::Agreed).unwrap_or_else(|| {
            self.conflicts.push(reasons::different_texts(self.versions, id, texts));
            Text::Contested(texts.into())
        });
        let lists = Sides::NAMES
            .map(|side| if presence[side] { self.moves.children(side, id) } else { Vec::new() });
        let siblings = in_merged_order(&lists);
        let mut children = Vec::with_capacity(siblings.len());
        for (child, presence) in siblings {
            self.decide(child, presence, &mut children);
        }
        MergedBlock { id, text, children }
    }

    /// Adds nothing if the block is deleted, and each side's version if it is contested as a whole.
    fn decide(&mut self, id: Id, presence: Presence, placed: &mut Vec<MergedBlock<'v>>) {
        let sole_side = BRANCHES.into_iter().filter(|&side| presence[side]).exactly_one().ok();
        // Where both sides have the block, its text and its children are decided one by one.
        let is_same = |_: &Side, &side: &Side| sole_side.is_none() || self.is_unchanged(side, id);
        let decision = decide(Sides::NAMES.map(|side| presence[side].then_some(side)), is_same);
        let reason = match (decision, sole_side, self.moves.disputed.get(&id)) {
            (_, Some(side), _) if self.unsettled.contains(&id) => {
                let message = format!(
                    "the sides settled an earlier conflict differently, and only {side} has it here"
                );
                reasons::about(self.versions, id, &message)
            }
            (.., Some(dispute)) => reasons::about(self.versions, id, dispute),
            (Decision::Delete, ..) => return,
            (Decision::EditedAndDeleted { editor }, ..) => {
                reasons::deleted(self.versions, id, editor)
            }
            _ => return placed.push(self.keep(id, presence)),
        };
        self.conflicts.push(reason);
        let sides = Sides::NAMES.into_iter().filter(|&side| presence[side]);
        placed.extend(sides.map(|side| self.only_on(side, id)));
    }

    fn is_unchanged(&self, side: Side, id: Id) -> bool {
        let children = self.moves.children(side, id);
        self.text(side, id) == self.text(Side::Base, id)
            && children == self.moves.children(Side::Base, id)
            && children.into_iter().all(|child| self.is_unchanged(side, child))
    }

    /// A block and all below it, as one side's part of a conflict.
    fn only_on(&self, side: Side, id: Id) -> MergedBlock<'v> {
        let texts = self.texts(id, Sides::NAMES.map(|other| other == side));
        let children = self.moves.children(side, id).into_iter();
        let children = children.map(|child| self.only_on(side, child)).collect();
        MergedBlock { id, text: Text::Contested(texts.into()), children }
    }

    fn texts(&self, id: Id, presence: Presence) -> Sides<Option<&'v str>> {
        Sides::NAMES.map(|side| self.text(side, id).filter(|_| presence[side]))
    }

    /// A heading that was only lent to a version is unchanged there. If both sides added it, the
    /// base must favour neither's text.
    fn text(&self, side: Side, id: Id) -> Option<&'v str> {
        if side == Side::Base && self.unsettled.contains(&id) {
            return None;
        }
        let is_on_both = || BRANCHES.iter().all(|&branch| self.versions.has(branch, id));
        let lent = || (!is_on_both()).then(|| self.versions.original(id));
        Some(self.versions.block(side, id).or_else(lent)?.text)
    }
}

/// The blocks that either side has.
fn in_merged_order(lists: &Sides<Vec<Id>>) -> Vec<(Id, Presence)> {
    let presence = lists.as_ref().map(|list| !list.is_empty());
    let mut filled = lists.as_ref().into_iter().filter(|list| !list.is_empty());
    if filled.clone().all_equal() {
        let kept = filled.next().filter(|_| presence.ours || presence.theirs);
        return kept.into_iter().flatten().map(|&id| (id, presence)).collect();
    }
    let rows = pairing::rows(lists.as_ref().map(Vec::as_slice), |&id| id);
    let arranged = Siblings::new(&rows).arrange(|_| false).into_iter().map(|row| rows[row]);
    let id = |row: Places| BRANCHES.into_iter().find_map(|side| Some(lists[side][row[side]?]));
    let mut blocks =
        arranged.filter_map(|row| Some((id(row)?, row.map(|at| at.is_some())))).collect_vec();
    // Where nothing moved and additions come last, the base also orders what only one side kept.
    if lists.ours.is_sorted() && lists.theirs.is_sorted() {
        blocks.sort_by_key(|&(id, _)| id);
    }
    blocks
}

/// Only prose merges by line. Space at the end of a line gives way to any other change.
fn merge_text(kind: Kind, texts: Sides<Option<&str>>) -> Option<Cow<'_, str>> {
    let by_line = || {
        let bytes = texts.try_map(|text| text.map(str::as_bytes).ok_or(())).ok();
        String::from_utf8(by_line::clean(bytes.filter(|_| kind == Kind::Prose)?)?)
            .ok()
            .map(Cow::Owned)
    };
    let trimmed = || texts.map(|text| Some(text?.lines().map(str::trim_end).collect_vec()));
    let taken = |side: Option<Side>| texts[side?].map(Cow::Borrowed);
    taken(texts.choose()).or_else(by_line).or_else(|| taken(trimmed().choose()))
}
