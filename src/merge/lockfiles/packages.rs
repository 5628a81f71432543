//! What the kinds of lock file have in common.

use std::iter;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::merge::engine::{Node, Rule, Versions};

/// The items or members of a field, if it is there.
pub fn members<'n>(node: &'n Node<'n>, key: &str) -> &'n [Node<'n>] {
    node.get(key).map_or(&[], Node::children)
}

/// The text of a field; empty if it is not there.
pub fn field<'n>(node: &'n Node<'n>, key: &str) -> &'n str {
    node.get(key).and_then(Node::scalar_text).unwrap_or_default()
}

pub fn by_name<'n>(packages: &'n [Node<'n>]) -> FxHashMap<&'n str, Vec<&'n Node<'n>>> {
    let mut named: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for package in packages {
        named.entry(field(package, "name")).or_default().push(package);
    }
    named
}

/// Identifies the items of `/package` by name, so that an upgrade is a change and not a new
/// package. Where some version of the file has a name twice, `series` tells those apart.
pub fn identity(data: Versions, series: for<'n> fn(&'n Node<'n>) -> &'n str) -> Rule<'static> {
    // For each such name, the digits that each part of a series needs.
    let mut widths: FxHashMap<String, [usize; 4]> = FxHashMap::default();
    let named = data.into_iter().flatten().flat_map(|lock| by_name(members(lock, "package")));
    for (name, namesakes) in named.filter(|(_, namesakes)| namesakes.len() > 1) {
        let widths = widths.entry(name.into()).or_default();
        for package in namesakes {
            for (width, part) in widths.iter_mut().zip(series(package).split('.')) {
                *width = part.len().max(*width);
            }
        }
    }
    Rule::identity(move |package| {
        let name = package.get("name")?.as_str()?;
        let Some(&widths) = widths.get(name) else { return Some(name.into()) };
        // The engine keeps a list sorted by identity, so 9 must come before 10.
        let parts = series(package).split('.').zip(widths.into_iter().chain(iter::repeat(0)));
        let mut parts =
            parts.map(|(part, width)| "0".repeat(width.saturating_sub(part.len())) + part);
        Some(format!("{name} {}", parts.join(".")))
    })
}

pub fn missing(dependent: &str, dependency: &str) -> String {
    format!("{dependent} needs {dependency}, which would not be locked")
}

pub fn ambiguous(dependent: &str, dependency: &str) -> String {
    format!("{dependent} needs {dependency}, of which several versions would be locked")
}

pub fn unsatisfied(dependent: &str, dependency: &str, requirement: &str) -> String {
    format!("{dependent} needs {dependency} {requirement}, but another version would be locked")
}

pub fn only_for_development(dependent: &str, dependency: &str) -> String {
    format!("{dependent} needs {dependency}, which would be installed for development only")
}
