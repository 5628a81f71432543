//! The lines of a conflict's reason or a notice, in a changelog's terms.

use itertools::Itertools;

use super::versions::{Id, Versions};
use crate::merge::engine::{Side, Sides};
use crate::text::shortened;

const LONGEST_QUOTATION: usize = 100;

pub fn about(versions: &Versions, id: Id, message: &str) -> String {
    format!("{}: {}: {message}", versions.location(id), quote(versions.original(id).text))
}

pub fn different_texts(versions: &Versions, id: Id, texts: Sides<Option<&str>>) -> String {
    let Sides { base, ours, theirs } = texts.map(|text| text.map_or("(absent)".into(), quote));
    format!("{}: ours {ours}, theirs {theirs}, base {base}", versions.location(id))
}

/// For a block that only `keeper` still has.
pub fn deleted(versions: &Versions, id: Id, keeper: Side) -> String {
    let is_edited =
        versions.block(keeper, id).is_some_and(|block| block.text != versions.original(id).text);
    let what = if is_edited { "it" } else { "what is below it" };
    about(versions, id, &format!("{} deleted it, {keeper} changed {what}", keeper.opposite()))
}

pub fn quote(text: &str) -> String {
    format!("\"{}\"", shortened(text.split_whitespace().join(" "), LONGEST_QUOTATION))
}
