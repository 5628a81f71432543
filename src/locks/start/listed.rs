//! Starts for the files that are a list of packages: Cargo, uv, Poetry and Composer.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value as Json, json};

use super::choice;
use super::text::{self, to_json};
use crate::locks::conflict::LockConflict;
use crate::merge::engine::{Node, Rule, Rules};
use crate::merge::lockfiles::cargo::references::{address, series};
use crate::merge::lockfiles::graph::{Graph, Package};

/// The merge of all that a file holds besides its `lists` of packages.
fn without(conflict: &LockConflict, lists: &[&str]) -> Json {
    let rules =
        lists.iter().fold(Rules::new(), |rules, list| rules.at(&format!("/{list}"), Rule::Atomic));
    let merged = choice::data(conflict.data, rules, |node| node.scalar_text().unwrap_or("").into());
    members_without(&merged, lists)
}

fn members_without(node: &Node, keys: &[&str]) -> Json {
    let members = node.children().iter().filter(|it| !keys.contains(&&*it.key));
    members.map(|it| (&*it.key, to_json(it))).collect()
}

/// Cargo keeps a dependency on the version that it refers to, so references are merged too.
pub fn cargo(conflict: &LockConflict) -> String {
    fn slot<'c>(package: &'c Package<'c>) -> (&'c str, &'c str, &'c str) {
        let (version, source) = package.release();
        (&package.name, series(version), address(source))
    }
    fn needed<'c>(
        graph: &'c Graph<'c>,
        package: &Package,
    ) -> Option<BTreeSet<(&'c str, &'c str, &'c str)>> {
        let own = graph.named(&package.name).find(|it| slot(it) == slot(package))?;
        Some(own.needs.iter().filter_map(|need| graph.target(need)).map(slot).collect())
    }
    let (graphs, chosen) = (conflict.fork.graphs, choice::packages(conflict, slot));
    // All packages of a git source share one commit: the one that a side moved it to.
    let old: FxHashSet<_> = graphs.base.packages.iter().map(|it| it.source).collect();
    let moved = chosen.values().flatten().map(|it| it.source).filter(|it| !old.contains(it));
    let moved: FxHashMap<_, _> = moved.map(|source| (address(source), source)).collect();
    let source = |it: &Package| moved.get(address(it.source)).unwrap_or(&it.source).to_string();
    let packages = chosen.values().flatten().map(|package| {
        let needs = graphs.map(|graph| needed(graph, package).unwrap_or_default());
        let is_kept = |slot: &&_| {
            let has = needs.as_ref().map(|needs| needs.contains(*slot));
            has[has.choose_or_ours()]
        };
        let targets = needs.ours.union(&needs.theirs).filter(is_kept);
        let references =
            targets.filter_map(|slot| chosen.get(slot)?.first()).map(|it| match it.source {
                "" => format!("{} {}", it.name, it.version),
                _ => format!("{} {} ({})", it.name, it.version, address(it.source)),
            });
        let mut entry = to_json(package.entry);
        entry["dependencies"] = references.collect();
        if package.is_download() {
            entry["source"] = source(package).into();
        }
        entry
    });
    let mut data = without(conflict, &["package"]);
    data["package"] = packages.collect();
    text::toml(&data, conflict.texts.ours)
}

/// Without its project, the file cannot pass for up to date, so uv resolves again.
pub fn uv(conflict: &LockConflict) -> String {
    let chosen = choice::packages(conflict, |package| &package.name);
    let downloads = chosen.values().flatten().filter(|package| package.is_download());
    let needs = ["dependencies", "optional-dependencies", "dev-dependencies", "metadata"];
    let mut data = without(conflict, &["package"]);
    data["package"] = downloads.map(|package| members_without(package.entry, &needs)).collect();
    text::toml(&data, conflict.texts.ours)
}

pub fn poetry(conflict: &LockConflict) -> String {
    let chosen = choice::packages(conflict, |package| &package.name);
    let mut data = without(conflict, &["package"]);
    data["package"] = chosen.values().flatten().map(|package| to_json(package.entry)).collect();
    // Poetry leaves a file alone if its data is right, however it is laid out.
    if let Some(hash) = data.pointer_mut("/metadata/content-hash") {
        *hash = json!("");
    }
    text::toml(&data, conflict.texts.ours)
}

/// Composer takes each locked version as fixed. So one that is ruled out gives way here, to the
/// other side's or to none.
pub fn composer(conflict: &LockConflict) -> String {
    let chosen = choice::packages(conflict, |package| &package.name);
    let manifest = conflict.own_manifest().map_or(&Json::Null, |manifest| &manifest.data);
    let own = ["require", "require-dev"].map(|list| manifest[list].as_object());
    let own = own.into_iter().flatten().flatten();
    let own = own.filter_map(|(name, versions)| Some((name.to_lowercase(), versions.as_str()?)));
    let needs = chosen.values().flatten().flat_map(|package| &package.needs);
    let required =
        own.chain(needs.map(|it| (it.name.to_string(), it.requirement))).into_group_map();
    let is_allowed = |package: &&Package| {
        let mut all = required.get(&*package.name).into_iter().flatten();
        all.all(|requirement| conflict.allows(requirement, package) != Some(false))
    };
    let graphs = conflict.fork.graphs;
    let packages = chosen.iter().filter_map(|(name, first)| {
        let others = graphs.ours.named(name).chain(graphs.theirs.named(name));
        first.iter().copied().chain(others).find(is_allowed)
    });
    let mut data = without(conflict, &["packages", "packages-dev"]);
    data["packages"] = packages.map(|package| to_json(package.entry)).collect();
    data["packages-dev"] = json!([]);
    data["content-hash"] = json!("");
    text::json(&data, conflict.texts.ours)
}
