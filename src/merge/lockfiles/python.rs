//! `uv.lock` and `poetry.lock`. Poetry's `content-hash` needs no rule: two new ones conflict.

use std::slice;

use itertools::Itertools;
use pep440_rs::{Version, VersionSpecifiers};

use super::packages::{self, by_name, field, members};
use crate::merge::engine::{Node, Rule, Rules, Versions};
use crate::merge::policy::Policy;

pub struct Uv;
pub struct Poetry;

fn rules(data: Versions) -> Rules<'static> {
    Rules::new()
        .at("/package", packages::identity(data, |package| field(package, "version")))
        .at("/package/*", Rule::together(&["version", "source", "sdist", "wheels", "files"]))
}

impl Policy for Uv {
    fn rules(&self, data: Versions) -> Rules<'_> {
        rules(data)
    }

    fn faults(&self, data: &Node) -> Vec<String> {
        let named = by_name(members(data, "package"));
        let locked = |item: &Node| named.get(field(item, "name")).map_or(&[][..], Vec::as_slice);
        let unmet = |dependent: &str, requirement: &Node| {
            let (specifier, candidates) = (field(requirement, "specifier"), locked(requirement));
            (!candidates.is_empty()
                && !candidates.iter().any(|package| satisfies(package, specifier)))
            .then(|| packages::unsatisfied(dependent, field(requirement, "name"), specifier))
        };
        let mut faults = Vec::new();
        for package in members(data, "package") {
            let dependent = field(package, "name");
            for dependency in
                lists(package, "dependencies", &["optional-dependencies", "dev-dependencies"])
            {
                faults.extend(unresolved(dependent, dependency, locked(dependency)));
            }
            let metadata = package.get("metadata").into_iter();
            let requirements =
                metadata.flat_map(|table| lists(table, "requires-dist", &["requires-dev"]));
            faults.extend(requirements.filter_map(|requirement| unmet(dependent, requirement)));
        }
        if let Some(manifest) = data.get("manifest") {
            let requirements = lists(manifest, "requirements", &["dependency-groups"]);
            let limits =
                ["constraints", "overrides"].into_iter().flat_map(|key| members(manifest, key));
            faults.extend(
                requirements.chain(limits).filter_map(|limit| unmet("the workspace", limit)),
            );
        }
        faults
    }
}

/// The items of one list, and of every list in some tables.
fn lists<'n>(
    node: &'n Node<'n>,
    list: &str,
    tables: &[&str],
) -> impl Iterator<Item = &'n Node<'n>> {
    let grouped = tables.iter().flat_map(|table| members(node, table)).flat_map(Node::children);
    members(node, list).iter().chain(grouped)
}

/// uv gives a dependency's version and source only where its name is not enough.
fn unresolved(dependent: &str, dependency: &Node, namesakes: &[&Node]) -> Option<String> {
    let fits = |package: &&&Node| {
        ["version", "source"]
            .iter()
            .all(|key| dependency.get(key).is_none_or(|v| package.get(key) == Some(v)))
    };
    let wanted = || ["name", "version"].map(|key| field(dependency, key)).join(" ");
    match namesakes.iter().filter(fits).at_most_one() {
        Ok(None) => Some(packages::missing(dependent, wanted().trim_end())),
        Ok(Some(package)) => {
            // Only the extras that something asks for are locked.
            let locked = members(package, "optional-dependencies");
            let mut extras = members(dependency, "extra").iter().filter_map(Node::as_str);
            let extra = extras.find(|&extra| locked.iter().all(|list| list.key != extra))?;
            Some(packages::missing(dependent, &format!("{}[{extra}]", field(package, "name"))))
        }
        Err(_) => Some(packages::ambiguous(dependent, wanted().trim_end())),
    }
}

impl Policy for Poetry {
    fn rules(&self, data: Versions) -> Rules<'_> {
        rules(data)
    }

    fn faults(&self, data: &Node) -> Vec<String> {
        let all = members(data, "package");
        let named = all.iter().into_group_map_by(|package| normalized(field(package, "name")));
        let mut faults = Vec::new();
        for package in all {
            let dependent = field(package, "name");
            for dependency in members(package, "dependencies") {
                let Some(candidates) = named.get(&normalized(&dependency.key)) else {
                    faults.push(packages::missing(dependent, &dependency.key));
                    continue;
                };
                // A constraint, a table with one, or a list of such tables for different platforms.
                let variants = if dependency.is_list() {
                    dependency.children()
                } else {
                    slice::from_ref(dependency)
                };
                for variant in variants {
                    let constraint = variant.as_str().unwrap_or_else(|| field(variant, "version"));
                    let is_met =
                        |choice| candidates.iter().any(|package| satisfies(package, choice));
                    if !constraint.split("||").any(is_met) {
                        faults.push(packages::unsatisfied(dependent, &dependency.key, constraint));
                    }
                }
            }
        }
        faults
    }
}

fn normalized(name: &str) -> String {
    name.to_lowercase().replace(['_', '.'], "-")
}

/// What is not in PEP 440's terms, such as `*` or a dynamic version, cannot be found wanting.
fn satisfies(package: &Node, specifiers: &str) -> bool {
    let Ok(version) = field(package, "version").parse::<Version>() else { return true };
    let specifiers = specifiers.trim();
    // To Poetry, a bare version is an exact one.
    let exact = || format!("=={specifiers}").parse();
    specifiers
        .parse()
        .or_else(|_| exact())
        .ok()
        .is_none_or(|all: VersionSpecifiers| all.contains(&version))
}
