//! Merging records by field: a contested field goes to the side whose value says more.

use std::cmp::Ordering;

use crate::merge::engine::{Contest, Node, Rule, Rules, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Absent,
    Null,
    Placeholder,
    /// Filled in by a tool.
    Scaffold,
    Authored,
}

/// Ranks a string that is not empty, given its field and its own side's record.
pub type Judge = fn(field: &str, text: &str, record: &Node) -> Rank;

pub const NO_TEMPLATES: Judge = |_, _, _| Rank::Authored;

impl Rank {
    pub fn of(value: Option<&Node>, record: &Node, judge: Judge) -> Self {
        let Some(value) = value else { return Self::Absent };
        match value.as_str() {
            Some("") => Self::Placeholder,
            Some(text) => judge(&value.key, text, record),
            None if value.is_null() => Self::Null,
            None => Self::Authored,
        }
    }
}

/// The higher rank wins. Ours wins a tie, but never one between two values that people wrote.
pub fn higher_rank(contest: &Contest, judge: Judge) -> Option<Side> {
    let rank = |side| Some(Rank::of(contest.values[side], contest.parents[side]?, judge));
    let ours = rank(Side::Ours)?;
    match ours.cmp(&rank(Side::Theirs)?) {
        Ordering::Less => Some(Side::Theirs),
        Ordering::Equal if ours == Rank::Authored => None,
        _ => Some(Side::Ours),
    }
}

pub fn by_rank(judge: Judge) -> Rule<'static> {
    Rule::decide(move |contest| higher_rank(contest, judge))
}

/// Top-level keys and the fields of records are single values, and an edited record outlives its
/// deletion. What settles a contested field is for the driver to add.
pub fn record_rules() -> Rules<'static> {
    Rules::new()
        .at("/**", Rule::FirstAppearance)
        .at("/*", Rule::Atomic)
        .at("/*", by_rank(NO_TEMPLATES))
        .at("/*/*", Rule::KeepEdited)
        .at("/*/*/*", Rule::Atomic)
}
