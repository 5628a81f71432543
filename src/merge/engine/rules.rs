//! Rules: what a driver or a user declares about the values at a JSON pointer.

use std::cmp::Ordering;

use super::compare::compare;
use super::pattern::Pattern;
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
    /// A list's items are known only by their places.
    Positional,
    /// The children do not bear on each other. Two new collections merge as if the base's was empty.
    Independent,
    /// The order of the children is part of the data.
    Ordered,
    /// The children stay sorted if both sides are, however few they are.
    Sorted,
    /// Children are independent, and come in order of first appearance in base, ours and theirs.
    FirstAppearance,
    /// How a program sorts the children. If both sides are in that order, so is the result.
    SortedBy(fn(&Node, &Node) -> Ordering),
    /// These keys of a mapping are one value. The rules at each key may settle it for all.
    Together(Vec<String>),
    /// If one side changes one of these keys, what the other adds here or below is contested.
    GovernedBy(Vec<String>),
    /// The value is not merged inside.
    Atomic,
    /// `ours + theirs - base`, also where the sides are equal.
    Counter,
    /// Both raises of a version count, also where the sides are equal.
    Bump,

    // These decide nothing. A result that breaks one has a fault.
    /// A mapping has at most one of these keys.
    OneOf(Vec<String>),
    /// No two mappings at or below the value have the same value in one of these fields.
    Unique(Vec<String>),
    /// In a mapping, a number whose key starts with `min` is not above its `max`.
    Bounds,
    /// The value, or each of its children, names a key of the mapping at this pointer. One that
    /// starts with `/..` starts at the value's parent.
    RefersTo(String),
    /// A value that starts with `#/` is a pointer to a value of the file.
    Reference,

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

    /// Whether the children of two new collections can stand side by side.
    pub(super) fn frees_children(&self) -> bool {
        self.identifies_items() || matches!(self, Self::Independent | Self::FirstAppearance)
    }

    fn describes_children(&self) -> bool {
        self.frees_children()
            || matches!(self, Self::Positional | Self::Ordered | Self::Together(_) | Self::Atomic)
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
    rules: Vec<Placed<'r>>,
}

struct Placed<'r> {
    pattern: Pattern,
    rule: Rule<'r>,
    /// How many sets of rules lie [over](Rules::over) this one's.
    layer: usize,
}

impl<'r> Rules<'r> {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a rule for the values that a [`Pattern`] names.
    pub fn at(mut self, pattern: &str, rule: Rule<'r>) -> Self {
        self.rules.push(Placed { pattern: Pattern::new(pattern), rule, layer: 0 });
        self
    }

    /// For a file whose own rules and checks know all that ties its entries together.
    pub fn exhaustive(self) -> Self {
        self.at("/**", Rule::Independent).at("/**", Rule::Sorted)
    }

    /// These rules, and after them `others`.
    pub fn then(mut self, others: Self) -> Self {
        self.rules.extend(others.rules);
        self
    }

    /// Like [`Self::then`], but `defaults` describe only the collections that these do not.
    pub fn over(self, mut defaults: Self) -> Self {
        let layers = self.rules.last().map_or(0, |last| last.layer + 1);
        defaults.rules.iter_mut().for_each(|placed| placed.layer += layers);
        self.then(defaults)
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (&Pattern, &Rule<'r>)> {
        self.rules.iter().map(|placed| (&placed.pattern, &placed.rule))
    }

    pub(super) fn matching(&self, path: &[impl AsRef<str>]) -> impl Iterator<Item = &Rule<'r>> {
        let mut top = None;
        let matching = self.rules.iter().filter(move |Placed { pattern, rule, layer }| {
            pattern.matches(path)
                && (!rule.describes_children() || *top.get_or_insert(*layer) == *layer)
        });
        matching.map(|placed| &placed.rule)
    }

    /// Whether a rule at or below `path` adds up changes, so that equal sides are not yet the answer.
    pub(super) fn counts_within(&self, path: &[String]) -> bool {
        self.all().any(|(pattern, rule)| {
            matches!(rule, Rule::Counter | Rule::Bump) && pattern.may_match_within(path)
        })
    }
}
