//! Small edits to mappings, and moving records between a file's shape and its flat entries.

use std::borrow::Cow;
use std::hash::Hash;

use anyhow::{Context, Result};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::read::drop_repeats;
use crate::merge::engine::{KEY_SEPARATOR, Node, Value};

/// The version of every format.
pub const ONE: Value = Value::Number(Cow::Borrowed("1"));

/// Adds `records`, whose keys are their ids, as entries of `collection`.
pub fn add_records<'t>(
    entries: &mut Node<'t>,
    collection: &str,
    mut records: Vec<Node<'t>>,
) -> Result<()> {
    drop_repeats(&mut records, "id").with_context(|| format!("in {collection:?}"))?;
    for record in &mut records {
        record.key = [collection, KEY_SEPARATOR, &record.key].concat().into();
    }
    members(entries).append(&mut records);
    Ok(())
}

/// Takes the records of `collection` out again, with their ids as keys and in that order.
pub fn records_of<'t>(entries: &mut Node<'t>, collection: &str) -> Vec<Node<'t>> {
    let mut records =
        members(entries).extract_if(.., |entry| is_record_of(entry, collection)).collect_vec();
    for record in &mut records {
        record.key.to_mut().drain(..collection.len() + KEY_SEPARATOR.len());
    }
    records.sort_by(|a, b| a.key.cmp(&b.key));
    records
}

pub fn is_record_of(entry: &Node, collection: &str) -> bool {
    entry.key.strip_prefix(collection).is_some_and(|id| id.starts_with(KEY_SEPARATOR))
}

/// The string at `key`, or `""`.
pub fn text_of<'n>(map: &'n Node, key: &str) -> &'n str {
    map.get(key).and_then(Node::as_str).unwrap_or_default()
}

pub fn take<'t>(map: &mut Node<'t>, key: &str) -> Option<Node<'t>> {
    members(map).extract_if(.., |member| member.key == key).next()
}

pub fn set<'t>(map: &mut Node<'t>, key: &'static str, value: impl Into<Node<'t>>) {
    take(map, key);
    fill(map, key, value);
}

/// Gives `key` a value unless it has one.
pub fn fill<'t>(map: &mut Node<'t>, key: &'static str, default: impl Into<Node<'t>>) {
    if map.get(key).is_none() {
        members(map).push(default.into().with_key(key));
    }
}

/// Puts the members in the order of `keys`. The others follow as they were.
pub fn arrange<'k>(map: &mut Node, keys: impl IntoIterator<Item = &'k str>) {
    let mut places = FxHashMap::default();
    for (place, key) in keys.into_iter().enumerate() {
        places.entry(key).or_insert(place);
    }
    members(map).sort_by_key(|member| places.get(&*member.key).copied().unwrap_or(usize::MAX));
}

/// The items of `first` and then of `second`, once each, less those of `base` that either lacks.
pub fn united<T: Clone + Eq + Hash>(base: &[T], first: &[T], second: &[T]) -> Vec<T> {
    let [in_base, in_first, in_second] = [base, first, second].map(FxHashSet::from_iter);
    let stays = |item: &&T| {
        !in_base.contains(item) || (in_first.contains(item) && in_second.contains(item))
    };
    first.iter().chain(second).filter(stays).unique().cloned().collect()
}

fn members<'m, 't>(map: &'m mut Node<'t>) -> &'m mut Vec<Node<'t>> {
    map.children_mut().expect("reading has made sure of a mapping")
}
