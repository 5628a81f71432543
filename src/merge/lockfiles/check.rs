//! Whether a merged lock file can be shown to be right without its package manager.
//!
//! A *fault* is something wrong with one file, and counts unless a side had it already. A *doubt*
//! arises where one side's change bears on the other's packages in a way that no file records.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::changes::{Changes, Fork};
use super::graph::{Graph, Need, NeedKind, Package};
use super::lockfile::{Lockfile, Proposal};
use crate::merge::engine::{Node, Rules, Versions};
use crate::merge::policy::{MergedBy, Policy};
use crate::text::printable;

/// A lock file's rules and checks, for the general driver.
pub struct Checked(pub &'static dyn Lockfile);

impl Policy for Checked {
    fn rules(&self, data: Versions) -> Rules<'_> {
        self.0.rules(data)
    }

    fn objections(&self, data: Versions, merged: &Node, merged_by: MergedBy) -> Vec<String> {
        objections(self.0, data, merged, merged_by)
    }

    fn repair(&self, data: Versions, text: &str, merged: &Node) -> Option<String> {
        self.0.repair(data, text, merged)
    }
}

pub fn objections(
    lockfile: &dyn Lockfile,
    data: Versions,
    merged: &Node,
    merged_by: MergedBy,
) -> Vec<String> {
    let graphs = data.map(|data| data.map(|data| lockfile.graph(data)).unwrap_or_default());
    let (fork, graph) = (Fork::new(graphs.as_ref()), lockfile.graph(merged));
    let is_nameless = |package: &Package| package.is_download() && package.name.is_empty();
    if merged_by == MergedBy::Structure && graph.packages.iter().any(is_nameless) {
        return vec!["it lists packages in a form that trueup does not know".into()];
    }
    let faults = |data: &Node, graph: &Graph| {
        [unmet_needs(lockfile, graph, &fork), unneeded(graph), lockfile.faults(data, graph)]
            .concat()
    };
    let mut found = faults(merged, &graph);
    for (data, graph) in [(data.ours, &graphs.ours), (data.theirs, &graphs.theirs)] {
        if let Some(data) = data.filter(|_| !found.is_empty()) {
            let old = FxHashSet::from_iter(faults(data, graph));
            found.retain(|fault| !old.contains(fault));
        }
    }
    let proposal = Proposal { versions: data, fork: &fork, data: merged, graph: &graph, merged_by };
    for (one, other) in fork.both_ways() {
        found.extend(unapplied_settings(one, other));
        found.extend(lockfile.doubts(one, other, &proposal));
    }
    found.into_iter().unique().map(printable).collect()
}

/// Whether the package that a need found is missing or of the wrong version.
pub fn is_unmet(lockfile: &dyn Lockfile, graph: &Graph, need: &Need) -> bool {
    match graph.target(need) {
        None => need.kind != NeedKind::OptionalPeer,
        Some(target) => lockfile.allows(need.requirement, target.version) == Some(false),
    }
}

fn unmet_needs(lockfile: &dyn Lockfile, graph: &Graph, fork: &Fork) -> Vec<String> {
    // Reading requirements is slow. A need of which one side left both ends alone is as the other
    // side had it.
    let is_suspect = |(package, need): &(&Package, &Need)| {
        let touches = |it: &Changes| [&*package.name, &*need.name].map(|n| it.names.contains(n));
        need.target.is_none()
            || [&fork.ours, &fork.theirs].iter().all(|it| touches(it) != [false; 2])
    };
    let unmet = graph.needs().filter(is_suspect).filter(|(_, it)| is_unmet(lockfile, graph, it));
    let describe = |(package, need): (&Package, &Need)| {
        let wanted = format!("{} {}", need.name, need.requirement);
        match graph.target(need) {
            None => format!("{package} needs {}, which would not be locked", wanted.trim_end()),
            Some(found) => format!("{package} needs {wanted}, but would get {}", found.version),
        }
    };
    unmet.map(describe).collect()
}

/// Where the file lists no project, this finds its direct dependencies too, as it does in the sides.
fn unneeded(graph: &Graph) -> Vec<String> {
    let mut needed = graph.needed_through(|_| true);
    if !graph.lists_projects() {
        graph.needs().filter_map(|(_, need)| need.target).for_each(|index| needed[index] = true);
    }
    let spare = graph.packages.iter().zip(needed).filter(|(_, is_needed)| !is_needed);
    spare.map(|(it, _)| format!("{} would be locked, but nothing needs it", it.name)).collect()
}

fn unapplied_settings(one: &Changes, other: &Changes) -> Vec<String> {
    let unapplied = one.settings.iter().filter_map(|setting| {
        let name = other.resolved_names().find(|name| setting.bears_on(name))?;
        let (side, setting, other) = (one.side, setting.name, other.side);
        Some(format!("{side} changed `{setting}`, and {other} locked {name} without that change"))
    });
    unapplied.collect()
}

/// For files that do not record overrides. An override shows only as a release that gave way to
/// another, or as a need that is not met.
pub fn hidden_overrides(lockfile: &dyn Lockfile, one: &Changes, other: &Changes) -> Vec<String> {
    let (ours, theirs) = (one.changed_releases(), other.changed_releases());
    let unmet = one.graph.needs().map(|(_, need)| need).filter(|need| {
        let name = &*need.name;
        theirs.contains(name) && ours.contains(name) && is_unmet(lockfile, one.graph, need)
    });
    let overridden: FxHashSet<&str> =
        one.replaced().map(|old| &*old.name).chain(unmet.map(|need| &*need.name)).collect();
    let escaping = other.added.iter().filter(|new| !one.graph.has(new)).map(|new| &*new.name);
    // The other side may rest on an override that this side removed.
    let resting = other.new_needs.iter().map(|(_, need)| need);
    let resting =
        resting.filter(|need| ours.contains(&*need.name) && is_unmet(lockfile, other.graph, need));
    let names = escaping.filter(|name| overridden.contains(name));
    let (side, other) = (one.side, other.side);
    let describe = |name| {
        format!(
            "{side} changed the version of {name}, perhaps by an override, and {other} locked it anew"
        )
    };
    names.chain(resting.map(|need| &*need.name)).map(describe).collect()
}

/// For files that record only a hash of the manifest, and so not what it now requires.
pub fn hidden_requirements(base: &Graph, one: &Changes, other: &Changes) -> Option<String> {
    let moved =
        other.replaced().next().filter(|_| one.graph.manifest_hash != base.manifest_hash)?;
    let (side, other, name) = (one.side, other.side, &moved.name);
    Some(format!("{side} changed the manifest, which may forbid the {name} that {other} locked"))
}

/// For files that list no project. Neither side can tell what is left of a package's users.
pub fn dropped_by_both(one: &Changes, other: &Changes, merged: &Graph) -> Vec<String> {
    let dropped = |changes: &Changes| -> FxHashSet<String> {
        let kept: FxHashSet<_> =
            changes.new_needs.iter().map(|(a, b)| (&a.name, &b.name)).collect();
        let needs = changes.dropped_needs.iter();
        let needs = needs.filter(|(package, need)| !kept.contains(&(&package.name, &need.name)));
        needs.map(|(_, need)| need.name.to_string()).collect()
    };
    let names = (&dropped(one) & &dropped(other)).into_iter().sorted();
    let names = names.filter(|name| !merged.indices(name).is_empty());
    names
        .map(|name| format!("each side removed a user of {name}, which may change its group"))
        .collect()
}
