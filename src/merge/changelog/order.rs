//! The order that a changelog needs, beyond the engine's "among its neighbours, ours first".

use std::cmp::Ordering;
use std::mem;

use itertools::Itertools;

use super::merger::MergedBlock;
use super::outline::Kind;
use super::versions::{Id, Versions};
use crate::merge::engine::{Side, Sides};

pub fn arrange(block: &mut MergedBlock, versions: &Versions, direction: Ordering) {
    // Where the newest release comes last, Unreleased returns below the release that was made of it.
    let is_last = |id| {
        direction.is_lt()
            && versions.original(id).is_unreleased()
            && versions.has(Side::Ours, id) != versions.has(Side::Theirs, id)
    };
    // Whatever follows a heading belongs to it, except the links that close the file.
    let rank = |child: &MergedBlock| match versions.original(child.id).kind {
        Kind::Link if block.id == Id::ROOT && closes_file(versions, child.id) => 3,
        Kind::Release if is_last(child.id) => 2,
        kind => u8::from(kind.is_heading()),
    };
    let mut children = mem::take(&mut block.children);
    children.sort_by_key(rank);
    let added_heading = |child: &MergedBlock| {
        let kind = versions.added_by(child.id).map(|_| versions.original(child.id).kind)?;
        Some(kind.is_heading().then_some(kind))
    };
    block.children.reserve_exact(children.len());
    for (_, run) in &children.into_iter().chunk_by(added_heading) {
        block.children.extend(interleave(run.collect(), versions, direction));
    }
    for child in &mut block.children {
        arrange(child, versions, direction);
    }
}

fn closes_file(versions: &Versions, id: Id) -> bool {
    Sides::NAMES.into_iter().any(|side| {
        versions.place(side, id).is_some_and(|at| at >= versions.outlines[side].closing_links)
    })
}

fn continues_list(versions: &Versions, id: Id) -> bool {
    let (side, at) = versions.origin(id);
    [at - 1, at].iter().all(|&at| versions.outlines[side][at].kind == Kind::Entry)
}

/// Orders what the sides added at one place; each side's own order holds. Releases and their links
/// go by version. A list goes on before a new paragraph, which may be the label of another list.
fn interleave<'t>(
    run: Vec<MergedBlock<'t>>,
    versions: &Versions,
    direction: Ordering,
) -> Vec<MergedBlock<'t>> {
    let (ours, theirs): (Vec<_>, Vec<_>) =
        run.into_iter().partition(|block| versions.added_by(block.id) != Some(Side::Theirs));
    let ours_first = |ours: &MergedBlock, theirs: &MergedBlock| {
        let continues_list = continues_list(versions, theirs.id);
        let (ours, theirs) = (versions.original(ours.id), versions.original(theirs.id));
        match ours.release.as_deref().zip(theirs.release.as_deref()) {
            Some((ours, theirs)) => theirs.compare(ours) != Some(direction),
            None => ours.kind == Kind::Entry || !continues_list,
        }
    };
    ours.into_iter().merge_by(theirs, ours_first).collect()
}
