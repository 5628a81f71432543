//! The text being written. It merges what the engine does not: comments, white space, and the
//! spelling of strings.

use std::borrow::Cow;
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::merge::engine::{Chunk, Side, Sides, chunks, pointer};
use crate::merge::general::comment_counts::CommentCounts;
use crate::merge::outcome::Conflict;

/// One piece of an entry, on each side that has the entry.
pub type Texts<'t> = Sides<Option<Cow<'t, str>>>;

pub struct Spliced<'s> {
    pub text: String,
    /// The parts that depend on the side taken.
    pub regions: Vec<Range<usize>>,
    /// Conflicts that the engine cannot see, since they are not about data.
    pub conflicts: Vec<Conflict>,
    /// The side that is taken at each conflict.
    pub(super) side: Side,
    pub(super) counts: &'s CommentCounts<'s>,
    /// For messages: each step's key, or else its position.
    pub(super) path: Vec<Result<&'s str, usize>>,
    /// How often each comment line has been put above an entry.
    written: FxHashMap<String, usize>,
}

impl<'s> Spliced<'s> {
    pub fn new(capacity: usize, counts: &'s CommentCounts<'s>, side: Side) -> Self {
        let (text, written) = (String::with_capacity(capacity), FxHashMap::default());
        Self { text, regions: vec![], conflicts: vec![], side, counts, path: vec![], written }
    }

    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub fn is_at_line_start(&self) -> bool {
        self.text.is_empty() || self.text.ends_with('\n')
    }

    pub fn region(&mut self, write: impl FnOnce(&mut Self)) {
        let start = self.text.len();
        write(self);
        self.regions.push(start..self.text.len());
    }

    pub fn report(&mut self, problem: &str) {
        let steps =
            self.path.iter().map(|step| step.map_or_else(|at| at.to_string(), String::from));
        let conflict = Conflict::new(pointer(&steps.collect::<Vec<_>>()), problem);
        if self.conflicts.last() != Some(&conflict) {
            self.conflicts.push(conflict);
        }
    }

    /// Writes the merge of a piece that holds no data.
    pub fn piece(&mut self, texts: Texts) {
        let texts = texts.as_ref().map(Option::as_deref);
        let (Some(ours), Some(theirs)) = (texts.ours, texts.theirs) else {
            return self.push(texts.ours.or(texts.theirs).or(texts.base).unwrap_or(""));
        };
        // Where both sides added the entry, its first line had no comment.
        let blank = if self.is_at_line_start() || !ours.ends_with('\n') { "" } else { "\n" };
        let texts = Sides::new(texts.base.unwrap_or(blank), ours, theirs);
        match choose(texts) {
            Some(side) => self.push(texts[side]),
            None => self.comment_lines(texts),
        }
    }

    /// Like [`Self::piece`], less the comment lines that have been written often enough: when both
    /// sides put a new entry next to one old comment, each entry brings the comment along.
    /// Returns false if that leaves nothing of it.
    pub fn comments(&mut self, texts: Texts) -> bool {
        let (start, regions) = (self.text.len(), self.regions.len());
        self.piece(texts);
        if self.regions.len() > regions || self.text[start..].trim_ascii().is_empty() {
            return true;
        }
        let block = self.text.split_off(start);
        for line in block.split_inclusive('\n') {
            let count = self.written.entry(line.trim().into()).or_default();
            *count += 1;
            if !self.counts.is_too_often(line.trim(), *count) || !self.is_at_line_start() {
                self.push(line);
            }
        }
        self.text.len() > start
    }

    fn comment_lines(&mut self, texts: Sides<&str>) {
        let lines = texts.map(|text| text.split_inclusive('\n').collect_vec());
        for Chunk { ranges, winner } in chunks(lines.as_ref().map(Vec::as_slice)) {
            let texts = lines.as_ref().zip(ranges).map(|(lines, range)| lines[range].concat());
            let texts = texts.as_ref().map(String::as_str);
            let both_added_lines = texts.base.trim().is_empty()
                && self.is_at_line_start()
                && [texts.ours, texts.theirs].iter().all(|text| is_line_comments(text));
            match winner.or_else(|| choose(texts)) {
                Some(side) => self.push(texts[side]),
                None if both_added_lines => {
                    self.push(texts.ours);
                    let ours: FxHashSet<_> = texts.ours.split_inclusive('\n').collect();
                    let theirs = texts.theirs.split_inclusive('\n');
                    theirs.filter(|line| !ours.contains(line)).for_each(|line| self.push(line));
                }
                None => {
                    self.report("both sides changed its comments");
                    self.region(|this| this.push(texts[this.side]));
                }
            }
        }
    }

    /// Writes the merge of a string as it is spelled, and returns whether that was clean.
    pub fn string(&mut self, texts: Sides<Cow<str>>) -> bool {
        let lines = texts.as_ref().map(|text| string_lines(text));
        let regions = self.regions.len();
        for Chunk { ranges, winner } in chunks(lines.as_ref().map(Vec::as_slice)) {
            let text = |side: Side| lines[side][ranges[side].clone()].concat();
            match winner {
                Some(side) => self.push(&text(side)),
                None => self.region(|this| this.push(&text(this.side))),
            }
        }
        self.regions.len() == regions
    }
}

/// Whether both sides changed the same lines of a string.
pub fn clash(texts: &Sides<Cow<str>>) -> bool {
    let lines = texts.as_ref().map(|text| string_lines(text));
    chunks(lines.as_ref().map(Vec::as_slice)).iter().any(|chunk| chunk.winner.is_none())
}

/// The three-way choice, in which a change of white space or quotes gives way to any other change.
fn choose(texts: Sides<&str>) -> Option<Side> {
    let words =
        || texts.map(|text| text.replace(|c: char| c.is_whitespace() || "\"'".contains(c), ""));
    texts.choose().or_else(|| words().choose())
}

fn is_line_comments(text: &str) -> bool {
    let is_comment =
        |line: &str| line.is_empty() || line.starts_with('#') || line.starts_with("//");
    text.ends_with('\n') && text.lines().map(str::trim).all(is_comment)
}

/// Lines end at a line break or, in a string on one line, at its escape.
fn string_lines(text: &str) -> Vec<&str> {
    text.split_inclusive(if text.contains('\n') { "\n" } else { "\\n" }).collect()
}
