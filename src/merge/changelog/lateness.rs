//! Finds changes that would be filed under a release which the other side made without them.
//!
//! ```text
//! base                 ours          theirs               git's clean merge
//! ## Latest changes    ## 1.3.0      ## Latest changes    ## 1.3.0
//! - One                - One         - One                - One
//!                                    - Late               - Late
//! ```
//!
//! No list of names could say which headings are open, or which are releases. So a change may lie
//! only below the headings that its author saw above it, or below one that is still to come.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::{Block, Kind, Outline, direction};
use super::release::{Release, words};
use super::versions::{BRANCHES, Id, Versions};
use crate::merge::engine::Side;

pub struct Lateness<'v> {
    versions: &'v Versions<'v>,
    /// The key of the base's newest release, which may be open without saying so.
    newest: Option<String>,
    /// The dated releases that both sides added, each with entries that the other's lacks.
    made_twice: FxHashSet<Id>,
}

impl<'v> Lateness<'v> {
    pub fn new(versions: &'v Versions<'v>) -> Self {
        let mut releases = versions.outlines.base.releases();
        let is_newest_first = direction(versions.outlines).is_gt();
        let newest = if is_newest_first { releases.next() } else { releases.last() };
        let [ours, theirs] = BRANCHES.map(|side| {
            let added = versions.ids().filter(|&id| versions.added_by(id) == Some(side));
            let above = added.flat_map(|id| versions.lineage(side, id));
            let is_made = |heading: &Block| heading.release.as_deref().is_some_and(Release::is_out);
            above
                .filter(|&id| {
                    !versions.has(Side::Base, id) && versions.block(side, id).is_some_and(is_made)
                })
                .collect::<FxHashSet<_>>()
        });
        Self { versions, newest: newest.map(Release::key), made_twice: &ours & &theirs }
    }

    /// Why a side's change to a block cannot follow it into the other side's release. Whether it
    /// was part of that release, and if not where it belongs, only a person knows.
    pub fn reason(&self, id: Id) -> Option<String> {
        let versions = self.versions;
        BRANCHES.into_iter().find_map(|side| {
            let (change, other) = (self.change(side, id)?, side.opposite());
            // An addition goes where the nearest block around it has gone.
            let holder = versions.lineage(side, id).find(|&id| versions.has(other, id))?;
            let above = |side| {
                let at = versions.place(side, holder);
                at.into_iter().flat_map(move |at| versions.outlines[side].possible_releases(at))
            };
            let seen = above(Side::Base).chain(above(side)).collect_vec();
            let is_late = above(other).any(|heading| self.is_made_since(heading, &seen))
                || versions.lineage(side, id).any(|id| self.made_twice.contains(&id));
            is_late.then(|| format!("{side} {change} a release that {other} has since made"))
        })
    }

    /// What a side did to a block, unless that is no more than a correction.
    fn change(&self, side: Side, id: Id) -> Option<&'static str> {
        let versions = self.versions;
        let [old, new, other] = [Side::Base, side, side.opposite()].map(|s| versions.block(s, id));
        let is_content = |block: &Block| matches!(block.kind, Kind::Entry | Kind::Prose);
        match (old, new, other) {
            (None, Some(new), None) if is_content(new) => Some("added it to"),
            (Some(old), None, Some(_)) if old.kind != Kind::Link => Some("deleted it from"),
            (Some(old), Some(new), Some(other))
                if is_content(new) && new.key != old.key && new.key != other.key =>
            {
                match versions.was_rewritten(side, id) {
                    true => Some("replaced it in"),
                    false if adds_lines(old, new) => Some("added a line to it in"),
                    false => {
                        changes_number(&old.key, &new.key).then_some("changed a number of it in")
                    }
                }
            }
            _ => None,
        }
    }

    /// Whether git's line merge files any change under a release that it missed.
    pub fn is_in(&self, merged: &Outline) -> bool {
        let versions = self.versions;
        let added = versions.ids().filter(|&id| {
            versions.added_by(id).is_some_and(|side| self.change(side, id).is_some())
        });
        let added = added.collect_vec();
        let mut places: FxHashMap<_, Vec<usize>> =
            added.iter().map(|&id| (versions.original(id).identity(), Vec::new())).collect();
        for (at, block) in merged.blocks.iter().enumerate() {
            places.entry(block.identity()).and_modify(|places| places.push(at));
        }
        let is_misfiled = |id| {
            let (side, at) = versions.origin(id);
            let seen = versions.outlines[side].possible_releases(at).collect_vec();
            places[&versions.original(id).identity()].iter().all(|&at| {
                merged.possible_releases(at).any(|heading| self.is_made_since(heading, &seen))
            })
        };
        added.into_iter().any(is_misfiled) || versions.ids().any(|id| self.reason(id).is_some())
    }

    /// Whether a heading is a release that none of the headings `seen` was.
    fn is_made_since(&self, heading: &Block, seen: &[&Block]) -> bool {
        let is_same = |earlier: &&Block| {
            let releases = heading.release.as_deref().zip(earlier.release.as_deref());
            let is_newest = self.newest.as_deref() == Some(&*earlier.key);
            earlier.key == heading.key
                && !releases.is_some_and(|(now, earlier)| now.was_made_since(earlier))
                && (!is_newest || words(earlier.text).eq(words(heading.text)))
        };
        !heading.is_pending() && !seen.iter().any(is_same)
    }
}

/// The rows of a table, and the lines of a paragraph, may be entries of their own.
fn adds_lines(old: &Block, new: &Block) -> bool {
    let mut lines = new.text.lines();
    new.kind == Kind::Prose
        && new.text.lines().count() > old.text.lines().count()
        && old.text.lines().all(|kept| lines.any(|line| line == kept))
}

/// `4.0 to 4.1` against `4.0 to 5.0` is news. A further reference, such as `#12` or a link, is not.
fn changes_number(old: &str, new: &str) -> bool {
    let numbers = |text: &str| -> Vec<String> {
        let numbers =
            text.split(|c: char| !c.is_numeric() && c != '.').map(|it| it.trim_matches('.'));
        numbers.filter(|number| !number.is_empty()).map(String::from).collect()
    };
    let without_references = |text: &str| {
        text.split(' ').filter(|word| !word.contains('#') && !word.contains("://")).join(" ")
    };
    let [all, kept] = [old, new].map(|text| numbers(text).into_iter().counts());
    all.keys().any(|number| !kept.contains_key(number))
        || numbers(&without_references(old)) != numbers(&without_references(new))
}
