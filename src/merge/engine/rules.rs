//! Rules: what a driver or a user declares about the values at a JSON pointer.

use std::cmp::Ordering;

use super::compare::compare;
use super::sides::Side;
use super::tree::{Node, Versions};

type Identify<'r> = dyn Fn(&Node) -> Option<String> + Sync + 'r;
type Decide<'r> = dyn Fn(&Contest) -> Option<Side> + Sync + 'r;

pub enum Rule<'r> {
    /// A list's items are identified by these fields; an item with none of them, by its value.
    Key(Vec<String>),
    /// Like `Key`, with the identity computed.
    Identity(Box<Identify<'r>>),
    /// A list's items are identified by their values, and their order means nothing.
    Set,
    /// Children come in order of first appearance in base, ours and theirs.
    FirstAppearance,
    /// How a program sorts the children. If both sides are in that order, so is the result.
    SortedBy(fn(&Node, &Node) -> Ordering),
    /// These keys of a mapping are one value. The rules at each key may settle it for all.
    Together(Vec<String>),
    /// The value is not merged inside.
    Atomic,
    /// `ours + theirs - base`, also where the sides are equal.
    Counter,

    // The rest settle a contested value. They are tried in the order of their declaration.
    Max,
    Min,
    Owner(Side),
    /// These values give way to any other.
    Placeholders(Vec<Node<'r>>),
    /// An edit wins against a deletion.
    KeepEdited,
    Decide(Box<Decide<'r>>),
}

/// A value that the two sides changed differently. A side that lacks it deleted it.
pub struct Contest<'c> {
    /// The keys, and the identities of list items, from the root down to the value.
    pub path: &'c [String],
    pub values: Versions<'c>,
    /// The collections that hold the values.
    pub parents: Versions<'c>,
}

impl<'r> Rule<'r> {
    pub fn key(fields: &[&str]) -> Self {
        Self::Key(fields.iter().map(|&field| field.into()).collect())
    }

    pub fn together(keys: &[&str]) -> Self {
        Self::Together(keys.iter().map(|&key| key.into()).collect())
    }

    pub fn identity(identify: impl Fn(&Node) -> Option<String> + Sync + 'r) -> Self {
        Self::Identity(Box::new(identify))
    }

    /// Code that names the winner, or passes with `None`.
    pub fn decide(decide: impl Fn(&Contest) -> Option<Side> + Sync + 'r) -> Self {
        Self::Decide(Box::new(decide))
    }

    pub(super) fn identifies_items(&self) -> bool {
        matches!(self, Self::Key(_) | Self::Identity(_) | Self::Set)
    }

    pub(super) fn winner(&self, contest: &Contest) -> Option<Side> {
        let Versions { ours, theirs, .. } = contest.values;
        let greater = |order| match order {
            Ordering::Greater => Some(Side::Ours),
            Ordering::Less => Some(Side::Theirs),
            Ordering::Equal => None,
        };
        match self {
            Self::Max => greater(compare(ours?, theirs?)?),
            Self::Min => greater(compare(theirs?, ours?)?),
            Self::Owner(side) => Some(*side),
            Self::Placeholders(values) => {
                greater(values.contains(theirs?).cmp(&values.contains(ours?)))
            }
            Self::KeepEdited => greater(ours.is_some().cmp(&theirs.is_some())),
            Self::Decide(decide) => decide(contest),
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct Rules<'r> {
    rules: Vec<(Vec<String>, Rule<'r>)>,
}

impl<'r> Rules<'r> {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a rule at a JSON pointer, in which `*` is any one key or item. A final `**` is the
    /// value itself and all below it. The root is `""`.
    pub fn at(mut self, pointer: &str, rule: Rule<'r>) -> Self {
        let steps = pointer.split('/').skip(1);
        let steps = steps.map(|step| step.replace("~1", "/").replace("~0", "~"));
        self.rules.push((steps.collect(), rule));
        self
    }

    /// These rules, and after them `others`.
    pub fn then(mut self, others: Self) -> Self {
        self.rules.extend(others.rules);
        self
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    pub(super) fn matching(&self, path: &[impl AsRef<str>]) -> impl Iterator<Item = &Rule<'r>> {
        let matches = |pattern: &[String]| {
            let deep_enough = match pattern.last() {
                Some(last) if last == "**" => path.len() + 1 >= pattern.len(),
                _ => path.len() == pattern.len(),
            };
            deep_enough && agree(pattern, path)
        };
        self.rules.iter().filter(move |(pattern, _)| matches(pattern)).map(|(_, rule)| rule)
    }

    /// Whether a counter lies at or below `path`, so that equal sides are not yet the answer.
    pub(super) fn counts_within(&self, path: &[String]) -> bool {
        self.rules.iter().any(|(pattern, rule)| {
            let reaches = pattern.len() >= path.len() || pattern.last().is_some_and(|s| s == "**");
            matches!(rule, Rule::Counter) && reaches && agree(pattern, path)
        })
    }
}

fn agree(pattern: &[String], path: &[impl AsRef<str>]) -> bool {
    pattern.iter().zip(path).all(|(wanted, step)| [step.as_ref(), "*", "**"].contains(&&**wanted))
}
