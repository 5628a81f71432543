//! `.gitignore` and its like. The last pattern that matches holds, so order matters only where a
//! pattern is a negation.

use rustc_hash::{FxHashMap, FxHashSet};

use super::engine::{Node, Rule, Rules, Side, Versions};
use super::policy::Policy;

pub struct IgnoreFile;

impl Policy for IgnoreFile {
    fn rules(&self, data: Versions) -> Rules<'_> {
        if is_order_at_stake(data) {
            return Rules::new().at("", Rule::Atomic);
        }
        let pattern = Rule::identity(|line| line.as_str().map(String::from));
        Rules::new().at("", pattern)
    }

    fn overrules_git(&self) -> bool {
        false
    }
}

/// Mercurial's `syntax:` also bears on the lines below it.
fn is_negation(line: &str) -> bool {
    line.trim_start().starts_with('!') || line.starts_with("syntax:")
}

/// Whether the sides add at one place and one addition is a negation, add one line at two places,
/// or move or repeat a line in a file that has negations.
fn is_order_at_stake(data: Versions) -> bool {
    let lines = data.map(|list| list.map_or(&[][..], Node::children));
    let lines = lines.map(|all| all.iter().filter_map(Node::as_str).collect::<Vec<_>>());
    let sets = lines.as_ref().map(|all| all.iter().copied().collect::<FxHashSet<_>>());
    let is_old = |line: &str| sets.as_ref().into_iter().all(|set| set.contains(line));
    let old = lines.as_ref().map(|all| all.iter().filter(|line| is_old(line)).collect::<Vec<_>>());
    // Each addition, with the number of old lines above it.
    let [ours, theirs] = [Side::Ours, Side::Theirs].map(|side| {
        let mut place = 0;
        let placed = lines[side].iter().map(|&line| {
            place += usize::from(is_old(line));
            (line, place)
        });
        placed.filter(|(line, _)| !sets.base.contains(line)).collect::<FxHashMap<_, _>>()
    });
    let clashes = |one: &FxHashMap<&str, usize>, other: &FxHashMap<&str, usize>| {
        let taken: FxHashSet<_> = other.values().collect();
        one.iter().any(|(line, place)| {
            (is_negation(line) && taken.contains(place))
                || other.get(line).is_some_and(|at| at != place)
        })
    };
    let has_negations = lines.as_ref().into_iter().flatten().any(|line| is_negation(line));
    (has_negations && (old.ours != old.base || old.theirs != old.base))
        || clashes(&ours, &theirs)
        || clashes(&theirs, &ours)
}
