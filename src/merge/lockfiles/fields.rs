//! The fields by which lock files identify and sort their entries.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;

use crate::merge::engine::{Node, Rule, Value, Versions};
use crate::merge::version;

pub fn has_flag(node: &Node, key: &str) -> bool {
    node.get(key).is_some_and(|flag| matches!(flag.value, Value::Bool(true)))
}

pub fn by_key(one: &Node, another: &Node) -> Ordering {
    one.key.cmp(&another.key)
}

/// The keys in `first` in that order, and all others after them.
pub fn by_rank(first: &[&str], one: &Node, another: &Node) -> Ordering {
    let rank = |node: &Node| first.iter().position(|key| *key == node.key).unwrap_or(first.len());
    rank(one).cmp(&rank(another))
}

pub fn by_name_and_version(one: &Node, another: &Node) -> Ordering {
    let by_name = one.text_at("name").cmp(another.text_at("name"));
    by_name.then_with(|| version::compare(one.text_at("version"), another.text_at("version")))
}

/// The names that some version of the file has more than once in `/package`.
pub fn repeated_names(data: Versions) -> FxHashSet<String> {
    let mut repeated = FxHashSet::default();
    for packages in data.into_iter().flatten().map(|lock| lock.children_at("package")) {
        let mut seen = FxHashSet::default();
        seen.reserve(packages.len());
        let names = packages.iter().map(|package| package.text_at("name"));
        repeated.extend(names.filter(|name| !seen.insert(*name)).map(String::from));
    }
    repeated
}

/// Identifies packages by name, so that an upgrade is a change and not a new package. `series`
/// tells apart those whose name is `repeated`.
pub fn package_identity(
    repeated: FxHashSet<String>,
    series: for<'n> fn(&'n Node<'n>) -> &'n str,
) -> Rule<'static> {
    Rule::identity(move |package| {
        let name = package.get("name")?.as_str()?;
        let is_repeated = repeated.contains(name);
        Some(if is_repeated { format!("{name} {}", series(package)) } else { name.into() })
    })
}
