//! `go.mod` and `go.sum`.

use std::cmp::Ordering;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::statements::{Lines, Statements, outside_quotes};
use crate::merge::engine::{KEY_SEPARATOR, Node, Value};
use crate::merge::formats::document::{Document, ReadError};
use crate::merge::version;

/// The directives that may be repeated. Any other is given once.
const LISTS: [&str; 7] = ["require", "replace", "exclude", "retract", "tool", "ignore", "godebug"];
/// Go writes and reads this comment, so it is part of a requirement.
const INDIRECT: &str = "// indirect";

/// The data is a mapping by directive, however the lines are shared out among blocks:
///
/// ```text
/// go 1.26                                  {"go": "1.26",
/// require a v1.0.0                          "require": {"a": "v1.0.0", "b": "v2.0.0"},
/// require (⏎ b v2.0.0 // indirect ⏎)        "replace": {}, …}
/// ```
pub fn read_mod(text: &str) -> Result<Document<'_>, ReadError> {
    let comment_in =
        |line: &str| outside_quotes(line, &["//"]).filter(|&at| line[at..].trim_end() != INDIRECT);
    let lines = Statements::cut(text, comment_in, false);
    let mut data = Node::map(LISTS.map(|verb| Node::map([]).with_key(verb)));
    let (mut entries, mut blocks) = (Vec::new(), FxHashMap::<String, usize>::default());
    let mut statements = lines.all.iter().copied();
    while let Some(statement) = statements.next() {
        let (verb, rest) =
            statement.split_at(statement.find([' ', '\t', '(']).unwrap_or(statement.len()));
        if rest.trim() != "(" {
            let Lines(mut entry, end) = directive(&lines, verb, rest, statement, &mut data);
            entry.key =
                [verb, &entry.key].iter().filter(|it| !it.is_empty()).join(KEY_SEPARATOR).into();
            entries.push(Lines(entry, end));
            continue;
        }
        let members = statements.take_while_ref(|&line| line != ")").collect_vec();
        let closer =
            statements.next().ok_or_else(|| lines.error(statement, "this block is not closed"))?;
        // Go keeps the indirect requirements in a block of their own.
        let is_indirect = members.iter().all(|line| line.ends_with(INDIRECT));
        let name = if is_indirect { format!("{verb} (indirect)") } else { format!("{verb} ()") };
        let earlier = blocks.entry(name.clone()).and_modify(|count| *count += 1).or_default();
        let key = if *earlier == 0 { name } else { format!("{name} {}", *earlier + 1) };
        let members =
            members.into_iter().map(|line| directive(&lines, verb, line, line, &mut data));
        entries.push(lines.block(key, statement, members.collect(), Some(closer)));
    }
    Ok(Document { data: Some(data), ..lines.into_document(Value::Map, entries) })
}

/// Reads what follows a verb as an entry, and adds it to `data`.
fn directive<'a>(
    lines: &Statements<'a>,
    verb: &'a str,
    arguments: &str,
    statement: &str,
    data: &mut Node<'a>,
) -> Lines<'a> {
    let line = arguments.split_whitespace().join(" ");
    let plain = line.trim_suffix(INDIRECT).trim_end();
    let list = LISTS.iter().position(|&known| known == verb);
    let (key, value) = match verb {
        "require" => plain.split_once(' '),
        "replace" => plain.split_once(" => "),
        "godebug" => plain.split_once('='),
        _ => list.is_none().then_some(("", plain)),
    }
    .unwrap_or((plain, ""));
    let (key, value) = (key.trim_matches('"').to_owned(), Node::string(value.to_owned()));
    let directives = data.children_mut().expect("the data is a mapping");
    match list.and_then(|at| directives[at].children_mut()) {
        Some(members) => members.push(value.with_key(key.clone())),
        None => directives.push(value.with_key(verb)),
    }
    lines.entry(statement, key, line)
}

/// A mapping from `MODULE VERSION`, or `MODULE VERSION/go.mod`, to a hash.
pub fn read_sum(text: &str) -> Result<Document<'_>, ReadError> {
    let lines = Statements::cut(text, |_| None, false);
    let entries = lines.all.iter().map(|&line| match line.rsplit_once(' ') {
        Some((key, hash)) if key.split(' ').count() == 2 => Ok(lines.entry(line, key, hash)),
        _ => Err(lines.error(line, "expected a module, a version and a hash")),
    });
    let entries = entries.collect::<Result<_, _>>()?;
    Ok(lines.into_document(Value::Map, entries))
}

/// The order in which Go writes `go.sum`.
pub fn sum_order(one: &Node, another: &Node) -> Ordering {
    let [one, another] = [one, another].map(|line| {
        let (module, rest) = line.key.split_once(' ').unwrap_or_default();
        (module, rest.trim_suffix("/go.mod"), rest.len())
    });
    (one.0.cmp(another.0))
        .then_with(|| version::compare(one.1, another.1))
        .then(one.2.cmp(&another.2))
}
