//! The issues that a mission deals with: a row for each reference.

use anyhow::{Result, bail};
use rustc_hash::FxHashSet;

use super::record::{
    JsonWriter, MergedEntries, ONE, Rank, add_records, by_rank, fill, is_digits, is_record_of,
    read, record_rules, records_of, set, take, text_of,
};
use crate::merge::engine::{Merged, Node, Resolution, Sides};
use crate::merge::{context::Context, outcome::Outcome, pipeline, stop::Stop};

const ROWS: &str = "rows";

pub fn merge(files: Sides<&[u8]>, _: &Context) -> Result<Outcome, Stop> {
    let texts = pipeline::decode(files)?;
    let mut entries = read::each(read::documents(texts)?, into_entries)?;
    forget_replaced_rows(&mut entries);
    let mut merge = MergedEntries::new(&entries, &record_rules().at("/rows/*/*", by_rank(rank)));
    merge.object(blended_opaque_row);
    merge.write(|mut merged| {
        let rows = records_of(&mut merged, ROWS);
        set(&mut merged, ROWS, Node::map(rows));
        fill(&mut merged, "schema_version", ONE);
        JsonWriter::INDENTED.write([&merged])
    })
}

fn into_entries(mut document: Node) -> Result<Node> {
    let rows = take(&mut document, ROWS).unwrap_or_default();
    if !(rows.is_map() || rows.is_null() || rows == Node::list([])) {
        bail!("`{ROWS}` is not an object from references to rows");
    }
    let rows = rows.children().iter().map(|row| row.clone().with_key(issue_key(&row.key)));
    add_records(&mut document, ROWS, rows.collect())?;
    Ok(document)
}

/// A base row that is no object has no fields. Where both sides made it one, it counts as missing.
fn forget_replaced_rows(Sides { base, ours, theirs }: &mut Sides<Node>) {
    let objects = [&*ours, &*theirs].map(|side| {
        let rows = side.children().iter().filter(|row| row.is_map() && is_record_of(row, ROWS));
        rows.map(|row| &*row.key).collect::<FxHashSet<_>>()
    });
    if let Some(rows) = base.children_mut() {
        rows.retain(|row| row.is_map() || !objects.iter().all(|keys| keys.contains(&*row.key)));
    }
}

/// One key for all the spellings of an issue of this repository.
fn issue_key(reference: &str) -> String {
    let reference = reference.trim();
    let upper = reference.to_ascii_uppercase();
    let mut numbers = ["", "#", "GH-", "GH#"].iter().filter_map(|start| upper.strip_prefix(start));
    numbers.find(|it| is_digits(it)).map_or_else(|| reference.into(), |number| format!("#{number}"))
}

fn rank(field: &str, text: &str, row: &Node) -> Rank {
    let needs_no_action =
        || text_of(row, "evidence_ref") == "<auto-classified: no action required>";
    match (field, text) {
        ("verdict", "unknown")
        | ("title", "<fill at WP-implementation time>")
        | ("evidence_ref", "<link or commit>") => Rank::Placeholder,
        ("title" | "evidence_ref", _) if text.starts_with("<auto-classified:") => Rank::Scaffold,
        ("verdict", "not-applicable") if needs_no_action() => Rank::Scaffold,
        _ => Rank::Authored,
    }
}

/// A row that is a list or a text is one value, although the engine could merge inside it.
fn blended_opaque_row(entry: &Merged) -> Option<String> {
    let (ours, theirs) = (entry.versions.ours?, entry.versions.theirs?);
    let is_blended = matches!(entry.resolution, Resolution::Children(_) | Resolution::Computed(_));
    (is_blended && !ours.is_map()).then(|| format!("ours {ours}, theirs {theirs}"))
}
