//! Makes one side's dropped and moved rows part of all three versions before they are merged.
//!
//! To the engine those are deletions, which conflict with a lowered count, a comment that stayed
//! behind, or an emptied list.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::editor::{Cell, Editor};
use crate::merge::engine::pairing::by_unique_key;
use crate::merge::engine::{Node, Side, Sides};

/// What names a row of the isolation gate's allowlist, and one of the routing gate's baseline.
pub const SITE_KEY: &[&str] = &["file", "qualname", "kind"];
pub const ROUTE_KEY: &[&str] = &["module", "path"];

type Key<'a> = [Option<&'a str>; 3];
type Rows<'a> = FxHashMap<Key<'a>, (usize, &'a Node<'a>)>;

/// Which of the two lists this is, by its first row.
pub fn key_of(files: Sides<&[u8]>) -> &'static [&'static str] {
    let is_route = |file| Some(Editor::open(file)?.rows().first()?.get("qualname").is_none());
    let has_routes = files.into_iter().find_map(is_route);
    if has_routes == Some(true) { ROUTE_KEY } else { SITE_KEY }
}

/// None if a version cannot be read, or has one key in two rows.
pub fn share(files: Sides<&[u8]>, fields: &[&str]) -> Option<Sides<String>> {
    let editors = files.try_map(|file| Editor::open(file).ok_or(())).ok()?;
    let rows = editors.as_ref().try_map(|editor| by_key(editor, fields).ok_or(())).ok()?;
    // Two rows of one module are too alike to be taken for one that moved.
    let moves = rows.as_ref().map(|side| {
        if fields == SITE_KEY { moves(&rows.base, side) } else { FxHashMap::default() }
    });
    let mut edited = editors.as_ref().map(Editor::clone);
    for (key, &(_, old)) in &rows.base {
        let moved = moves.as_ref().map(|moves| moves.get(key));
        let found = rows.as_ref().zip(moved).map(|(rows, moved)| rows.get(moved.unwrap_or(key)));
        let is_dropped = found.into_iter().any(|row| row.is_none())
            && found.into_iter().flatten().all(|(_, row)| has_only_shrunk(old, row));
        let destination = moved.into_iter().flatten().all_equal_value().ok();
        for side in Sides::NAMES {
            let Some(&(at, _)) = found[side] else { continue };
            if is_dropped {
                edited[side].drop_row(at);
            } else if let Some(new_key @ [Some(file), ..]) = destination
                && !rows[side].contains_key(new_key)
            {
                edited[side].set(at, "file", &Cell::Text(file.to_string()));
            }
        }
    }
    let texts = edited.map(Editor::finish);
    // Another row may have used an anchor in one that is gone.
    [Side::Base, Side::Ours, Side::Theirs]
        .into_iter()
        .all(|side| Editor::open(texts[side].as_bytes()).is_some())
        .then_some(texts)
}

fn by_key<'a>(editor: &'a Editor, fields: &[&str]) -> Option<Rows<'a>> {
    let key = |row: &'a Node| std::array::from_fn(|at| row.get(fields.get(at)?)?.scalar_text());
    let rows: Rows =
        editor.rows().iter().enumerate().map(|(at, row)| (key(row), (at, row))).collect();
    (rows.len() == editor.rows().len()).then_some(rows)
}

/// The new key of each row that followed its file: one row went, and one just like it came.
fn moves<'a>(base: &Rows<'a>, side: &Rows<'a>) -> FxHashMap<Key<'a>, Key<'a>> {
    let only_in = |these: &Rows<'a>, others: &Rows<'a>| {
        let rows = these.iter().filter(|(key, _)| !others.contains_key(*key));
        rows.map(|(key, (_, row))| (*key, (key[1], key[2], row.get("class"), row.get("reason"))))
            .collect_vec()
    };
    by_unique_key(only_in(base, side), only_in(side, base)).into_iter().collect()
}

/// Whether dropping this row loses nothing that a person has written since the base.
fn has_only_shrunk(old: &Node, new: &Node) -> bool {
    number(new.get("count")) <= number(old.get("count")) && writing(old).eq(writing(new))
}

fn writing<'a>(row: &'a Node) -> impl Iterator<Item = &'a str> {
    row.children().iter().flat_map(|field| {
        let value = if matches!(&*field.key, "file" | "count") { "" } else { field.source.body() };
        [field.source.lead(), &*field.key, value, field.source.tail()].map(str::trim)
    })
}

pub fn number(node: Option<&Node>) -> Option<usize> {
    node?.scalar_text()?.parse().ok()
}
