//! Which values of a row came from a template, and what settles two verifications.

use rustc_hash::FxHashMap;

use crate::merge::drivers::record::{Judge, Rank, Stamp, text_of};
use crate::merge::engine::{Contest, Node, Side};

pub const TODO: &str = "TODO: replace with a real acceptance criterion";

pub fn in_any_row(field: &str, text: &str, _: &Node) -> Rank {
    match (field, text) {
        (_, TODO) | ("pass_fail" | "result", "pending") => Rank::Placeholder,
        ("provenance_origin", "legacy_unrecorded") => Rank::Placeholder,
        _ => Rank::Authored,
    }
}

pub fn in_criterion(field: &str, text: &str, row: &Node) -> Rank {
    let is_scaffold = match (field, text) {
        ("description", _) => {
            let id = row.get("criterion_id").and_then(Node::scalar_text).unwrap_or_default();
            text == format!("Verify {id} is satisfied")
        }
        ("proof_type", "automated_test") => {
            row.get("pass_fail").is_none_or(|outcome| outcome.as_str() == Some("pending"))
                && ["notes", "description"].iter().any(|key| text_of(row, key) == TODO)
        }
        _ => false,
    };
    if is_scaffold { Rank::Scaffold } else { in_any_row(field, text, row) }
}

/// When both sides made the same check and wrote nothing that disagrees, the later stamp wins.
pub fn later_verification(outcome: &str, judge: Judge, contest: &Contest) -> Option<Side> {
    let instant = |side| Some(Stamp::parse(contest.values[side]?.as_str()?)?.instant());
    let later =
        if instant(Side::Theirs)? > instant(Side::Ours)? { Side::Theirs } else { Side::Ours };

    let (ours, theirs) = (contest.parents.ours?, contest.parents.theirs?);
    let their_fields = FxHashMap::from_iter(theirs.children().iter().map(|it| (&it.key, it)));
    let disagrees = |ours_field: &Node| {
        let theirs_field = their_fields.get(&ours_field.key).copied();
        ours_field.key != "verified_at"
            && theirs_field != Some(ours_field)
            && Rank::of(Some(ours_field), ours, judge) == Rank::Authored
            && Rank::of(theirs_field, theirs, judge) == Rank::Authored
    };
    let same_outcome = ours.get(outcome) == theirs.get(outcome);
    (same_outcome && !ours.children().iter().any(disagrees)).then_some(later)
}
