//! Ignore files and requirements: lists whose entries are independent, but for where they stand.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::engine::{Node, Rule, Rules, Side, Sides, Versions};
use super::policy::{MergedBy, Policy};

/// `.gitignore` and its like. The last pattern that matches holds, so order matters only where a
/// pattern is a negation.
pub struct IgnoreFile;

impl Policy for IgnoreFile {
    fn rules(&self, data: Versions) -> Rules<'_> {
        match Edits::new(data).order_at_stake() {
            Some(_) => Rules::new(),
            None => Rules::new().at("", Rule::identity(|line| line.as_str().map(String::from))),
        }
    }

    fn overrules_git(&self) -> bool {
        false
    }

    fn objections(&self, data: Versions, _: &Node, merged_by: MergedBy) -> Vec<String> {
        let edits = (merged_by == MergedBy::Structure).then(|| Edits::new(data));
        Vec::from_iter(edits.and_then(|it| it.order_at_stake().or_else(|| it.replaced_twice())))
    }
}

pub struct RequirementsFile;

impl Policy for RequirementsFile {
    fn rules(&self, _: Versions) -> Rules<'_> {
        Rules::new()
    }

    fn objections(&self, data: Versions, _: &Node, merged_by: MergedBy) -> Vec<String> {
        let edits = (merged_by == MergedBy::Structure).then(|| Edits::new(data));
        Vec::from_iter(edits.and_then(|edits| edits.replaced_twice()))
    }
}

/// An entry's place is the number of entries above it that all three versions have.
///
/// ```text
/// base a b c, ours a X c, theirs a c Y   =>   changed: base {b: 1}, ours {X: 1}, theirs {Y: 2}
/// ```
struct Edits<'n> {
    /// The entries that all have, in each version's order.
    kept: Sides<Vec<&'n str>>,
    /// What each side added, and for the base what both deleted.
    changed: Sides<FxHashMap<&'n str, usize>>,
    has_negations: bool,
}

impl<'n> Edits<'n> {
    fn new(data: Versions<'n>) -> Self {
        let name =
            |entry: &'n Node| if entry.key.is_empty() { entry.as_str() } else { Some(&*entry.key) };
        let lists = data
            .map(|list| list.into_iter().flat_map(Node::children).filter_map(name).collect_vec());
        let sets = lists.as_ref().map(|list| FxHashSet::from_iter(list.iter().copied()));
        let holders = |entry: &str| sets.as_ref().map(|set| set.contains(entry));
        let (mut kept, mut changed) = <(Sides<Vec<_>>, Sides<FxHashMap<_, _>>)>::default();
        for (side, list) in Sides::NAMES.zip(lists.as_ref()) {
            for &entry in list {
                match holders(entry) {
                    Sides { base: true, ours: true, theirs: true } => kept[side].push(entry),
                    Sides { base: false, .. } | Sides { ours: false, theirs: false, .. } => {
                        changed[side].insert(entry, kept[side].len());
                    }
                    _ => {}
                }
            }
        }
        let has_negations = lists.into_iter().flatten().any(is_negation);
        Self { kept, changed, has_negations }
    }

    /// The places at which a side added what the other did not.
    fn own_places(&self, side: Side) -> FxHashSet<usize> {
        let own = self.changed[side]
            .iter()
            .filter(|it| !self.changed[side.opposite()].contains_key(it.0));
        own.map(|(_, &place)| place).collect()
    }

    fn replaced_twice(&self) -> Option<String> {
        let contested = &self.own_places(Side::Ours) & &self.own_places(Side::Theirs);
        let (entry, _) = self.changed.base.iter().filter(|it| contested.contains(it.1)).min()?;
        Some(format!("the sides replaced {entry:?} differently"))
    }

    fn order_at_stake(&self) -> Option<String> {
        [Side::Ours, Side::Theirs].into_iter().find_map(|side| {
            if self.has_negations && self.kept[side] != self.kept.base {
                return Some(format!(
                    "{side} moved or repeated a pattern, and the file has negations"
                ));
            }
            let (other, others) = (side.opposite(), &self.changed[side.opposite()]);
            // Even two equal additions may be in two orders.
            let taken: FxHashSet<_> = others.values().collect();
            self.changed[side].iter().sorted().find_map(|(line, place)| {
                if is_negation(line) && taken.contains(place) {
                    return Some(format!(
                        "{side} added {line:?} where {other} added lines too; choose their order"
                    ));
                }
                let is_elsewhere = others.get(line).is_some_and(|at| at != place);
                is_elsewhere.then(|| format!("the sides added {line:?} at different places"))
            })
        })
    }
}

/// Mercurial's `syntax:` also bears on the lines below it.
fn is_negation(line: &str) -> bool {
    line.trim_start().starts_with('!') || line.starts_with("syntax:")
}
