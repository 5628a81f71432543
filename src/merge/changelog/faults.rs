//! What may be wrong with a merged changelog, whether git's line merge made it or ours.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::merger::{MergedBlock, Text};
use super::outline::{Kind, Outline, ROOT, direction};
use super::reasons::quote;
use super::release::Release;
use super::versions::Versions;
use crate::merge::engine::Sides;
use crate::merge::outcome::Conflict;

/// As in `Version 1.3.0 (released 5 January 2027)`.
const MOST_WORDS_IN_TITLE: usize = 6;

/// A release that one side made in a file whose headings are not Markdown's, such as a plain
/// `Version 1.3.0` or `<h2>1.3.0</h2>`. Nothing then tells which entries it holds.
pub fn unreadable_release(outlines: Sides<&Outline>) -> Option<Conflict> {
    if outlines.into_iter().any(|outline| outline.releases().next().is_some()) {
        return None;
    }
    let titles = outlines.map(|outline| {
        let prose = outline.blocks.iter().filter(|block| block.kind == Kind::Prose);
        prose.flat_map(|block| block.text.lines()).filter(|line| is_title(line)).collect_vec()
    });
    let old: FxHashSet<_> = titles.base.iter().collect();
    let new = titles.ours.iter().chain(&titles.theirs).find(|title| !old.contains(title))?;
    Some(Conflict::in_file(format!(
        "{} looks like a new release, but is no Markdown heading, so its entries are not known",
        quote(new)
    )))
}

fn is_title(line: &str) -> bool {
    !line.starts_with([' ', '\t', '-', '*', '+'])
        && line.split_whitespace().count() <= MOST_WORDS_IN_TITLE
        && Release::from_title(&line.replace(['<', '>'], " "), false).is_some()
}

/// The releases, subsections, entries and links that occur more often than the sides account for.
pub fn new_repeats(merged: &Outline, outlines: Sides<&Outline>) -> Vec<Conflict> {
    let found = repeats(merged).collect_vec();
    if found.is_empty() {
        return Vec::new();
    }
    // Places are not compared, since a side may have renamed or released them.
    let had = outlines.map(|outline| repeats(outline).map(|at| outline[at].identity()).counts());
    let mut seen: FxHashMap<_, usize> = FxHashMap::default();
    let is_new = |&at: &usize| {
        let identity = merged[at].identity();
        let Sides { base, ours, theirs } =
            had.as_ref().map(|had| *had.get(&identity).unwrap_or(&0));
        let count = seen.entry(identity).or_default();
        *count += 1;
        *count > ours.max(theirs).max((ours + theirs).saturating_sub(base))
    };
    let describe =
        |at| Conflict::new(merged.location(at), quote(merged[at].text) + " would be repeated");
    found.into_iter().filter(is_new).map(describe).collect()
}

fn repeats(outline: &Outline) -> impl Iterator<Item = usize> {
    let mut seen = FxHashSet::default();
    outline.blocks.iter().enumerate().skip(1).filter_map(move |(at, block)| {
        let scope = if block.kind == Kind::Link { ROOT } else { block.parent };
        (block.kind != Kind::Prose && !seen.insert((scope, block.identity()))).then_some(at)
    })
}

/// Whether a release that only ours has and one that only theirs has meet in the wrong order.
pub fn is_out_of_order(merged: &Outline, outlines: Sides<&Outline>) -> bool {
    let keys =
        outlines.map(|outline| outline.releases().map(|r| r.key()).collect::<FxHashSet<_>>());
    let wrong = direction(outlines).reverse();
    merged.releases().tuple_windows().any(|(above, below)| {
        let has_both =
            |keys: &FxHashSet<_>| keys.contains(&above.key()) && keys.contains(&below.key());
        above.compare(below) == Some(wrong) && !has_both(&keys.ours) && !has_both(&keys.theirs)
    })
}

/// Whether a new entry lies in a subsection that its author did not choose, since the other side
/// put a heading above it or took one away.
pub fn is_in_wrong_subsection(merged: &Outline, versions: &Versions) -> bool {
    let entries = merged.blocks.iter().filter(|block| block.kind == Kind::Entry);
    let parents = entries.map(|entry| (&*entry.key, &merged[entry.parent])).into_group_map();
    let is_misfiled = |id| {
        let side = versions.added_by(id)?;
        let found = parents.get(&*versions.original(id).key)?;
        let parent = versions.parent(side, id)?;
        let chosen = [side, side.opposite()].map(|side| Some(&*versions.block(side, parent)?.key));
        Some(found.iter().all(|it| it.kind == Kind::Section && !chosen.contains(&Some(&*it.key))))
    };
    versions.ids().any(|id| is_misfiled(id) == Some(true))
}

/// Whether the written file parses as the blocks that were merged, each below its own parent.
pub fn reads_back(written: &Outline, root: &MergedBlock) -> bool {
    fn matches(written: &Outline, block: &MergedBlock, parent: usize, next: &mut usize) -> bool {
        let at = *next;
        *next += 1;
        // A link means the same below any heading.
        written.blocks.get(at).is_some_and(|read| {
            matches!(&block.text, Text::Agreed(text) if text == read.text)
                && (read.parent == parent || read.kind == Kind::Link)
        }) && block.children.iter().all(|child| matches(written, child, at, next))
    }
    let mut count = 0;
    matches(written, root, ROOT, &mut count) && count == written.blocks.len()
}
