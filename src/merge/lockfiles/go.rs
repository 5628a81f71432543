//! `go.mod` and `go.sum`. Neither records what a module needs, so little can be shown right.

use rustc_hash::FxHashSet;

use super::changes::Changes;
use super::graph::{Graph, Package, Setting};
use super::lockfile::{Lockfile, Proposal};
use crate::merge::engine::{Node, Rule, Rules, Versions};
use crate::merge::formats::lines::go::sum_order;

pub struct GoMod;
pub struct GoSum;

impl Lockfile for GoMod {
    fn rules(&self, _: Versions) -> Rules<'static> {
        Rules::new()
    }

    fn graph<'n>(&self, data: &'n Node<'n>) -> Graph<'n> {
        let packages = data
            .children_at("require")
            .iter()
            .map(|entry| Package::new(&*entry.key, entry.scalar_text().unwrap_or_default(), entry));
        let settings = Setting::among(data, &["replace", "exclude"]);
        Graph::new(packages.collect(), settings.collect())
    }

    fn allows(&self, _: &str, _: &str) -> Option<bool> {
        None
    }

    fn doubts(&self, one: &Changes, other: &Changes, _: &Proposal) -> Vec<String> {
        doubts(one, other)
    }
}

impl Lockfile for GoSum {
    fn rules(&self, _: Versions) -> Rules<'static> {
        Rules::new().at("", Rule::SortedBy(sum_order))
    }

    fn graph<'n>(&self, data: &'n Node<'n>) -> Graph<'n> {
        let packages = data.children().iter().map(|entry| {
            let (module, version) = entry.key.split_once(' ').unwrap_or((&entry.key, ""));
            let package = Package::new(module, version.trim_suffix("/go.mod"), entry);
            Package { id: (*entry.key).into(), ..package }
        });
        Graph::new(packages.collect(), Vec::new())
    }

    fn allows(&self, _: &str, _: &str) -> Option<bool> {
        None
    }

    fn doubts(&self, one: &Changes, other: &Changes, _: &Proposal) -> Vec<String> {
        doubts(one, other)
    }
}

/// Two additions stand, and so do two upgrades, if they are of different modules. But an added
/// module may need what the other side removed, or an older version than the other side kept.
fn doubts(one: &Changes, other: &Changes) -> Vec<String> {
    let (side, other_side) = (one.side, other.side);
    let replaced: FxHashSet<_> = other.replaced().map(|old| &*old.name).collect();
    let is_gone = |old: &&&Package| one.graph.indices(&old.name).is_empty();
    let mut doubts = Vec::new();
    if let Some(old) = one.removed.iter().find(is_gone)
        && let Some(changed) = other.added.iter().chain(&other.removed).next()
    {
        let name = &changed.name;
        doubts.push(format!(
            "{side} removed {old}, and {other_side} changed {name}, which may need it"
        ));
    }
    if let Some(old) = one.replaced().next()
        && let Some(new) = other.added.iter().find(|new| !replaced.contains(&*new.name))
    {
        doubts.push(format!("{side} replaced {old}, which the {new} of {other_side} may need"));
    }
    let added: FxHashSet<_> = one.added.iter().map(|new| &*new.name).collect();
    let rivals = other.added.iter().filter(|new| added.contains(&*new.name) && !one.graph.has(new));
    doubts.extend(rivals.map(|new| format!("the sides lock different versions of {}", new.name)));
    doubts
}
