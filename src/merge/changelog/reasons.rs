//! The lines of a conflict's reason or a notice, in a changelog's terms.

use itertools::Itertools;

use super::versions::{Id, Versions};
use crate::merge::engine::{Side, Sides};
use crate::merge::outcome::Conflict;
use crate::text::shortened;

const LONGEST_QUOTATION: usize = 100;

pub fn about(versions: &Versions, id: Id, message: &str) -> Conflict {
    Conflict::new(
        versions.location(id),
        format!("{}: {message}", quote(versions.original(id).text)),
    )
}

pub fn different_texts(versions: &Versions, id: Id, texts: Sides<Option<&str>>) -> Conflict {
    let Sides { base, ours, theirs } = texts.map(|text| text.map_or("(absent)".into(), quote));
    Conflict::new(versions.location(id), format!("ours {ours}, theirs {theirs}, base {base}"))
}

/// For a block that only `keeper` still has.
pub fn deleted(versions: &Versions, id: Id, keeper: Side) -> Conflict {
    let is_edited =
        versions.block(keeper, id).is_some_and(|block| block.text != versions.original(id).text);
    let what = if is_edited { "it" } else { "what is below it" };
    about(versions, id, &format!("{} deleted it, {keeper} changed {what}", keeper.opposite()))
}

pub fn quote(text: &str) -> String {
    format!("\"{}\"", shortened(text.split_whitespace().join(" "), LONGEST_QUOTATION))
}
