//! Compares a finished merge with its three versions, for faults that no one file shows.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::identity::own_name;
use super::merged::{Doubt, Merge};
use super::rules::Rules;
use super::sides::{Side, Sides};
use super::tree::{Node, Versions};
use super::{merger, pairing};

/// Whether a clean merge by line is faulty, given the engine's, which has another result or none.
///
/// The engine's conflicts are mostly caution, and so count for nothing here.
pub fn refutes(merge: &Merge, by_line: &Node) -> bool {
    let versions = merge.root.versions.try_map(|node| node.ok_or(()));
    // With a conflict, a change may rightly have followed an entry to its new name.
    let follows_changes = merge.conflicts.is_empty() && merge.set_aside.is_empty();
    merge.is_binding
        || versions.is_ok_and(|versions| is_damaged(versions, by_line, follows_changes))
        || trusts_new_numbers(merge, by_line)
}

/// The part of [`refutes`] that needs no merge by the engine.
pub fn revives<'t>(versions: Versions<'t>, by_line: &'t Node<'t>) -> bool {
    versions.try_map(|node| node.ok_or(())).is_ok_and(|nodes| is_damaged(nodes, by_line, false))
}

/// How often each version and the merge have something.
#[derive(Default)]
struct Tally {
    versions: Sides<usize>,
    merged: usize,
}

impl Tally {
    /// Two sides that have fewer than the base may have removed the same ones.
    fn is_too_often(&self) -> bool {
        let Sides { base, ours, theirs } = self.versions;
        base > 0 && self.merged > (ours + theirs).saturating_sub(base).max(ours.min(theirs))
    }
}

/// Whether an old entry is there too often. To git a move is a deletion and an addition, so a moved
/// entry outlives its deletion, and one that both sides moved is doubled.
///
/// With `follows_changes`, also whether a change is missing from an entry that only one side
/// changed, since git has put its lines into a neighbour that looks the same.
fn is_damaged<'t>(
    versions: Sides<&'t Node<'t>>,
    merged: &'t Node<'t>,
    follows_changes: bool,
) -> bool {
    match versions.choose().map(|side| versions[side] == merged) {
        Some(true) => return false,
        Some(false) if follows_changes && versions.ours != versions.theirs => return true,
        _ => {}
    }
    let name = |child: &'t Node<'t>| match merged.is_map() {
        true => Ok(Cow::Borrowed(&*child.key)),
        false => own_name(child).filter(|_| child.is_map()).ok_or(child),
    };
    let mut entries: FxHashMap<_, (Tally, Sides<Option<&Node>>)> = FxHashMap::default();
    for side in Sides::NAMES {
        for child in versions[side].children() {
            let (tally, nodes) = entries.entry(name(child)).or_default();
            tally.versions[side] += 1;
            nodes[side] = Some(child);
        }
    }
    let is_child_damaged = |child: &'t Node<'t>| {
        let Some((tally, nodes)) = entries.get_mut(&name(child)) else { return false };
        tally.merged += 1;
        tally.is_too_often()
            || (tally.versions == Sides::new(1, 1, 1)
                && nodes
                    .try_map(|node| node.ok_or(()))
                    .is_ok_and(|nodes| is_damaged(nodes, child, follows_changes)))
    };
    if merged.children().iter().any(is_child_damaged) {
        return true;
    }
    // If one side only added items, all that the other has must be there as it is.
    let tallies = || entries.values().map(|(tally, _)| tally);
    follows_changes
        && [Side::Ours, Side::Theirs].into_iter().any(|side| {
            tallies().all(|tally| tally.versions[side] >= tally.versions.base)
                && entries.iter().any(|(name, (tally, _))| {
                    name.is_err() && tally.merged < tally.versions[side.opposite()]
                })
        })
}

/// Whether the merge by line put an edit on the entry that only took over a number.
fn trusts_new_numbers(merge: &Merge, by_line: &Node) -> bool {
    let renumbered = merge.conflicts.iter().filter(|it| it.doubt == Some(Doubt::Renumbered));
    let blends = renumbered.filter_map(|conflict| {
        let blend = merger::merge(conflict.values, &Rules::new()).root.resolve(Side::Ours)?;
        conflict.values.into_iter().all(|version| version != Some(&blend)).then_some(blend)
    });
    let blends: FxHashSet<_> = blends.collect();
    !blends.is_empty() && by_line.descendants().any(|node| node.is_map() && blends.contains(node))
}

/// Entries that one side moved to another collection, while the other deleted them or moved them
/// elsewhere. Only an entry that the base has once can be followed.
pub fn disputed_moves<'t>(versions: Sides<&'t Node<'t>>, merged: &'t Node<'t>) -> Vec<String> {
    let mut gone = Vec::new();
    find_gone(versions, &mut gone);
    if gone.is_empty() {
        return Vec::new();
    }
    let keys: FxHashSet<_> =
        gone.iter().map(|entry| (&entry.key, entry.children().len())).collect();
    let mut tallies: FxHashMap<_, _> =
        gone.iter().map(|&it| ((&it.key, it), Tally::default())).collect();
    let mut count = |root: &'t Node<'t>, field: &dyn Fn(&mut Tally) -> &mut usize| {
        for node in root.descendants().filter(|it| keys.contains(&(&it.key, it.children().len()))) {
            tallies.entry((&node.key, node)).and_modify(|tally| *field(tally) += 1);
        }
    };
    for side in Sides::NAMES {
        count(versions[side], &|tally| &mut tally.versions[side]);
    }
    count(merged, &|tally| &mut tally.merged);
    let disputed = gone.iter().filter(|&&entry| {
        let tally = &tallies[&(&entry.key, entry)];
        tally.versions.base == 1 && tally.is_too_often()
    });
    let name = |entry: &Node| {
        if entry.key.is_empty() { entry.to_string() } else { format!("{:?}", entry.key) }
    };
    disputed
        .map(|it| {
            format!("one side moved {}, which the other deleted or moved elsewhere", name(it))
        })
        .collect()
}

/// Collects the members and the strings of lists that both sides took from their place.
fn find_gone<'t>(versions: Sides<&'t Node<'t>>, gone: &mut Vec<&'t Node<'t>>) {
    let lists = versions.map(Node::children);
    let is_map = versions.base.is_map();
    if !(is_map || lists.base.first().is_some_and(|item| item.as_str().is_some())) {
        return;
    }
    let name = |child: &'t Node| if is_map { Some(&*child.key) } else { child.as_str() };
    for row in pairing::rows(lists, name) {
        match lists.zip(row).map(|(children, place)| Some(&children[place?])) {
            Sides { base: Some(old), ours: None, theirs: None } => gone.push(old),
            Sides { base: Some(base), ours: Some(ours), theirs: Some(theirs) }
                if ours != base && theirs != base =>
            {
                find_gone(Sides { base, ours, theirs }, gone);
            }
            _ => {}
        }
    }
}
