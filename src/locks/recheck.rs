//! Checks what the manager made: each side's upgrades hold, and nothing moved without a cause.

use std::cmp::Ordering;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::conflict::LockConflict;
use super::managers::Program;
use super::moves::{VersionChange, direct_needs, version_changes};
use crate::merge::lockfiles::changes::{Changes, Fork};
use crate::merge::lockfiles::graph::{Graph, Need, Package};
use crate::merge::version;

/// The notices, each for a version that a requirement overruled; or else the faults.
pub fn recheck(conflict: &LockConflict, finished: &Graph) -> Result<Vec<String>, Vec<String>> {
    let (mut notices, mut faults) = (Vec::new(), Vec::new());
    let direct: FxHashMap<_, _> =
        direct_needs(finished).map(|(user, it)| ((&*user.id, &*it.name), it)).collect();
    for (one, other) in conflict.fork.both_ways() {
        for change in version_changes(conflict.fork.graphs.base, one.graph) {
            let Some(found) = undone_by(&change, finished, &direct) else { continue };
            let (side, to, version) = (one.side, change.to, found.version);
            let undone = format!("{side} locked {to}, but it became {version}");
            match is_overruled(conflict, &change, found, other) {
                true => notices.push(undone + ", as the merged requirements demand"),
                false => faults.push(undone),
            }
        }
    }
    // Go records no needs, and never takes a greater version than some module asks for.
    faults.extend(match conflict.lock.manager.program {
        Program::Go => dropped_without_cause(conflict, finished),
        _ => moved_without_cause(conflict, finished),
    });
    let distinct = |lines: Vec<String>| lines.into_iter().unique().collect();
    if faults.is_empty() { Ok(distinct(notices)) } else { Err(distinct(faults)) }
}

/// The release that stands where a change should have led, if it falls short.
fn undone_by<'g>(
    change: &VersionChange,
    finished: &'g Graph<'g>,
    direct: &FxHashMap<(&str, &str), &'g Package<'g>>,
) -> Option<&'g Package<'g>> {
    let VersionChange { user, from, to } = *change;
    let falls_short = |it: &&Package| match change.direction() {
        Ordering::Equal => it.is_release_of(from),
        direction => it.is_download() && version::compare(to.version, it.version) == direction,
    };
    match user {
        Some(user) => direct.get(&(&*user.id, &*to.name)).copied().filter(falls_short),
        None if finished.has(to) => None,
        None => {
            // Beyond the start of the change lie the versions that other packages use.
            let is_beside = |it: &&Package| {
                finished.indices(&to.name).len() > 1
                    && version::compare(from.version, it.version) == change.direction()
            };
            finished.named(&to.name).filter(falls_short).find(|it| !is_beside(it))
        }
    }
}

fn is_overruled(
    conflict: &LockConflict,
    change: &VersionChange,
    found: &Package,
    other: &Changes,
) -> bool {
    let name = &*change.to.name;
    // A third party's requirement that the file does not record may be the cause.
    let may_forbid = |(package, need): &(&Package, &Need)| {
        let allows = conflict.allows(need.requirement, change.to);
        need.name == name && (allows == Some(false) || (allows.is_none() && package.is_download()))
    };
    let yields = change.direction().is_lt()
        && (conflict.lock.manager.program == Program::Go
            || other.added.iter().any(|it| it.is_release_of(found)));
    yields
        || other.new_needs.iter().any(may_forbid)
        || other.settings.iter().any(|setting| setting.bears_on(name))
        || conflict.manifests_prefer(found, change.to)
}

/// A release that no version of the file had must follow from a side's change. If it takes the
/// place of what one side locked, that must be the other side's.
fn moved_without_cause(conflict: &LockConflict, finished: &Graph) -> Vec<String> {
    let graphs = conflict.fork.graphs;
    let is_new = |it: &Package| it.is_download() && !graphs.into_iter().any(|graph| graph.has(it));
    let is_demanded = |new: &Package| {
        let mut known = graphs.ours.named(&new.name).chain(graphs.theirs.named(&new.name));
        known.any(|old| conflict.manifests_prefer(new, old))
    };
    let affected = conflict.fork.both_ways().map(|(changes, _)| {
        let releases = changes.changed_releases();
        let mut names: FxHashSet<_> = changes.resolved_names().collect();
        names.extend(&releases);
        let sources: FxHashSet<_> = changes.added.iter().map(|it| it.source).collect();
        let is_cause = |it: &Package| {
            let gives_way = || it.needs.iter().any(|need| releases.contains(&*need.name));
            let shares_commit = || it.source.contains('#') && sources.contains(it.source);
            (it.is_download() && names.contains(&*it.name))
                || changes.settings.iter().any(|setting| setting.bears_on(&it.name))
                || (is_new(it) && (gives_way() || shares_commit() || is_demanded(it)))
        };
        finished.below(is_cause, |_| true)
    });
    let moved = finished.packages.iter().enumerate().filter(|(index, package)| {
        let is_displaced = |old: &&Package| old.name == package.name && !finished.has(old);
        let mut ways = conflict.fork.both_ways().into_iter().zip(&affected);
        is_new(package)
            && !ways.any(|((changes, other), affected)| {
                let displaces = |changes: &Changes| changes.added.iter().any(is_displaced);
                affected[*index] && (!displaces(changes) || displaces(other))
            })
    });
    moved
        .map(|(_, it)| format!("{it} came in, although neither side's change asks for it"))
        .collect()
}

/// `go mod tidy` drops what only untracked code imports, such as generated files.
fn dropped_without_cause(conflict: &LockConflict, finished: &Graph) -> Vec<String> {
    let Fork { graphs, ours, theirs } = &conflict.fork;
    let has_cause =
        [ours, theirs].iter().any(|it| !it.removed.is_empty() || !it.settings.is_empty());
    let kept = graphs.ours.packages.iter().filter(|it| !has_cause && graphs.theirs.has(it));
    let dropped = kept.filter(|package| finished.indices(&package.name).is_empty());
    dropped.map(|it| format!("{it} went, although neither side removed anything")).collect()
}
