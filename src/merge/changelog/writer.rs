//! Lays the merged blocks out, with the blank lines that the inputs have between such blocks.

use std::mem;

use rustc_hash::FxHashMap;

use super::merger::{MergedBlock, Text};
use super::outline::{Kind, Outline, ROOT};
use super::versions::{Id, Versions};
use crate::merge::engine::Sides;
use crate::merge::habits::Habits;
use crate::merge::hunks::Hunks;

pub fn write(root: &MergedBlock, versions: &Versions, habits: Habits) -> Hunks {
    let mut writer = Writer {
        spacing: Spacing::new(versions, habits.newline),
        out: Hunks::new(habits),
        last: Sides::NAMES.map(|_| Id::ROOT),
        contested: None,
    };
    root.children.iter().for_each(|block| writer.block(block));
    let tails = versions.outlines.map(|outline| outline.tail);
    writer.agreed(Sides::NAMES.map(|_| tails[tails.choose_or_ours()]), "");
    writer.out
}

struct Writer<'w> {
    spacing: Spacing<'w>,
    out: Hunks,
    /// The block written last, for someone who takes this side of every conflict.
    last: Sides<Id>,
    /// The conflict that is being gathered.
    contested: Option<Sides<String>>,
}

impl Writer<'_> {
    fn block(&mut self, block: &MergedBlock) {
        match &block.text {
            Text::Agreed(text) => {
                self.agreed(self.last.map(|last| self.spacing.between(last, block.id)), text);
                self.last = Sides::NAMES.map(|_| block.id);
            }
            Text::Contested(texts) => {
                let mut gaps = self.last.map(|last| self.spacing.between(last, block.id));
                if self.contested.is_none() && texts.ours.and(texts.theirs).is_some() {
                    self.agreed(mem::take(&mut gaps), "");
                }
                let contested = self.contested.get_or_insert_default();
                for (side, text) in Sides::NAMES.zip(**texts) {
                    if let Some(text) = text {
                        self.last[side] = block.id;
                        contested[side].extend([gaps[side], text]);
                    }
                }
            }
        }
        block.children.iter().for_each(|child| self.block(child));
    }

    /// Closes the open conflict. If the sides need different gaps after it, they go inside it.
    fn agreed(&mut self, gaps: Sides<&str>, text: &str) {
        let mut gap = gaps.ours;
        if let Some(mut contested) = self.contested.take() {
            if gaps.ours != gaps.theirs {
                Sides::NAMES.into_iter().for_each(|side| contested[side].push_str(gaps[side]));
                gap = "";
            }
            self.out.push_contested(contested.as_ref().map(String::as_bytes));
        }
        self.out.push_agreed(gap.as_bytes());
        self.out.push_agreed(text.as_bytes());
    }
}

/// A block's kind and list depth; `None` for the start of the file.
type Class = Option<(Kind, usize)>;

fn class(outline: &Outline, at: usize) -> Class {
    (at != ROOT).then(|| (outline[at].kind, outline.list_depth(at)))
}

struct Spacing<'v> {
    versions: &'v Versions<'v>,
    newline: &'v str,
    /// The first gap that the files have between two classes.
    precedents: FxHashMap<(Class, Class), &'v str>,
}

impl<'v> Spacing<'v> {
    fn new(versions: &'v Versions<'v>, newline: &'v str) -> Self {
        let mut precedents = FxHashMap::default();
        for outline in [versions.outlines.ours, versions.outlines.theirs] {
            for at in 1..outline.blocks.len() {
                let classes = (class(outline, at - 1), class(outline, at));
                precedents.entry(classes).or_insert(outline[at].gap);
            }
        }
        Self { versions, newline, precedents }
    }

    fn between(&self, above: Id, below: Id) -> &'v str {
        let gaps = Sides::NAMES.map(|side| {
            let at = self.versions.place(side, below)?;
            (self.versions.place(side, above)? + 1 == at)
                .then(|| self.versions.outlines[side][at].gap)
        });
        let known = gaps[gaps.choose_or_ours()].or(gaps.ours).or(gaps.theirs).or(gaps.base);
        known.unwrap_or_else(|| self.between_strangers(above, below))
    }

    /// Two blocks that no version has side by side.
    fn between_strangers(&self, above: Id, below: Id) -> &'v str {
        let [(upper, above), (lower, below)] = [above, below].map(|id| {
            let (side, at) = self.versions.origin(id);
            (self.versions.outlines[side], at)
        });
        let classes = (class(upper, above), class(lower, below));
        let alike = [(lower, below), (upper, above + 1)].into_iter().find(|&(outline, at)| {
            at < outline.blocks.len() && (class(outline, at - 1), class(outline, at)) == classes
        });
        let gap =
            alike.map(|(outline, at)| outline[at].gap).or(self.precedents.get(&classes).copied());
        match (classes.0.map(|(kind, _)| kind), lower[below].kind) {
            (None, _) => "",
            (Some(Kind::Entry), Kind::Entry) | (Some(Kind::Link), Kind::Link) => gap.unwrap_or(""),
            (Some(kind), _) if kind.is_heading() => gap.unwrap_or(self.newline),
            // Without a blank line, the one might continue the other.
            _ => gap.filter(|gap| !gap.is_empty()).unwrap_or(self.newline),
        }
    }
}
