//! The two kinds of row, and the verdict over them.

use super::ranks::{self, TODO};
use crate::merge::drivers::record::{Judge, arrange, fill, is_record_of, take, text_of};
use crate::merge::engine::{Merged, Node, Side, Value};
use crate::merge::markers::marker;

const PENDING: &str = "pending";
const DEFERRED: &str = "deferred_to_consolidation";

pub struct Kind {
    pub list: &'static str,
    /// The field that says how the check came out.
    pub outcome: &'static str,
    pub judge: Judge,
    /// In the order in which they are written. The first is the id.
    fields: &'static [(&'static str, Field)],
}

enum Field {
    Required,
    NullByDefault,
    PendingByDefault,
    LeftOutIfNull,
    LeftOutIf(&'static str),
}

pub const CRITERIA: &Kind = &Kind {
    list: "criteria",
    outcome: "pass_fail",
    judge: ranks::in_criterion,
    fields: &[
        ("criterion_id", Field::Required),
        ("description", Field::Required),
        ("proof_type", Field::Required),
        ("evidence", Field::NullByDefault),
        ("pass_fail", Field::PendingByDefault),
        ("verified_by", Field::NullByDefault),
        ("verified_at", Field::NullByDefault),
        ("notes", Field::NullByDefault),
    ],
};

pub const INVARIANTS: &Kind = &Kind {
    list: "negative_invariants",
    outcome: "result",
    judge: ranks::in_any_row,
    fields: &[
        ("invariant_id", Field::Required),
        ("description", Field::Required),
        ("verification_method", Field::Required),
        ("verification_command", Field::NullByDefault),
        ("result", Field::PendingByDefault),
        ("evidence", Field::NullByDefault),
        ("scope", Field::LeftOutIfNull),
        ("verified_ref", Field::LeftOutIfNull),
        ("verified_surface_kind", Field::LeftOutIfNull),
        ("deferred_reason", Field::LeftOutIfNull),
        ("deferred_to_phase", Field::LeftOutIfNull),
        ("provenance_origin", Field::LeftOutIf("legacy_unrecorded")),
    ],
};

pub const KINDS: [&Kind; 2] = [CRITERIA, INVARIANTS];

impl Kind {
    /// A row without an id is known by its contents, so that the merge can still drop it.
    pub fn id_of(&self, row: &Node) -> String {
        let id = row.get(self.fields[0].0).and_then(Node::scalar_text);
        id.map_or_else(|| row.to_string(), String::from)
    }

    /// The row as it is written.
    pub fn complete<'t>(&self, mut row: Node<'t>) -> Node<'t> {
        for (key, field) in self.fields {
            match field {
                Field::NullByDefault => fill(&mut row, key, Value::Null),
                Field::PendingByDefault => fill(&mut row, key, Node::string(PENDING)),
                Field::LeftOutIfNull if row.get(key).is_some_and(Node::is_null) => {
                    take(&mut row, key);
                }
                Field::LeftOutIf(default) if text_of(&row, key) == *default => {
                    take(&mut row, key);
                }
                _ => {}
            }
        }
        arrange(&mut row, self.fields.iter().map(|(key, _)| *key));
        row
    }
}

/// Why a merged row cannot be written.
pub fn fault(entry: &Merged) -> Option<String> {
    let row = entry.resolve(Side::Ours)?;
    let kind = KINDS.into_iter().find(|kind| is_record_of(&row, kind.list))?;
    // Shorter runs are prompts and quotations, as in `>>> import os`.
    let is_marker = |line: &str| matches!(marker(line.as_bytes()), Some((b'<' | b'>', 7.., _)));
    kind.fields.iter().find_map(|(key, field)| {
        if matches!(field, Field::Required) && row.get(key).is_none() {
            return Some(format!("the row lacks `{key}`; add it"));
        }
        let holds_marker = text_of(&row, key).split(['\n', '\r']).any(is_marker);
        holds_marker
            .then(|| format!("`{key}` holds the markers of an earlier conflict; remove them"))
    })
}

pub fn verdict(criteria: &[Node], invariants: &[Node]) -> &'static str {
    let passes = || criteria.iter().map(|row| text_of(row, CRITERIA.outcome));
    let results = || invariants.iter().map(|row| text_of(row, INVARIANTS.outcome));
    // A template row left beside real criteria holds nothing up.
    let is_template = |row: &Node| text_of(row, "description") == TODO;
    let only_templates = criteria.iter().all(is_template);
    let mut counted = criteria.iter().filter(|row| only_templates || !is_template(row));

    if criteria.is_empty() && invariants.is_empty() {
        PENDING
    } else if passes().any(|it| !matches!(it, "pass" | PENDING))
        || results().any(|it| !matches!(it, "confirmed_absent" | PENDING | DEFERRED))
    {
        "fail"
    } else if counted.any(|row| text_of(row, CRITERIA.outcome) == PENDING)
        || results().any(|it| it == PENDING)
    {
        PENDING
    } else if results().any(|it| it == DEFERRED) {
        "pass_pending_consolidation"
    } else {
        "pass"
    }
}
