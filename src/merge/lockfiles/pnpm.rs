//! `pnpm-lock.yaml`, formats 5 to 9.
//!
//! A *snapshot* is a package with its peers chosen, as in `a@1.0(react@18.2.0)`. Before format 9,
//! the packages are the snapshots.

use std::slice;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::changes::Changes;
use super::fields::{by_key, by_rank, has_flag};
use super::graph::{Graph, Need, NeedKind, Origin, Package, Setting};
use super::lockfile::{Lockfile, Proposal};
use super::requirements;
use crate::merge::engine::{Node, Rule, Rules, Value, Versions};

pub struct Pnpm;

pub const LISTS: [(&str, NeedKind); 3] = [
    ("dependencies", NeedKind::Production),
    ("devDependencies", NeedKind::Development),
    ("optionalDependencies", NeedKind::Optional),
];

const SECTIONS: [&str; 10] = [
    "lockfileVersion",
    "settings",
    "catalogs",
    "overrides",
    "packageExtensionsChecksum",
    "pnpmfileChecksum",
    "patchedDependencies",
    "importers",
    "packages",
    "snapshots",
];

impl Lockfile for Pnpm {
    fn rules(&self, data: Versions) -> Rules<'static> {
        let is_stream = data.into_iter().flatten().any(Node::is_list);
        let at = |pointer: &str| format!("{}{pointer}", if is_stream { "/*" } else { "" });
        Rules::new()
            .at(&at(""), Rule::SortedBy(|a, b| by_rank(&SECTIONS, a, b)))
            .at(&at("/*/**"), Rule::SortedBy(by_key))
            // A missing flag says as much as one that is there.
            .at(&at("/*/*"), Rule::together(&["dev", "optional"]))
            .at(&at("/packages/*/resolution"), Rule::Atomic)
    }

    fn graph<'n>(&self, data: &'n Node<'n>) -> Graph<'n> {
        let root = project_document(data);
        let importers = root.get("importers").map_or(slice::from_ref(root), Node::children);
        let projects = importers.iter().map(|importer| Package {
            origin: Origin::Project,
            ..Package::new(&*importer.key, "", importer)
        });
        let snapshots = root.get("snapshots").or(root.get("packages"));
        let snapshots = snapshots.map_or(&[][..], Node::children).iter().map(snapshot);
        Graph::new(projects.chain(snapshots).collect(), settings(root)).with_needs(needs)
    }

    fn allows(&self, requirement: &str, version: &str) -> Option<bool> {
        requirements::node(requirement, version)
    }

    fn faults(&self, data: &Node, graph: &Graph) -> Vec<String> {
        let root = project_document(data);
        [wrong_flags(graph), unmatched_packages(root), unmatched_catalogs(root, graph)].concat()
    }

    /// A package takes its peers from whatever needs it, and an optional one from anywhere.
    fn doubts(&self, one: &Changes, other: &Changes, proposal: &Proposal) -> Vec<String> {
        let packages = project_document(proposal.data).children_at("packages");
        let packages: FxHashMap<_, _> = packages.iter().map(|it| (&*it.key, it)).collect();
        let direct = one.new_needs.iter().chain(&one.dropped_needs);
        let direct = direct.filter(|(package, _)| !package.is_download());
        let mut changed = one.changed_releases();
        changed.extend(direct.map(|(_, need)| &*need.name));
        let placed = other.new_needs.iter().filter_map(|(_, need)| other.graph.target(need));
        let peers = placed.flat_map(|snapshot| {
            let package = packages.get(without_peers(&snapshot.id)).unwrap_or(&snapshot.entry);
            let lists =
                ["peerDependencies", "peerDependenciesMeta"].map(|it| package.children_at(it));
            let below = snapshot.entry.children_at("transitivePeerDependencies");
            let own = lists.into_iter().flatten().map(|peer| &*peer.key);
            own.chain(below.iter().filter_map(Node::as_str)).map(move |peer| (snapshot, peer))
        });
        let (side, other) = (one.side, other.side);
        let describe = |(package, peer)| {
            format!("{side} changed {peer}, which is a peer of the {package} that {other} locked")
        };
        peers.filter(|(_, peer)| changed.contains(peer)).map(describe).collect()
    }
}

/// A document before the project's locks pnpm itself and its plugins.
pub fn project_document<'n>(data: &'n Node<'n>) -> &'n Node<'n> {
    data.children().last().filter(|_| data.is_list()).unwrap_or(data)
}

fn settings<'n>(root: &'n Node<'n>) -> Vec<Setting<'n>> {
    let mut settings = Vec::new();
    for section in root.children() {
        match &*section.key {
            "importers" | "packages" | "snapshots" | "catalogs" | "time" | "specifiers" => {}
            key if LISTS.iter().any(|(list, _)| *list == key) => {}
            name @ ("overrides" | "patchedDependencies") => {
                let about = |value: &'n Node| Setting { name, subject: Some(&value.key), value };
                settings.extend(section.children().iter().map(about));
            }
            _ => settings.push(Setting::general(section)),
        }
    }
    settings
}

