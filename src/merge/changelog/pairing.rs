//! Which block of one version is which block of another, despite moves and edits.

use std::cmp::Reverse;

use itertools::{Itertools, iproduct};
use rustc_hash::{FxHashMap, FxHashSet};

use super::blocks::LABEL_LEVEL;
use super::outline::{Kind, Outline, ROOT};
use crate::merge::engine::pairing::{ALIKE, Fingerprint, Pairs, by_alignment, by_key};

/// Past this many comparisons, edits are found by their place alone, which is more cautious.
const MOST_COMPARISONS: usize = 250_000;

pub struct Pairing<'o> {
    old: &'o Outline<'o>,
    new: &'o Outline<'o>,
    pub pairs: Pairs,
    /// New blocks that have only their place in common with the old.
    pub rewritten: FxHashSet<usize>,
}

/// Pairs the base with one side, from the surest evidence to the weakest.
pub fn pair<'o>(old: &'o Outline, new: &'o Outline) -> Pairing<'o> {
    let pairs = Pairs::new(old.blocks.len(), new.blocks.len());
    let mut pairing = Pairing { old, new, pairs, rewritten: FxHashSet::default() };
    pairing.join(ROOT, ROOT);
    pairing.join_moved();
    pairing.join_edited();
    pairing.join_rewritten();
    pairing
}

impl<'o> Pairing<'o> {
    /// Pairs two blocks, and those of their children that kept their key or are renamed headings.
    fn join(&mut self, old: usize, new: usize) {
        self.pairs.join(old, new);
        let (olds, news) = (&self.old[old].children, &self.new[new].children);
        if olds.is_empty() || news.is_empty() {
            return;
        }
        let identities = |outline: &'o Outline, places: &'o [usize]| {
            places.iter().map(move |&at| outline[at].identity())
        };
        let (before, after) = (identities(self.old, olds), identities(self.new, news));
        // Nearly all of a changelog is history.
        if before.clone().eq(after.clone()) {
            return olds.iter().zip(news).for_each(|(&old, &new)| self.join(old, new));
        }
        for (old, new) in by_alignment(&before.collect_vec(), &after.collect_vec()) {
            self.join(olds[old], news[new]);
        }
        self.join_same_keys(olds, news);
        self.join_pending_releases(olds, news);
        self.join_renamed_headings(olds, news);
    }

    fn unpaired(&self, olds: &[usize], news: &[usize]) -> (Vec<usize>, Vec<usize>) {
        self.pairs.unpaired(olds.iter().copied(), news.iter().copied())
    }

    fn unpaired_content(&self) -> (Vec<usize>, Vec<usize>) {
        self.pairs.unpaired(self.old.content(ROOT), self.new.content(ROOT))
    }

