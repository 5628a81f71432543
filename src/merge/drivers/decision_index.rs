//! The decisions of a mission: each a question and, once it is closed, its outcome.

use anyhow::{Result, ensure};

use super::record::{
    JsonWriter, MergedEntries, NO_TEMPLATES, ONE, Stamp, add_records, fill, higher_rank,
    is_record_of, read, record_rules, records_of, set, take, text_of,
};
use crate::merge::engine::{Contest, Merged, Node, Rule, Rules, Side, Sides, Value};
use crate::merge::{context::Context, outcome::Outcome, pipeline, stop::Stop};

const ENTRIES: &str = "entries";
const OUTCOME: &[&str] = &[
    "status",
    "final_answer",
    "rationale",
    "other_answer",
    "summary_json",
    "resolved_at",
    "resolved_by",
];
const NULL_BY_DEFAULT: [&str; 8] = [
    "step_id",
    "slot_key",
    "final_answer",
    "rationale",
    "summary_json",
    "resolved_at",
    "resolved_by",
    "opened_by",
];

pub fn merge(files: Sides<&[u8]>, _: &Context) -> Result<Outcome, Stop> {
    let texts = pipeline::decode(files)?;
    let entries = read::each(read::documents(texts)?, into_entries)?;
    let mut merge = MergedEntries::new(&entries, &rules());
    merge.object(fault);
    if merge.resolve(Side::Ours).get("mission_id").is_none() {
        merge.refuse("the index lacks `mission_id`; add it");
    }
    merge.write(|mut merged| {
        let by_id = records_of(&mut merged, ENTRIES);
        let mut by_time: Vec<&Node> = by_id.iter().collect();
        by_time.sort_by_cached_key(|it| stamp(it, "created_at").map(|stamp| stamp.instant()));
        set(&mut merged, ENTRIES, Node::list(by_time.into_iter().cloned()));
        fill(&mut merged, "version", ONE);
        JsonWriter::INDENTED.write([&merged])
    })
}

fn rules() -> Rules<'static> {
    let winner = |contest: &Contest| match contest.path.last() {
        Some(field) if OUTCOME.contains(&field.as_str()) => further_along(contest),
        _ => higher_rank(contest, NO_TEMPLATES),
    };
    record_rules()
        .at("/entries/*", Rule::together(OUTCOME))
        .at("/entries/*/*", Rule::decide(winner))
}

fn further_along(contest: &Contest) -> Option<Side> {
    let status = contest.parents.map(|entry| entry.map_or("", |entry| text_of(entry, "status")));
    [Side::Ours, Side::Theirs].into_iter().find(|&side| {
        let pair = (status[side], status[side.opposite()]);
        pair.0 != pair.1 && matches!(pair, (_, "open") | ("resolved", "deferred"))
    })
}

fn into_entries(mut document: Node) -> Result<Node> {
    let list = take(&mut document, ENTRIES).unwrap_or_else(|| Node::list([]));
    ensure!(list.is_list(), "`{ENTRIES}` is not a list");
    let decisions = list.children().iter().zip(1..).map(|(decision, number)| {
        let id = text_of(decision, "decision_id");
        ensure!(!id.is_empty(), "entry {number} is not an object with a `decision_id`");
        Ok(normalised(decision.clone()).with_key(id.to_owned()))
    });
    add_records(&mut document, ENTRIES, decisions.collect::<Result<_>>()?)?;
    Ok(document)
}

/// Saving a decision with its defaults spelled out is no edit.
fn normalised(mut decision: Node) -> Node {
    NULL_BY_DEFAULT.into_iter().for_each(|key| fill(&mut decision, key, Value::Null));
    fill(&mut decision, "options", Node::list([]));
    fill(&mut decision, "other_answer", Value::Bool(false));
    for key in ["created_at", "resolved_at"] {
        if let Some(spelled) = stamp(&decision, key).map(|stamp| stamp.to_string()) {
            set(&mut decision, key, Node::string(spelled));
        }
    }
    decision
}

fn stamp<'n>(decision: &'n Node, key: &str) -> Option<Stamp<'n>> {
    Stamp::parse(text_of(decision, key))
}

/// Why a merged entry would make the index invalid.
fn fault(entry: &Merged) -> Option<String> {
    let entry = entry.resolve(Side::Ours)?;
    match &*entry.key {
        "version" => (entry != ONE.into()).then(|| format!("it is {entry}, and only 1 is known")),
        "mission_id" => entry.as_str().is_none().then(|| format!("{entry} is not a string")),
        _ if is_record_of(&entry, ENTRIES) => decision_fault(&entry),
        _ => None,
    }
}

fn decision_fault(decision: &Node) -> Option<String> {
    let text = |key| text_of(decision, key);
    let is_string = |key| decision.get(key).and_then(Node::as_str).is_some();
    let is_null = |key| decision.get(key).is_some_and(Node::is_null);
    let is_stamp = |key| stamp(decision, key).is_some();
    let has_place = !text("step_id").is_empty() || !text("slot_key").is_empty();
    let has_flow = matches!(text("origin_flow"), "charter" | "specify" | "plan");
    let has_status = matches!(text("status"), "open" | "resolved" | "deferred" | "canceled");
    let demands = [
        ("input_key", !text("input_key").is_empty(), "some text"),
        ("question", !text("question").is_empty(), "some text"),
        ("mission_id", is_string("mission_id"), "a string"),
        ("mission_slug", is_string("mission_slug"), "a string"),
        ("origin_flow", has_flow, "charter, specify or plan"),
        ("status", has_status, "open, resolved, deferred or canceled"),
        ("step_id", has_place, "some text, unless `slot_key` is"),
        ("created_at", is_stamp("created_at"), "a time stamp"),
        ("resolved_at", is_stamp("resolved_at") || is_null("resolved_at"), "a time stamp or null"),
    ];
    let (key, _, wanted) = demands.into_iter().find(|&(_, is_met, _)| !is_met)?;
    let found = decision.get(key).map_or("absent".into(), Node::to_string);
    Some(format!("`{key}` is {found}, and must be {wanted}"))
}
