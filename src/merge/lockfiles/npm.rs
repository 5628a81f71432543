//! `package-lock.json` and `npm-shrinkwrap.json`: a picture of the `node_modules` folders.

use std::iter;

use indexmap::IndexMap;
use nodejs_semver::{Range, Version};

use super::packages::{self, field, members};
use crate::merge::engine::{Node, Rule, Rules, Value, Versions};
use crate::merge::policy::Policy;

pub struct Npm;

const DEPENDENCIES: &[&str] =
    &["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];

type Folders<'n> = IndexMap<String, &'n Node<'n>, rustc_hash::FxBuildHasher>;

impl Policy for Npm {
    fn rules(&self, _: Versions) -> Rules<'_> {
        // A missing flag says as much as one that is there.
        let flags = ["dev", "optional", "devOptional", "peer"];
        Rules::new()
            .at("/**", Rule::together(&["version", "resolved", "integrity"]))
            .at("/**", Rule::together(&flags))
    }

    /// Format 1 nests its packages, format 3 lists them by folder, and format 2 does both.
    fn faults(&self, data: &Node) -> Vec<String> {
        let listed = members(data, "packages").iter().map(|entry| (entry.key.to_string(), entry));
        let mut nested = Folders::default();
        collect_nested(data, "", &mut nested);
        [faults(&listed.collect(), DEPENDENCIES), faults(&nested, &["requires"])].concat()
    }
}

fn collect_nested<'n>(package: &'n Node<'n>, folder: &str, folders: &mut Folders<'n>) {
    for dependency in members(package, "dependencies") {
        let below = installed(folder, &dependency.key);
        collect_nested(dependency, &below, folders);
        folders.insert(below, dependency);
    }
}

fn installed(folder: &str, name: &str) -> String {
    format!("{folder}{}node_modules/{name}", if folder.is_empty() { "" } else { "/" })
}

fn faults(folders: &Folders, lists: &[&str]) -> Vec<String> {
    let mut faults = Vec::new();
    for (folder, package) in folders {
        let dependent = if folder.is_empty() { "the project" } else { folder };
        if let Some((owner, _)) = folder.rsplit_once("/node_modules/")
            && !folders.contains_key(owner)
        {
            faults.push(packages::missing(dependent, owner));
        }
        for &list in lists {
            for dependency in members(package, list) {
                let (name, range) = (&*dependency.key, dependency.as_str().unwrap_or_default());
                // An optional dependency is locked like any other, to be skipped where it fails.
                let is_required = list != "peerDependencies" || !is_optional_peer(package, name);
                let is_for_production =
                    is_required && list != "devDependencies" && !is_dev(package);
                faults.extend(match find(folders, folder, name) {
                    None => is_required.then(|| packages::missing(dependent, name)),
                    Some(found) if !satisfies(field(found, "version"), range) => {
                        Some(packages::unsatisfied(dependent, name, range))
                    }
                    Some(found) => (is_for_production && is_dev(found))
                        .then(|| packages::only_for_development(dependent, name)),
                });
            }
        }
    }
    faults
}

/// As Node does: in the nearest `node_modules` that has the name, following a workspace's link.
fn find<'n>(folders: &Folders<'n>, from: &str, name: &str) -> Option<&'n Node<'n>> {
    let upwards = iter::successors(Some(from), |folder| Some(folder.rsplit_once('/')?.0));
    let found = *upwards.chain([""]).find_map(|folder| folders.get(&installed(folder, name)))?;
    if found.get("link").is_some() {
        folders.get(field(found, "resolved")).copied()
    } else {
        Some(found)
    }
}

pub fn is_dev(package: &Node) -> bool {
    has_flag(package, "dev")
}

fn is_optional_peer(package: &Node, name: &str) -> bool {
    let peer = package.get("peerDependenciesMeta").and_then(|peers| peers.get(name));
    peer.is_some_and(|peer| has_flag(peer, "optional"))
}

fn has_flag(node: &Node, name: &str) -> bool {
    node.get(name).is_some_and(|flag| matches!(flag.value, Value::Bool(true)))
}

/// What is not a range or a version, such as a tag, a path or a URL, cannot be found wanting.
pub fn satisfies(version: &str, range: &str) -> bool {
    fn without_alias(text: &str) -> &str {
        text.strip_prefix("npm:")
            .and_then(|alias| alias.rsplit_once('@'))
            .map_or(text, |(_, rest)| rest)
    }
    let (version, range) = (without_alias(version), without_alias(range));
    // Most ranges start at the very version that is locked, and parsing is slow.
    if range.trim_start_matches(['^', '~']) == version || range == "*" || range.contains([':', '/'])
    {
        return true;
    }
    Version::parse(version)
        .ok()
        .zip(Range::parse(range).ok())
        .is_none_or(|(v, range)| range.satisfies(&v))
}
