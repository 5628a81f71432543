//! One version of a changelog as a tree: releases, their subsections, and their entries.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::iter;
use std::ops::Index;

use itertools::Itertools;

use super::blocks::{self, LABEL_LEVEL, Shape};
use super::release::Release;
use crate::merge::engine::Sides;

/// The block that stands for the whole file.
pub const ROOT: usize = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Release,
    /// Any other heading, and the root.
    Section,
    /// A list item with its continuation lines. Items nested in it are its children.
    Entry,
    /// A paragraph, code block, quotation, table or comment.
    Prose,
    Link,
}

impl Kind {
    pub fn is_heading(self) -> bool {
        matches!(self, Self::Release | Self::Section)
    }
}

pub struct Block<'a> {
    pub kind: Kind,
    /// What identifies it among its siblings, however it is spelled.
    pub key: Cow<'a, str>,
    /// Its own lines, without its children's.
    pub text: &'a str,
    /// The blank lines before it.
    pub gap: &'a str,
    /// A heading's level; otherwise 0.
    pub level: usize,
    pub parent: usize,
    pub children: Vec<usize>,
    /// The release that a heading opens, or that a link's label names.
    pub release: Option<Box<Release>>,
}

/// The blocks in the order of the file. Their gaps and texts, and then the tail, are the file.
pub struct Outline<'a> {
    pub blocks: Vec<Block<'a>>,
    /// The first of the links that close the file. They belong to no release.
    pub closing_links: usize,
    /// The blank lines at the end.
    pub tail: &'a str,
}

impl<'a> Index<usize> for Outline<'a> {
    type Output = Block<'a>;

    fn index(&self, at: usize) -> &Block<'a> {
        &self.blocks[at]
    }
}

impl<'a> Outline<'a> {
    pub fn parse(text: &'a str) -> Self {
        let cuts = blocks::cut(text);
        let ends = cuts.iter().skip(1).map(|cut| cut.start).chain([text.len()]);
        let links = cuts.iter().rev().take_while(|cut| matches!(cut.shape, Shape::Link { .. }));
        let closing_links = 1 + cuts.len() - links.count();
        let mut gap = &text[..cuts.first().map_or(text.len(), |cut| cut.start)];
        let mut blocks = Vec::with_capacity(1 + cuts.len());
        blocks.push(Block::new(Kind::Section, "", ""));
        let mut open = Nesting::default();
        for (cut, end) in cuts.iter().zip(ends) {
            let (lines, blank) = split_blank_end(&text[cut.start..end]);
            let (at, mut block) = (blocks.len(), Block::read(&cut.shape, lines, &open));
            block.parent = open.place(at, &cut.shape, block.kind);
            if at >= closing_links {
                block.parent = ROOT;
            }
            (block.gap, gap) = (gap, blank);
            let parent = &mut blocks[block.parent];
            if let Some(release) = &mut parent.release
                && parent.children.is_empty()
                && block.kind != Kind::Entry
            {
                release.read_subtitle(lines);
            }
            parent.children.push(at);
            blocks.push(block);
        }
        Self { blocks, closing_links, tail: gap }
    }

    /// The block and the blocks around it, innermost first, without the root.
    fn lineage(&self, at: usize) -> impl Iterator<Item = usize> {
        iter::successors(Some(at), |&at| Some(self[at].parent)).take_while(|&at| at != ROOT)
    }

    /// The heading of the release that a block lies in, or is.
    pub fn release_of(&self, at: usize) -> Option<usize> {
        self.lineage(at).find(|&at| self[at].kind == Kind::Release)
    }

    /// The headings above a block, itself included, that are releases or may be, as `Sprint 42` is.
    pub fn possible_releases(&self, at: usize) -> impl Iterator<Item = &Block<'a>> {
        self.lineage(at).filter(|&at| self.may_be_release(at)).map(|at| &self[at])
    }

    /// The text of every heading, and whether it is still to come.
    pub fn headings(&self) -> impl Iterator<Item = (&str, bool)> {
        let headings = self.blocks.iter().filter(|block| block.kind.is_heading());
        headings.map(|heading| (heading.text, heading.is_pending()))
    }

    fn may_be_release(&self, at: usize) -> bool {
        self[at].kind.is_heading()
            && self.release_of(at).is_none_or(|release| self[at].level <= self[release].level)
    }

    pub fn releases(&self) -> impl Iterator<Item = &Release> {
        let headings = self.blocks.iter().filter(|block| block.kind == Kind::Release);
        headings.filter_map(|heading| heading.release.as_deref())
    }

    /// A block, and everything below it.
    pub fn subtree(&self, at: usize) -> impl Iterator<Item = usize> {
        (at..self.blocks.len()).take_while(move |&next| next == at || self[next].parent >= at)
    }

    /// Everything below a block but headings.
    pub fn content(&self, at: usize) -> impl Iterator<Item = usize> {
        self.subtree(at).skip(1).filter(|&at| !self[at].kind.is_heading())
    }

    /// The number of list items around a block.
    pub fn list_depth(&self, at: usize) -> usize {
        self.lineage(at).skip(1).filter(|&at| self[at].kind == Kind::Entry).count()
    }

    pub fn is_below_heading(&self, at: usize) -> bool {
        self[self[at].parent].kind.is_heading()
    }

    /// The headings above a block, for people: `1.2.0 / Fixed`.
    pub fn location(&self, at: usize) -> String {
        let headings = self.lineage(at).skip(1).filter(|&at| self[at].kind.is_heading());
        let lines = headings.filter_map(|at| self[at].text.lines().next()).collect_vec();
        match &lines[..] {
            [] => "top level".into(),
            _ => {
                lines.iter().rev().map(|line| line.trim().trim_matches(['#', '*', ' '])).join(" / ")
            }
        }
    }
}