    fn join_same_keys(&mut self, olds: &[usize], news: &[usize]) {
        let (olds, news) = self.unpaired(olds, news);
        let keyed = |outline: &'o Outline, places: Vec<usize>| {
            places.into_iter().map(move |at| (at, outline[at].identity()))
        };
        for (old, new) in by_key(keyed(self.old, olds), keyed(self.new, news)) {
            self.join(old, new);
        }
    }

    /// The release to come stays the same one when it gets a number, or a different number.
    fn join_pending_releases(&mut self, olds: &[usize], news: &[usize]) {
        let (olds, news) = self.unpaired(olds, news);
        let old = olds.into_iter().filter(|&at| self.old[at].is_pending()).exactly_one().ok();
        let new = news.into_iter().filter(|&at| self.new[at].is_pending()).exactly_one().ok();
        if let Some((old, new)) = old.zip(new) {
            self.join(old, new);
        }
    }

    /// A heading is renamed if most of its content is below a new one. Not so Unreleased: when a
    /// release is cut, its entries move and it remains, if only as the place for later ones.
    fn join_renamed_headings(&mut self, olds: &[usize], news: &[usize]) {
        let (olds, news) = self.unpaired(olds, news);
        let (before, after) = (self.old, self.new);
        let holders: FxHashMap<_, usize> = (news.iter())
            .flat_map(|&new| after.content(new).map(move |at| (after[at].identity(), new)))
            .collect();
        for old in olds {
            let votes = before.content(old).map(|at| holders.get(&before[at].identity()));
            let votes = votes.collect_vec();
            let majority =
                votes.iter().copied().counts().into_iter().find(|v| 2 * v.1 > votes.len());
            if let Some((Some(&new), _)) = majority
                && before[old].kind.is_heading()
                && before[old].kind == after[new].kind
                && !before[old].is_unreleased()
                && self.pairs.old_of[new].is_none()
            {
                self.join(old, new);
            }
        }
    }

    fn join_moved(&mut self) {
        let (mut olds, mut news) = self.unpaired_content();
        olds.retain(|&at| self.old.is_below_heading(at));
        news.retain(|&at| self.new.is_below_heading(at));
        self.join_same_keys(&olds, &news);
    }

    fn are_siblings(&self, old: usize, new: usize) -> bool {
        self.pairs.new_of[self.old[old].parent] == Some(self.new[new].parent)
    }

    fn join_edited(&mut self) {
        let (olds, news) = self.unpaired_content();
        if olds.is_empty() || olds.len().saturating_mul(news.len()) > MOST_COMPARISONS {
            return;
        }
        let (before, after) = (self.old, self.new);
        let olds = olds.into_iter().map(|at| (at, words(&before[at].key))).collect_vec();
        let news = news.into_iter().map(|at| (at, words(&after[at].key))).collect_vec();
        let candidates = iproduct!(&olds, &news)
            .filter(|((old, _), (new, _))| before[*old].kind == after[*new].kind)
            .filter(|((old, _), _)| before[*old].kind != Kind::Link)
            .map(|((old, was), (new, is))| (*old, *new, was.overlap(is)))
            .filter(|&(.., likeness)| likeness >= ALIKE)
            // Outer entries first: they decide which nested ones are siblings.
            .sorted_by_key(|&(old, _, likeness)| {
                (before.list_depth(old), Reverse((100.0 * likeness) as u8))
            });
        for (old, new, _) in candidates {
            let can_move = before.is_below_heading(old) && after.is_below_heading(new);
            let free = self.pairs.new_of[old].is_none() && self.pairs.old_of[new].is_none();
            if free && (can_move || self.are_siblings(old, new)) {
                self.join(old, new);
            }
        }
    }

    /// What is left replaces whatever stood in its place, so that two replacements conflict.
    fn join_rewritten(&mut self) {
        for old_parent in 0..self.old.blocks.len() {
            let Some(new_parent) = self.pairs.new_of[old_parent] else { continue };
            let is_anchor = |old: usize, new: usize| self.are_siblings(old, new).then_some(new);
            let olds =
                gaps(self.old, old_parent, |old| Some(is_anchor(old, self.pairs.new_of[old]?)));
            let news =
                gaps(self.new, new_parent, |new| Some(is_anchor(self.pairs.old_of[new]?, new)));
            if olds.is_empty() {
                continue;
            }
            for (old, new) in by_key(olds, news) {
                self.rewritten.insert(new);
                self.join(old, new);
            }
        }
    }
}

/// The unpaired entries, prose and lone labels below `parent`, each with its kind and the last
/// anchor before it. `anchor` gives `None` for an unpaired block, and `Some(None)` for one that has
/// moved away.
fn gaps(
    outline: &Outline,
    parent: usize,
    anchor: impl Fn(usize) -> Option<Option<usize>>,
) -> Vec<(usize, (Kind, Option<usize>))> {
    let mut after = None;
    let unpaired = outline[parent].children.iter().filter_map(|&at| {
        let (kind, paired) = (outline[at].kind, anchor(at));
        after = paired.flatten().or(after);
        let is_lone_label = outline[at].level == LABEL_LEVEL && outline[at].children.is_empty();
        let is_text = is_lone_label || matches!(kind, Kind::Entry | Kind::Prose);
        (paired.is_none() && is_text).then_some((at, (kind, after)))
    });
    unpaired.collect()
}

fn words(text: &str) -> Fingerprint {
    let text = text.to_lowercase();
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).unique().collect()
}
