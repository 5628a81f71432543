//! Keeps count of comments, so that a merge neither loses nor doubles one.

use std::iter::zip;
use std::ops::RangeInclusive;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::merge::engine::{Side, Sides, Source};
use crate::merge::formats::Document;

pub struct CommentCounts<'r> {
    documents: Sides<Option<&'r Document<'r>>>,
    counts: IndexMap<&'r str, Sides<usize>, FxBuildHasher>,
}

impl<'r> CommentCounts<'r> {
    pub fn new(documents: Sides<Option<&'r Document<'r>>>) -> Self {
        let mut lists = documents.map(|document| document.map_or(&[][..], |it| &it.comments));
        // If both sides added the file, a header that they share counts as the base's.
        if let Sides { base: None, ours: Some(ours), theirs: Some(theirs) } = documents {
            let [our_text, their_text] = [ours, theirs].map(|it| it.root.source.text());
            let shared =
                zip(our_text.bytes(), their_text.bytes()).take_while(|(a, b)| a == b).count();
            let is_shared = |comment: &&str| Source::range_in(our_text, comment).end < shared;
            lists.base = &lists.ours[..lists.ours.partition_point(is_shared)];
        }
        let mut counts = IndexMap::<_, Sides<usize>, _>::default();
        for side in Sides::NAMES {
            lines(lists[side]).for_each(|line| counts.entry(line).or_default()[side] += 1);
        }
        Self { documents, counts }
    }

    /// Whether `side`'s part of its file has a comment that the base's part has not.
    pub fn were_added(&self, parts: Sides<Option<&str>>, side: Side) -> bool {
        let within = |side: Side| {
            lines(
                self.documents[side]
                    .zip(parts[side])
                    .map_or(&[], |(it, part)| it.comments_in(part)),
            )
        };
        let old: FxHashSet<_> = within(Side::Base).collect();
        within(side).any(|line| !old.contains(line))
    }

    pub fn is_too_often(&self, line: &str, count: usize) -> bool {
        self.counts.get(line).is_some_and(|&counts| count > *expected(counts).end().max(&1))
    }

    /// A comment that `merged` has too seldom.
    pub fn lost(&self, merged: &[&str]) -> Option<&'r str> {
        self.find(merged, |count, expected| count < *expected.start())
    }

    /// A comment that `merged` has too often.
    pub fn doubled(&self, merged: &[&str]) -> Option<&'r str> {
        self.find(merged, |count, expected| count > *expected.end())
    }

    fn find(
        &self,
        merged: &[&str],
        is_wrong: fn(usize, RangeInclusive<usize>) -> bool,
    ) -> Option<&'r str> {
        let found = lines(merged).counts_with_hasher(FxBuildHasher);
        let mut all = self.counts.iter().map(|(&line, &counts)| (line, expected(counts)));
        all.find_map(|(line, expected)| {
            is_wrong(*found.get(line).unwrap_or(&0), expected).then_some(line)
        })
    }
}

/// Block comments are counted by line, since they are merged by line.
fn lines<'r>(comments: &[&'r str]) -> impl Iterator<Item = &'r str> {
    comments.iter().flat_map(|comment| comment.lines()).map(str::trim)
}

/// When both sides add a comment, or both remove it, that may be one change or two.
fn expected(Sides { base, ours, theirs }: Sides<usize>) -> RangeInclusive<usize> {
    let two_changes = (ours + theirs).saturating_sub(base);
    if ours > base && theirs > base {
        ours.max(theirs)..=two_changes
    } else if ours < base && theirs < base {
        two_changes..=ours.min(theirs)
    } else {
        two_changes..=two_changes
    }
}
