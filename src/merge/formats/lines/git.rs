//! `.gitignore` and its like, and `.gitmodules`.

use itertools::Itertools;

use super::statements::{Statements, outside_quotes};
use crate::merge::engine::{Node, Value};
use crate::merge::formats::document::{Document, ReadError};

/// Each item is its whole line, since the space around a pattern may be part of it.
pub fn read_list(text: &str) -> Document<'_> {
    let lines = Statements::cut(text, |line| line.starts_with('#').then_some(0), false);
    let items = text.lines().filter(|line| !line.starts_with('#') && !line.trim().is_empty());
    let items = items.map(|line| lines.entry(line, "", line)).collect();
    lines.into_document(Value::List, items)
}

/// A mapping from each submodule's name to its settings.
pub fn read_submodules(text: &str) -> Result<Document<'_>, ReadError> {
    let lines = Statements::cut(text, |line| outside_quotes(line, &["#", ";"]), true);
    let sections = lines.all.chunk_by(|_, next| !next.starts_with('[')).map(|section| {
        let header = section[0].strip_prefix("[submodule").and_then(|rest| rest.strip_suffix(']'));
        let name =
            header.ok_or_else(|| lines.error(section[0], "expected `[submodule \"NAME\"]`"))?;
        let settings = section[1..].iter().map(|setting| {
            let (key, value) = setting.split_once('=').unwrap_or((setting, "true"));
            lines.entry(setting, key.trim().to_lowercase(), value.trim())
        });
        Ok(lines.block(name.trim().trim_matches('"').into(), section[0], settings.collect(), None))
    });
    let sections = sections.collect::<Result<_, _>>()?;
    let mut document = lines.into_document(Value::Map, sections);
    let paths =
        document.root.children().iter().filter_map(|it| it.get("path").and_then(Node::as_str));
    document.faults =
        paths.duplicates().map(|path| format!("two submodules would lie at {path:?}")).collect();
    Ok(document)
}
