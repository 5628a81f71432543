//! Which block of one version is which block of another, despite moves and edits.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::hash::BuildHasher;

use itertools::{Itertools, iproduct};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::outline::{Kind, Outline, ROOT};
use crate::merge::engine::{Sides, chunks};

/// The share of their words, in percent, that makes one entry an edit of another.
const LEAST_LIKENESS: usize = 50;
/// Past this many comparisons, edits are found by their place alone, which is more cautious.
const MOST_COMPARISONS: usize = 250_000;

pub struct Pairing<'o> {
    old: &'o Outline<'o>,
    new: &'o Outline<'o>,
    to_new: Vec<Option<usize>>,
    pub to_old: Vec<Option<usize>>,
    /// New blocks that have only their place in common with the old.
    pub rewritten: FxHashSet<usize>,
}

/// Pairs the base with one side, from the surest evidence to the weakest.
pub fn pair<'o>(old: &'o Outline, new: &'o Outline) -> Pairing<'o> {
    let mut pairing = Pairing {
        old,
        new,
        to_new: vec![None; old.blocks.len()],
        to_old: vec![None; new.blocks.len()],
        rewritten: FxHashSet::default(),
    };
    pairing.join(ROOT, ROOT);
    pairing.join_moved();
    pairing.join_edited();
    pairing.join_rewritten();
    pairing
}

impl<'o> Pairing<'o> {
    /// Pairs two blocks, and those of their children that kept their key or are renamed headings.
    fn join(&mut self, old: usize, new: usize) {
        (self.to_new[old], self.to_old[new]) = (Some(new), Some(old));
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
        // Aligning first tells repeated keys apart by their neighbours.
        let (before, after) = (before.collect_vec(), after.collect_vec());
        for chunk in chunks(Sides::new(&before[..], &after, &before)) {
            let Sides { base, ours, .. } = chunk.ranges;
            if before[base.clone()] == after[ours.clone()] {
                base.zip(ours).for_each(|(old, new)| self.join(olds[old], news[new]));
            }
        }
        self.join_same_keys(olds, news);
        self.join_pending_releases(olds, news);
        self.join_renamed_headings(olds, news);
    }

    fn unpaired(&self, olds: &[usize], news: &[usize]) -> (Vec<usize>, Vec<usize>) {
        let free = |all: &[usize], pairs: &[Option<usize>]| {
            all.iter().copied().filter(|&at| pairs[at].is_none()).collect()
        };
        (free(olds, &self.to_new), free(news, &self.to_old))
    }

    fn unpaired_content(&self) -> (Vec<usize>, Vec<usize>) {
        let content = |outline: &Outline| {
            outline.blocks.iter().positions(|block| !block.kind.is_heading()).collect_vec()
        };
        self.unpaired(&content(self.old), &content(self.new))
    }

    fn join_same_keys(&mut self, olds: &[usize], news: &[usize]) {
        let (olds, news) = self.unpaired(olds, news);
        let mut waiting: FxHashMap<_, VecDeque<usize>> = FxHashMap::default();
        for new in news {
            waiting.entry(self.new[new].identity()).or_default().push_back(new);
        }
        for old in olds {
            if let Some(new) =
                waiting.get_mut(&self.old[old].identity()).and_then(|w| w.pop_front())
            {
                self.join(old, new);
            }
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
                && self.to_old[new].is_none()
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
        self.to_new[self.old[old].parent] == Some(self.new[new].parent)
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
            .map(|((old, was), (new, is))| (*old, *new, likeness(was, is)))
            .filter(|&(.., likeness)| likeness >= LEAST_LIKENESS)
            // Outer entries first: they decide which nested ones are siblings.
            .sorted_by_key(|&(old, _, likeness)| (before.list_depth(old), Reverse(likeness)));
        for (old, new, _) in candidates {
            let can_move = before.is_below_heading(old) && after.is_below_heading(new);
            let free = self.to_new[old].is_none() && self.to_old[new].is_none();
            if free && (can_move || self.are_siblings(old, new)) {
                self.join(old, new);
            }
        }
    }

    /// What is left replaces whatever stood in its place, so that two replacements conflict.
    fn join_rewritten(&mut self) {
        for old_parent in 0..self.old.blocks.len() {
            let Some(new_parent) = self.to_new[old_parent] else { continue };
            let mut vacated: FxHashMap<_, VecDeque<usize>> = FxHashMap::default();
            let mut after = None;
            for &old in &self.old[old_parent].children {
                match self.to_new[old] {
                    Some(new) if self.are_siblings(old, new) => after = Some(new),
                    Some(_) => {}
                    None => vacated.entry((after, self.old[old].kind)).or_default().push_back(old),
                }
            }
            after = None;
            for &new in &self.new[new_parent].children {
                let kind = self.new[new].kind;
                if let Some(old) = self.to_old[new] {
                    after = self.are_siblings(old, new).then_some(new).or(after);
                } else if matches!(kind, Kind::Entry | Kind::Prose)
                    && let Some(old) = vacated.get_mut(&(after, kind)).and_then(|v| v.pop_front())
                {
                    self.rewritten.insert(new);
                    self.join(old, new);
                }
            }
        }
    }
}

/// The hash of each word, in order.
fn words(text: &str) -> Vec<u64> {
    let text = text.to_lowercase();
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| FxBuildHasher.hash_one(word)).sorted_unstable().dedup().collect()
}

fn likeness(one: &[u64], another: &[u64]) -> usize {
    let shared = one.iter().filter(|word| another.binary_search(word).is_ok());
    200 * shared.count() / (one.len() + another.len()).max(1)
}
