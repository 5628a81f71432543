//! Starts for npm, pnpm and Yarn.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;

use super::choice;
use super::text::{self, to_json};
use crate::locks::conflict::LockConflict;
use crate::merge::engine::{Node, Rule, Rules, Versions};
use crate::merge::formats::lines::yarn;
use crate::merge::lockfiles::pnpm::{LISTS, project_document, without_peers};

fn version_in(node: &Node) -> String {
    without_peers(node.scalar_text().unwrap_or_else(|| node.text_at("version"))).into()
}

pub fn npm(conflict: &LockConflict) -> String {
    let rules = Rules::new().at("/packages", Rule::Atomic).at("/dependencies/*", Rule::Atomic);
    let mut data = to_json(&choice::data(conflict.data, rules, version_in));
    if data["packages"].is_object() {
        let chosen = choice::packages(conflict, |package| &*package.id);
        let has_owner = |folder: &str| {
            let mut owners = folder.match_indices("/node_modules/").map(|(at, _)| &folder[..at]);
            owners.all(|owner| chosen.contains_key(owner))
        };
        let packages = chosen.values().flatten().filter(|package| has_owner(&package.id));
        data["packages"] = packages.map(|it| (&*it.id, to_json(it.entry))).collect();
        // npm works the flags out again only if the project's entry differs from its manifest.
        data["packages"][""] = json!({});
    }
    text::json(&data, conflict.texts.ours)
}

pub fn pnpm(conflict: &LockConflict) -> String {
    let documents = conflict.data.map(|data| data.map(project_document));
    let rules = Rules::new().at("/importers/*/*/*", Rule::Atomic).at("/packages/*", Rule::Atomic);
    let merged = choice::data(documents, rules, version_in);
    let mut data = to_json(&with_deleted(merged, documents, &["packages", "snapshots"]));
    // A new use of a version that the other side replaced is left for pnpm to resolve.
    for (one, other) in conflict.fork.both_ways() {
        let replaced: FxHashSet<_> = one.replaced().map(|old| (&old.name, old.version)).collect();
        for (user, need) in other.new_needs.iter().filter(|(user, _)| user.is_download()) {
            let target =
                other.graph.target(need).filter(|it| replaced.contains(&(&it.name, it.version)));
            for (list, _) in LISTS.iter().filter(|_| target.is_some()) {
                let list =
                    data.get_mut("snapshots").and_then(|all| all.get_mut(&*user.id)?.get_mut(list));
                list.and_then(|list| list.as_object_mut()?.remove(&*need.name));
            }
        }
    }
    let before = conflict.texts.map(|text| text.rfind("\n---\n").map_or("", |at| &text[..at + 5]));
    format!("{}{data}\n", before[before.choose_or_ours()])
}

pub fn yarn(conflict: &LockConflict) -> String {
    let graphs = conflict.fork.graphs;
    let packages = graphs.ours.packages.iter().chain(&graphs.theirs.packages);
    let versions: FxHashMap<_, _> = packages.map(|it| (&*it.id, it.version)).collect();
    let version = |node: &Node| {
        let text = node.as_str().unwrap_or_default();
        versions.get(text).copied().unwrap_or(yarn::unquoted(text)).into()
    };
    let merged =
        choice::data(conflict.data, conflict.lock.manager.lockfile.rules(conflict.data), version);
    yarn::write(&with_deleted(merged, conflict.data, &["descriptors", "packages"]))
}

/// Puts back into these `sections` what only one side deleted, since the other may have a use for it.
fn with_deleted<'c>(merged: Node<'c>, data: Versions<'c>, sections: &[&'static str]) -> Node<'c> {
    let rest = merged.children().iter().filter(|section| !sections.contains(&&*section.key));
    let whole = sections.iter().filter_map(|&name| {
        let mut entries = merged.get(name).map_or(&[][..], Node::children).to_vec();
        let mut seen: FxHashSet<_> = entries.iter().map(|entry| entry.key.clone()).collect();
        let all =
            [data.ours, data.theirs].into_iter().flatten().flat_map(|it| it.children_at(name));
        entries.extend(all.filter(|entry| seen.insert(entry.key.clone())).cloned());
        (!entries.is_empty()).then(|| Node::map(entries).with_key(name))
    });
    Node::map(rest.cloned().chain(whole))
}