pub fn without_peers(reference: &str) -> &str {
    reference.split('(').next().unwrap_or(reference)
}

/// Keys are `name@1.0(peers)` in format 9, `/name@1.0(peers)` in 6, and `/name/1.0_peers` in 5.
fn split_key(key: &str) -> (&str, &str) {
    let key = key.trim_prefix('/');
    let scope = if key.starts_with('@') { key.find('/').map_or(0, |at| at + 1) } else { 0 };
    let joint = key[scope..].find(['@', '/']).map(|at| scope + at);
    joint.map_or((key, ""), |at| (&key[..at], &key[at + 1..]))
}

fn snapshot<'n>(entry: &'n Node<'n>) -> Package<'n> {
    let (name, reference) = split_key(&entry.key);
    let version = without_peers(reference);
    let is_numbered = version.starts_with(|c: char| c.is_ascii_digit());
    let version = version.split_once('_').filter(|_| is_numbered).map_or(version, |(it, _)| it);
    Package { id: (*entry.key).into(), ..Package::new(name, version, entry) }
}

fn needs<'n>(graph: &Graph<'n>, package: &Package<'n>) -> Vec<Need<'n>> {
    let find = |name: &str, reference: &str| {
        let is_meant = |&index: &usize| split_key(&graph.packages[index].id).1 == reference;
        graph.indices(name).iter().copied().find(is_meant)
    };
    let mut needs = Vec::new();
    for (list, kind) in LISTS {
        for entry in package.entry.children_at(list) {
            let reference = entry.scalar_text().unwrap_or_else(|| entry.text_at("version"));
            if reference.starts_with("link:") {
                continue;
            }
            // An alias is a whole key.
            let (real_name, real_reference) = split_key(reference);
            let target = find(&entry.key, reference).or_else(|| find(real_name, real_reference));
            let (requirement, name) = (entry.text_at("specifier"), (*entry.key).into());
            needs.push(Need { name, kind, requirement, target, entry: Some(entry) });
        }
    }
    needs
}

fn wrong_flags(graph: &Graph) -> Vec<String> {
    let without = |kind| graph.needed_through(|need| need.kind != kind);
    let (required, for_production) = (without(NeedKind::Optional), without(NeedKind::Development));
    let tools = graph.needs().filter(|(_, need)| need.kind == NeedKind::Development);
    let tools: FxHashSet<_> = tools.filter_map(|(_, it)| Some(&*graph.target(it)?.id)).collect();
    let for_development = graph.below(|package| tools.contains(&*package.id), |_| true);
    let mut faults = Vec::new();
    for (index, package) in graph.packages.iter().enumerate().filter(|(_, it)| it.is_download()) {
        if has_flag(package.entry, "optional") == required[index] {
            faults.push(format!("{package} would have the wrong value of `optional`"));
        }
        // Before format 9, `dev` says which one of the two needs a package.
        if let Some(Value::Bool(dev)) = package.entry.get("dev").map(|flag| &flag.value)
            && (for_production[index] == *dev || for_development[index] != *dev)
        {
            faults.push(format!("{package} would have the wrong value of `dev`"));
        }
    }
    faults
}

fn unmatched_packages(root: &Node) -> Vec<String> {
    let Some(snapshots) = root.get("snapshots") else { return Vec::new() };
    let used: FxHashSet<_> = snapshots.children().iter().map(|it| without_peers(&it.key)).collect();
    let listed: FxHashSet<_> = root.children_at("packages").iter().map(|it| &*it.key).collect();
    let unmatched = used.symmetric_difference(&listed).sorted();
    unmatched
        .map(|key| format!("{key} would be in only one of `packages` and `snapshots`"))
        .collect()
}

/// A catalog lists the entries that are in use, each with the version that all its users get.
fn unmatched_catalogs(root: &Node, graph: &Graph) -> Vec<String> {
    let listed = root.children_at("catalogs").iter().flat_map(|catalog| {
        catalog.children().iter().map(|it| (&*catalog.key, &*it.key, it.text_at("version")))
    });
    let used = graph.needs().filter_map(|(_, need)| {
        let catalog = need.requirement.strip_prefix("catalog:")?;
        let catalog = if catalog.is_empty() { "default" } else { catalog };
        Some((catalog, &*need.name, graph.target(need)?.version))
    });
    let (listed, used) = (FxHashSet::from_iter(listed), FxHashSet::from_iter(used));
    let describe = |(catalog, name, version): &(&str, &str, &str)| {
        format!("the catalog `{catalog}` and its users would disagree about {name} {version}")
    };
    listed.symmetric_difference(&used).sorted().map(describe).collect()
}
