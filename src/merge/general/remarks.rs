//! Keeps count of comments, anchors and tags, so that a merge neither loses nor doubles one.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use crate::merge::engine::{Side, Sides};

pub struct Remarks<'r> {
    /// In file order.
    lists: Sides<&'r [&'r str]>,
    counts: FxHashMap<&'r str, Sides<usize>>,
}

impl<'r> Remarks<'r> {
    pub fn new(lists: Sides<&'r [&'r str]>) -> Self {
        let mut counts: FxHashMap<_, Sides<usize>> = FxHashMap::default();
        for side in Sides::NAMES {
            for line in lines(lists[side]) {
                counts.entry(line).or_default()[side] += 1;
            }
        }
        Self { lists, counts }
    }

    /// Whether `side`'s part of its file has a remark that the base's part has not.
    pub fn were_added(&self, parts: Sides<Option<&str>>, side: Side) -> bool {
        let within = |side: Side| {
            let Some(part) = parts[side] else { return &[][..] };
            let (all, text) = (self.lists[side], part.as_bytes().as_ptr_range());
            let before = |bound| all.partition_point(|remark| remark.as_ptr() < bound);
            &all[before(text.start)..before(text.end)]
        };
        let old: rustc_hash::FxHashSet<_> = lines(within(Side::Base)).collect();
        lines(within(side)).any(|line| !old.contains(line))
    }

    pub fn is_too_often(&self, line: &str, count: usize) -> bool {
        self.counts.get(line).is_some_and(|&counts| count > *expected(counts).end().max(&1))
    }

    /// A remark that `merged` has too seldom.
    pub fn lost(&self, merged: &[&str]) -> Option<&'r str> {
        self.find(merged, |count, expected| count < *expected.start())
    }

    /// A remark that `merged` has too often.
    pub fn doubled(&self, merged: &[&str]) -> Option<&'r str> {
        self.find(merged, |count, expected| count > *expected.end())
    }

    fn find(
        &self,
        merged: &[&str],
        is_wrong: fn(usize, RangeInclusive<usize>) -> bool,
    ) -> Option<&'r str> {
        let mut found: FxHashMap<&str, usize> = FxHashMap::default();
        lines(merged).for_each(|line| *found.entry(line).or_default() += 1);
        let mut all = self.lists.into_iter().flat_map(lines);
        all.find(|line| {
            is_wrong(found.get(line).copied().unwrap_or(0), expected(self.counts[line]))
        })
    }
}

/// Block comments are counted by line, since they are merged by line.
fn lines<'r>(remarks: &[&'r str]) -> impl Iterator<Item = &'r str> {
    remarks.iter().flat_map(|remark| remark.lines()).map(str::trim)
}

/// When both sides add a remark, or both remove it, that may be one change or two.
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
