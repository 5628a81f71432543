//! Strict reading: whatever could change a value unnoticed is refused.

use anyhow::{Context, Result, anyhow, bail, ensure};
use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::merge::engine::{KEY_SEPARATOR, Node, Side, Sides};
use crate::merge::formats::json;
use crate::text::BYTE_ORDER_MARK;

const NOT_JSON: &str = "cannot read it as JSON";

/// Three files that each hold one object. An empty file is `{}`.
pub fn documents(texts: Sides<&str>) -> Result<Sides<Node<'_>>> {
    versions(texts, document)
}

/// Three files, each turned into a mapping by `read`. A side that was emptied is refused.
pub fn versions<'t>(
    texts: Sides<&'t str>,
    read: impl FnMut(&'t str) -> Result<Node<'t>>,
) -> Result<Sides<Node<'t>>> {
    let texts = texts.map(|text| text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text));
    let versions = each(texts, read)?;
    for side in [Side::Ours, Side::Theirs] {
        ensure!(
            !texts[side].trim().is_empty() || versions.base.children().is_empty(),
            "{side}: the file was emptied, most likely by accident; restore it or delete it"
        );
    }
    Ok(versions)
}

/// Applies `work` to each version. A fault names the side.
pub fn each<T, U>(versions: Sides<T>, mut work: impl FnMut(T) -> Result<U>) -> Result<Sides<U>> {
    Sides::NAMES.zip(versions).try_map(|(side, version)| {
        work(version).map_err(|fault| anyhow!("{side}: {fault:#}; correct it in the merged file"))
    })
}

pub fn document(text: &str) -> Result<Node<'_>> {
    if text.trim().is_empty() {
        return Ok(Node::map([]));
    }
    let document = object(json::read_strict(text).context(NOT_JSON)?)?;
    let is_flat = |member: &Node| !member.key.contains(KEY_SEPARATOR);
    ensure!(document.children().iter().all(is_flat), "a top-level key holds the character U+001F");
    Ok(document)
}

/// One line of a log. The caller knows its number.
pub fn line(text: &str) -> Result<Node<'_>> {
    object(json::read_strict(text).map_err(|error| anyhow!("{NOT_JSON}: {}", error.cause))?)
}

fn object(mut node: Node) -> Result<Node> {
    ensure!(node.is_map(), "not a JSON object");
    drop_all_repeats(&mut node)?;
    Ok(node)
}

fn drop_all_repeats(node: &mut Node) -> Result<()> {
    let is_map = node.is_map();
    let Some(children) = node.children_mut() else { return Ok(()) };
    for child in children.iter_mut() {
        let checked = drop_all_repeats(child);
        if is_map { checked.with_context(|| format!("in {:?}", child.key))? } else { checked? }
    }
    if is_map { drop_repeats(children, "key") } else { Ok(()) }
}

/// Keeps the first of the members that share a key, and refuses them if they differ.
pub fn drop_repeats(members: &mut Vec<Node>, what: &str) -> Result<()> {
    // Repeats are rare, and most mappings are too small to be worth a hash table.
    let mut keys: SmallVec<&str, 24> = members.iter().map(|member| &*member.key).collect();
    keys.sort_unstable();
    if keys.windows(2).all(|pair| pair[0] != pair[1]) {
        return Ok(());
    }
    drop(keys);
    let mut unique = IndexMap::with_hasher(FxBuildHasher);
    for member in members.drain(..) {
        match unique.entry(member.key.clone()) {
            Entry::Vacant(free) => drop(free.insert(member)),
            Entry::Occupied(first) if *first.get() == member => {}
            Entry::Occupied(first) => {
                bail!("the {what} {:?} occurs twice, as {} and {member}", member.key, first.get())
            }
        }
    }
    members.extend(unique.into_values());
    Ok(())
}
