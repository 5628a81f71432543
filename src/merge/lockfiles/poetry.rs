//! `poetry.lock`. Its `content-hash` needs no rule: two new ones conflict.

use std::slice;

use rustc_hash::FxHashSet;

use super::changes::Changes;
use super::check::{dropped_by_both, hidden_requirements};
use super::fields::{by_key, by_name_and_version, package_identity, repeated_names};
use super::graph::{Graph, Need, Package, Setting};
use super::lockfile::{Lockfile, Proposal};
use super::requirements;
use crate::merge::engine::{Node, Rule, Rules, Versions};
use crate::merge::requirement::normal_name;

pub struct Poetry;

/// The fields that Poetry works out from all the ways to a package.
const USE: [&str; 4] = ["groups", "markers", "category", "optional"];

impl Lockfile for Poetry {
    fn rules(&self, data: Versions) -> Rules<'static> {
        Rules::new()
            .at("/package", package_identity(repeated_names(data), |it| it.text_at("version")))
            .at("/package", Rule::SortedBy(by_name_and_version))
            .at("/package/*", Rule::together(&["version", "source", "files"]))
            .at("/package/*", Rule::together(&USE))
            .at("/metadata/files", Rule::SortedBy(by_key))
    }

    fn graph<'n>(&self, data: &'n Node<'n>) -> Graph<'n> {
        let packages = data.children_at("package").iter().map(|entry| Package {
            source: entry.get("source").map_or("", |it| it.text_at("resolved_reference")),
            ..Package::new(normal_name(entry.text_at("name")), entry.text_at("version"), entry)
        });
        let metadata = data.get("metadata").unwrap_or(data);
        let settings = Setting::among(metadata, &["lock-version", "python-versions"]);
        let mut graph = Graph::new(packages.collect(), settings.collect()).with_needs(needs);
        graph.manifest_hash = metadata.text_at("content-hash");
        graph
    }

    fn allows(&self, requirement: &str, version: &str) -> Option<bool> {
        requirements::python(requirement, version)
    }

    fn doubts(&self, one: &Changes, other: &Changes, proposal: &Proposal) -> Vec<String> {
        let base = proposal.fork.graphs.base;
        let uses = |graph: &Graph, name: &str| -> Vec<_> {
            let fields = |it: &Package| USE.map(|key| it.entry.get(key).map(Node::to_string));
            graph.named(name).map(fields).collect()
        };
        let regrouped = one.names.iter().copied().filter(|name| {
            let (before, after) = (uses(base, name), uses(one.graph, name));
            !before.is_empty() && !after.is_empty() && before != after
        });
        let regrouped: FxHashSet<&str> = regrouped.collect();
        let ends = other.new_needs.iter().chain(&other.dropped_needs);
        let ends = ends.flat_map(|(package, need)| [&*package.name, &*need.name]);
        let describe = |name| {
            let (side, other) = (one.side, other.side);
            format!(
                "{side} changed the groups or markers of {name}, and {other} what it needs or serves"
            )
        };
        let doubts = ends.filter(|name| regrouped.contains(name)).map(describe);
        let doubts = doubts.chain(hidden_requirements(base, one, other));
        doubts.chain(dropped_by_both(one, other, proposal.graph)).collect()
    }
}

fn needs<'n>(graph: &Graph<'n>, package: &Package<'n>) -> Vec<Need<'n>> {
    let mut needs = Vec::new();
    for entry in package.entry.children_at("dependencies") {
        let name = normal_name(&entry.key);
        // A constraint, a table with one, or a list of such tables for different platforms.
        for variant in if entry.is_list() { entry.children() } else { slice::from_ref(entry) } {
            let requirement = variant.as_str().unwrap_or_else(|| variant.text_at("version"));
            let fits = |index: &&usize| {
                requirements::python(requirement, graph.packages[**index].version) == Some(true)
            };
            let target = match graph.indices(&name) {
                [only] => Some(only),
                several => several.iter().find(fits).or(several.first()),
            };
            let need = Need::new(name.clone(), target.copied());
            needs.push(Need { requirement, entry: Some(variant), ..need });
        }
    }
    needs
}
