//! Reads JSON, JSON with comments and trailing commas, and JSON Lines.

use std::ops::Range;
use std::sync::Arc;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, parse_to_ast};
use rustc_hash::FxHashMap;

use super::layout::{self, Entry};
use super::{Document, MAX_DEPTH, ReadError};
use crate::merge::engine::{Node, Source, Style, Value};

const STRICT: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_trailing_commas: false,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};
const LENIENT: ParseOptions =
    ParseOptions { allow_comments: true, allow_trailing_commas: true, ..STRICT };

/// Standard JSON. Repeated keys are all kept; an unpaired surrogate is an error.
pub fn read_strict(text: &str) -> Result<Node<'_>, ReadError> {
    ReadError::check_size(text)?;
    let parsed = parse_to_ast(text, &CollectOptions::default(), &STRICT);
    root(text, parsed.map_err(|error| explain(text, &error))?.value)
}

/// JSON that may have comments and trailing commas.
pub fn read(text: &str) -> Result<Document<'_>, ReadError> {
    match read_strict(text) {
        Ok(root) => return Ok(Document::new(root, vec![])),
        Err(error) if error.past_limit => return Err(error),
        Err(_) => {}
    }
    let collect = CollectOptions { comments: CommentCollectionStrategy::Separate, tokens: false };
    let parsed = parse_to_ast(text, &collect, &LENIENT).map_err(|error| explain(text, &error))?;
    let comments = parsed.comments.iter().flat_map(|comments| comments.all_comments());
    let remarks = comments.map(|comment| &text[range(comment)]).collect();
    // Some programs that allow comments still refuse these.
    let without_commas = ParseOptions { allow_comments: true, ..STRICT };
    let has_commas = parse_to_ast(text, &CollectOptions::default(), &without_commas).is_err();
    let faults = Vec::from_iter(has_commas.then(|| "there is a trailing comma".into()));
    Ok(Document { faults, ..Document::new(root(text, parsed.value)?, remarks) })
}

/// JSON Lines, as a list with one item for each line that is not blank. The versions of a file
/// share most lines, so those that `other` has are not parsed again.
pub fn read_lines<'a>(text: &'a str, other: Option<&Node<'a>>) -> Result<Node<'a>, ReadError> {
    ReadError::check_size(text)?;
    let others = other.map_or(&[][..], Node::children);
    let known: FxHashMap<_, _> = others.iter().map(|line| (line.source.body(), line)).collect();
    let mut entries = Vec::with_capacity(others.len());
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
        let line = text[start..end].trim_ascii();
        start = end + 1;
        if line.is_empty() {
            continue;
        }
        let body = Source::range_in(text, line);
        let node = match known.get(line) {
            Some(&node) => node.clone(),
            None => read_strict(line).map_err(|error| ReadError {
                past_limit: error.past_limit,
                ..ReadError::at(text, body.start, error.cause)
            })?,
        };
        entries.push(Entry::bare(node.value, body, node.source.style));
    }
    let records = Value::List(Arc::new(layout::children(text, 0..text.len(), entries)));
    Ok(Entry::bare(records, 0..text.len(), Style::Lines).into_node(text, 0..text.len()))
}

fn explain(text: &str, error: &ParseError) -> ReadError {
    match error.kind() {
        ParseErrorKind::NestingDepthExceeded => ReadError::too_deep(text, error.range().start),
        kind => ReadError::at(text, error.range().start, kind),
    }
}

fn range(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

fn root<'a>(text: &'a str, value: Option<ast::Value<'a>>) -> Result<Node<'a>, ReadError> {
    let value = value.ok_or_else(|| ReadError::at(text, 0, "there is no JSON value"))?;
    Ok(entry(text, value, 0)?.into_node(text, 0..text.len()))
}

fn entry<'a>(text: &'a str, value: ast::Value<'a>, depth: usize) -> Result<Entry<'a>, ReadError> {
    let body = range(&value);
    if depth > MAX_DEPTH {
        return Err(ReadError::too_deep(text, body.start));
    }
    let inside = body.start + 1..body.end - 1;
    let (value, style) = match value {
        ast::Value::NullKeyword(_) => (Value::Null, Style::Inline),
        ast::Value::BooleanLit(literal) => (Value::Bool(literal.value), Style::Inline),
        ast::Value::NumberLit(literal) => (Value::Number(literal.value.into()), Style::Inline),
        ast::Value::StringLit(literal) => (Value::String(literal.value), Style::Inline),
        ast::Value::Array(array) => {
            let mut items = Vec::with_capacity(array.elements.len());
            for item in array.elements {
                items.push(entry(text, item, depth + 1)?);
            }
            (Value::List(Arc::new(layout::children(text, inside, items))), Style::Bracketed)
        }
        ast::Value::Object(object) => {
            let mut members = Vec::with_capacity(object.properties.len());
            for ast::ObjectProp { name, value } in object.properties {
                let (head, key) = match name {
                    ast::ObjectPropName::String(name) => (name.range.start, name.value),
                    ast::ObjectPropName::Word(name) => (name.range.start, name.value.into()),
                };
                members.push(Entry { key, head, ..entry(text, value, depth + 1)? });
            }
            (Value::Map(Arc::new(layout::children(text, inside, members))), Style::Bracketed)
        }
    };
    Ok(Entry::bare(value, body, style))
}