impl<'a> Block<'a> {
    fn new(kind: Kind, key: impl Into<Cow<'a, str>>, text: &'a str) -> Self {
        Self {
            kind,
            key: key.into(),
            text,
            gap: "",
            level: 0,
            parent: ROOT,
            children: Vec::new(),
            release: None,
        }
    }

    fn read(shape: &Shape, text: &'a str, open: &Nesting) -> Self {
        let folded = |name: &str| single_spaced(name).to_lowercase();
        match shape {
            Shape::Heading { level, title } => {
                let nested = open.release_level.is_some_and(|release| release < *level);
                let release = match *level {
                    // In a file that has headings for its releases, `**2.0 migration**` is none.
                    LABEL_LEVEL if nested => None,
                    level => Release::from_title(title, nested || level == LABEL_LEVEL),
                };
                let release = release.map(Box::new);
                let block = match &release {
                    Some(release) => Self::new(Kind::Release, release.key(), text),
                    None => Self::new(Kind::Section, folded(title), text),
                };
                Self { level: *level, release, ..block }
            }
            // Neither the bullet nor the wrapping makes it another entry.
            Shape::Item { .. } => {
                let words = text.trim_start().trim_start_matches(|c: char| !c.is_whitespace());
                Self::new(Kind::Entry, single_spaced(words), text)
            }
            Shape::Prose { .. } => Self::new(Kind::Prose, single_spaced(text), text),
            Shape::Link { label } => Self {
                release: Release::from_title(label, true).map(Box::new),
                ..Self::new(Kind::Link, folded(label), text)
            },
        }
    }

    pub fn identity(&self) -> (Kind, &str) {
        (self.kind, &self.key)
    }

    /// Whether it is the heading of a release that is still to come.
    pub fn is_pending(&self) -> bool {
        self.kind == Kind::Release && self.release.as_deref().is_some_and(|release| release.pending)
    }

    pub fn is_unreleased(&self) -> bool {
        self.is_pending() && self.release.as_deref().is_some_and(Release::is_unreleased)
    }
}

/// How a release compares with the one below it, in most of the file: newest first, unless the
/// file shows otherwise.
pub fn direction(outlines: Sides<&Outline>) -> Ordering {
    let steps = [outlines.ours, outlines.theirs].into_iter().flat_map(|outline| {
        outline.releases().tuple_windows().filter_map(|(above, below)| above.compare(below))
    });
    if steps.map(|step| step as isize).sum::<isize>() < 0 {
        Ordering::Less
    } else {
        Ordering::Greater
    }
}

/// The headings and list items that are open at one point of the file.
#[derive(Default)]
struct Nesting {
    /// Each with its level.
    headings: Vec<(usize, usize)>,
    items: Vec<usize>,
    release_level: Option<usize>,
}

impl Nesting {
    /// Opens the block, and returns its parent.
    fn place(&mut self, at: usize, shape: &Shape, kind: Kind) -> usize {
        match *shape {
            Shape::Item { depth } | Shape::Prose { depth } => self.items.truncate(depth),
            Shape::Link { .. } => self.items.clear(),
            Shape::Heading { level, .. } => self.close_for_heading(level, kind),
        }
        let heading = self.headings.last().map(|&(heading, _)| heading);
        let parent = self.items.last().copied().or(heading).unwrap_or(ROOT);
        match *shape {
            Shape::Item { .. } => self.items.push(at),
            Shape::Heading { level, .. } => self.headings.push((at, level)),
            _ => {}
        }
        parent
    }

    /// Projects mix levels: `# 1.1.0` beside `## 1.0.1`, or `## Fixed` below `## Unreleased`. So
    /// all releases are siblings, and a release holds even the headings of its own level.
    fn close_for_heading(&mut self, level: usize, kind: Kind) {
        self.items.clear();
        if kind == Kind::Release || self.release_level.is_some_and(|release| level < release) {
            self.headings.clear();
            self.release_level = (kind == Kind::Release).then_some(level);
        }
        let kept = usize::from(self.release_level.is_some());
        while self.headings.len() > kept && self.headings.last().is_some_and(|h| h.1 >= level) {
            self.headings.pop();
        }
    }
}

fn single_spaced(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    let is_plain = !text.contains("  ") && !text.contains(|c: char| c.is_whitespace() && c != ' ');
    if is_plain { text.into() } else { text.split_whitespace().join(" ").into() }
}

/// Parts the blank lines at the end from the lines before them.
fn split_blank_end(lines: &str) -> (&str, &str) {
    let content = lines.trim_ascii_end().len();
    lines.split_at(lines[content..].find('\n').map_or(lines.len(), |end| content + end + 1))
}
