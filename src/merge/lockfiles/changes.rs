//! What one side did to the packages, and the other side did not.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Graph, Need, NeedKind, Package, Setting};
use crate::merge::engine::{Node, Side, Sides};

pub struct Changes<'g> {
    pub side: Side,
    pub graph: &'g Graph<'g>,
    /// The names of the packages that were added, removed or changed in any way.
    pub names: FxHashSet<&'g str>,
    /// The downloads whose release the base lacks.
    pub added: Vec<&'g Package<'g>>,
    /// The base's downloads whose release is gone.
    pub removed: Vec<&'g Package<'g>>,
    /// Each with the package that has it. All needs of an added release are new.
    pub new_needs: Vec<(&'g Package<'g>, &'g Need<'g>)>,
    pub dropped_needs: Vec<(&'g Package<'g>, &'g Need<'g>)>,
    pub settings: Vec<&'g Setting<'g>>,
}

/// Three versions of a lock file, and what each side changed.
pub struct Fork<'g> {
    pub graphs: Sides<&'g Graph<'g>>,
    pub ours: Changes<'g>,
    pub theirs: Changes<'g>,
}

impl<'g> Fork<'g> {
    pub fn new(graphs: Sides<&'g Graph<'g>>) -> Self {
        let [ours, theirs] = [Side::Ours, Side::Theirs].map(|side| Changes::new(graphs, side));
        Self { graphs, ours, theirs }
    }

    /// Each side's changes, with those of the other.
    pub fn both_ways(&self) -> [(&Changes<'g>, &Changes<'g>); 2] {
        [(&self.ours, &self.theirs), (&self.theirs, &self.ours)]
    }
}

impl<'g> Changes<'g> {
    fn new(graphs: Sides<&'g Graph<'g>>, side: Side) -> Self {
        let (base, graph, other) = (graphs.base, graphs[side], graphs[side.opposite()]);
        let mut old: FxHashMap<_, _> = base.packages.iter().map(|it| (it.key(), it)).collect();
        let mut pairs = Vec::new();
        for package in &graph.packages {
            let before = old.remove(&package.key());
            if before.is_none_or(|before| before.entry != package.entry) {
                pairs.push((before, Some(package)));
            }
        }
        let gone = base.packages.iter().filter(|package| old.contains_key(&package.key()));
        pairs.extend(gone.map(|package| (Some(package), None)));

        let name = |(before, after): &(Option<&'g Package>, Option<&'g Package>)| -> &'g str {
            after.or(*before).map_or("", |package| &package.name)
        };
        let entries = |graph: &'g Graph, name| graph.named(name).map(|it| (it.key(), it.entry));
        let mut names: FxHashSet<_> = pairs.iter().map(name).collect();
        names.retain(|name| !entries(graph, *name).eq(entries(other, *name)));
        pairs.retain(|pair| names.contains(name(pair)));

        let (befores, afters) = (pairs.iter().map(|it| it.0), pairs.iter().map(|it| it.1));
        Self {
            side,
            graph,
            added: afters.flatten().filter(|it| it.is_download() && !base.has(it)).collect(),
            removed: befores.flatten().filter(|it| it.is_download() && !graph.has(it)).collect(),
            new_needs: pairs.iter().flat_map(|&(old, new)| needs_beyond(new, old)).collect(),
            dropped_needs: pairs.iter().flat_map(|&(old, new)| needs_beyond(old, new)).collect(),
            settings: changed_settings(base, graph, other),
            names,
        }
    }

    /// The names of which a release was added or removed.
    pub fn changed_releases(&self) -> FxHashSet<&'g str> {
        self.added.iter().chain(&self.removed).map(|package| &*package.name).collect()
    }

    /// The base's releases that gave way to another of their name.
    pub fn replaced(&self) -> impl Iterator<Item = &'g Package<'g>> {
        self.removed.iter().copied().filter(|old| !self.graph.indices(&old.name).is_empty())
    }

    /// The names that this side had to find a version for.
    pub fn resolved_names(&self) -> impl Iterator<Item = &'g str> {
        let needed = self.new_needs.iter().map(|(_, need)| &*need.name);
        self.added.iter().map(|package| &*package.name).chain(needed)
    }
}

fn needs_beyond<'g>(
    package: Option<&'g Package<'g>>,
    other: Option<&'g Package<'g>>,
) -> Vec<(&'g Package<'g>, &'g Need<'g>)> {
    fn key<'g>(need: &'g Need) -> (&'g str, NeedKind, &'g str, Option<&'g Node<'g>>) {
        (&need.name, need.kind, need.requirement, need.entry)
    }
    let Some(package) = package else { return Vec::new() };
    let known: FxHashSet<_> = other.iter().flat_map(|other| &other.needs).map(key).collect();
    let beyond = package.needs.iter().filter(|need| !known.contains(&key(need)));
    beyond.map(|need| (package, need)).collect()
}

fn changed_settings<'g>(
    base: &'g Graph<'g>,
    side: &'g Graph<'g>,
    other: &'g Graph<'g>,
) -> Vec<&'g Setting<'g>> {
    let sets = [base, side, other].map(|graph| FxHashSet::from_iter(&graph.settings));
    let is_changed = |setting: &&Setting| {
        let [before, after, elsewhere] = sets.each_ref().map(|set| set.contains(setting));
        before != after && after != elsewhere
    };
    side.settings.iter().chain(&base.settings).filter(is_changed).collect_vec()
}
