//! Choosing between the sides, so that nothing is left in conflict.

use std::hash::Hash;

use indexmap::IndexMap;
use itertools::Itertools;

use crate::locks::conflict::LockConflict;
use crate::merge::engine::{self, Decision, Node, Rule, Rules, Side, Sides, Versions, decide};
use crate::merge::lockfiles::graph::Package;
use crate::merge::version::{self, Version};

/// The packages to prefer, by *slot*: a place that holds one release, such as a folder for npm.
pub type Chosen<'c, S> = IndexMap<S, Vec<&'c Package<'c>>>;

pub fn packages<'c, S: Hash + Eq>(
    conflict: &LockConflict<'c>,
    slot: impl Fn(&'c Package<'c>) -> S,
) -> Chosen<'c, S> {
    let graphs = conflict.fork.graphs;
    let mut slots: IndexMap<S, Sides<Option<Vec<_>>>> = IndexMap::new();
    for (side, graph) in Sides::NAMES.zip(graphs) {
        for package in &graph.packages {
            slots.entry(slot(package)).or_default()[side].get_or_insert_default().push(package);
        }
    }
    let mut chosen: Chosen<S> = slots
        .into_iter()
        .filter_map(|(slot, mut versions)| {
            let side = winner(versions.as_ref().map(Option::as_deref))?;
            Some((slot, versions[side].take()?))
        })
        .collect();

    // What one side removed comes back if the other has a new use for it.
    for (changes, _) in conflict.fork.both_ways() {
        let is_chosen =
            |it: &Package<'c>, all: &[&Package]| all.iter().any(|a| a.is_release_of(it));
        let users = changes.new_needs.iter();
        let users =
            users.filter(|(it, _)| chosen.get(&slot(it)).is_some_and(|all| is_chosen(it, all)));
        let mut pending = users.map(|(_, need)| *need).collect_vec();
        while let Some(need) = pending.pop() {
            let Some(target) = changes.graph.target(need) else { continue };
            let other = graphs[changes.side.opposite()];
            let will_do = |it: &Package| conflict.allows(need.requirement, it) == Some(true);
            if !chosen.contains_key(&slot(target)) && !other.named(&need.name).any(will_do) {
                chosen.insert(slot(target), vec![target]);
                pending.extend(&target.needs);
            }
        }
    }
    chosen
}

fn winner(versions: Sides<Option<&[&Package]>>) -> Option<Side> {
    let releases = versions.map(|all| Some(all?.iter().map(|it| it.release()).collect_vec()));
    let entries = versions.map(|all| Some(all?.iter().map(|it| it.entry).collect_vec()));
    let greatest =
        |side: Side| Some(versions[side]?.iter().map(|it| Version::lenient(it.version)).max());
    match decide(releases.as_ref().map(Option::as_ref), PartialEq::eq) {
        Decision::Delete => None,
        _ if releases.ours == releases.theirs => Some(entries.choose_or_ours()),
        Decision::Keep(side) | Decision::EditedAndDeleted { editor: side } => Some(side),
        _ => [Side::Theirs, Side::Ours].into_iter().max_by_key(|&side| greatest(side)),
    }
}

/// The engine's merge under `rules`. What is still contested goes to the greater `version`, or to
/// the side that kept it.
pub fn data<'c>(
    data: Versions<'c>,
    rules: Rules,
    version: impl Fn(&Node) -> String + Sync,
) -> Node<'c> {
    let greater = Rule::decide(|contest| {
        let order =
            version::compare(&version(contest.values.ours?), &version(contest.values.theirs?));
        Some(if order.is_lt() { Side::Theirs } else { Side::Ours })
    });
    let rules = rules.at("/**", Rule::KeepEdited).at("/**", greater).exhaustive();
    engine::merge(data, &rules).root.resolve(Side::Ours).unwrap_or_default()
}
