//! The upgrades and downgrades that a side made.

use std::cmp::Ordering;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::merge::lockfiles::cargo::references::series;
use crate::merge::lockfiles::graph::{Graph, Package};
use crate::merge::version;

pub struct VersionChange<'g> {
    /// The project of the repository whose own dependency it is, if the file says so.
    pub user: Option<&'g Package<'g>>,
    pub from: &'g Package<'g>,
    pub to: &'g Package<'g>,
}

impl VersionChange<'_> {
    /// `Greater` for an upgrade, and `Equal` for another commit of the same version.
    pub fn direction(&self) -> Ordering {
        version::compare(self.to.version, self.from.version)
    }
}

pub fn version_changes<'g>(base: &'g Graph<'g>, side: &'g Graph<'g>) -> Vec<VersionChange<'g>> {
    let mut changes = Vec::new();
    for to in side.packages.iter().filter(|it| it.is_download() && !base.has(it)) {
        let gone = base.named(&to.name).filter(|it| it.is_download() && !side.has(it));
        let of_series = gone.clone().find(|it| series(it.version) == series(to.version));
        let is_only_new = || side.named(&to.name).all(|it| base.has(it) || it.is_release_of(to));
        let only =
            || gone.unique_by(|it| it.release()).exactly_one().ok().filter(|_| is_only_new());
        changes.extend(of_series.or_else(only).map(|from| VersionChange { user: None, from, to }));
    }
    // A project's upgrade may leave the old version in place for others.
    let before: FxHashMap<_, _> =
        direct_needs(base).map(|(user, it)| ((&user.id, &it.name), it)).collect();
    for (user, to) in direct_needs(side) {
        let from = before.get(&(&user.id, &to.name)).filter(|from| !from.is_release_of(to));
        changes.extend(from.map(|from| VersionChange { user: Some(user), from, to }));
    }
    changes
}

/// Each project with the downloads that it needs, unless it needs several of one name.
pub fn direct_needs<'g>(
    graph: &'g Graph<'g>,
) -> impl Iterator<Item = (&'g Package<'g>, &'g Package<'g>)> {
    graph.packages.iter().filter(|it| !it.is_download()).flat_map(|user| {
        let targets = user.needs.iter().filter_map(|need| graph.target(need));
        let targets =
            targets.filter(|it| it.is_download()).unique_by(|it| (&it.name, it.release()));
        let counts = targets.clone().counts_by(|it| &it.name);
        targets.filter(move |it| counts[&it.name] == 1).map(move |target| (user, target))
    })
}

/// The packages that the sides moved in ways of which neither is the later one.
pub fn opposed(ours: &[VersionChange], theirs: &[VersionChange]) -> Vec<String> {
    let theirs = theirs.iter().into_group_map_by(|it| (&*it.from.name, it.from.release()));
    let pairs = ours.iter().flat_map(|ours| {
        let same_start = theirs.get(&(&*ours.from.name, ours.from.release()));
        same_start.into_iter().flatten().map(move |theirs| (ours, theirs))
    });
    let reasons = pairs.filter_map(|(ours, theirs)| {
        let (from, a, b) = (ours.from, ours.to.version, theirs.to.version);
        match (ours.direction(), theirs.direction()) {
            (Ordering::Greater, Ordering::Less) => {
                Some(format!("ours upgrades {from} to {a}, and theirs downgrades it to {b}"))
            }
            (Ordering::Less, Ordering::Greater) => {
                Some(format!("ours downgrades {from} to {a}, and theirs upgrades it to {b}"))
            }
            _ if version::compare(a, b).is_eq() && !ours.to.is_release_of(theirs.to) => {
                Some(format!("the sides take {} {a} from different commits or places", from.name))
            }
            _ => None,
        }
    });
    reasons.unique().collect()
}
