//! Reads YAML. Aliases are never expanded: each is a scalar that stands for its own spelling.
//!
//! The parser's events leave out indicators, anchors and tags, so a cursor follows the events
//! through the text and finds each of those as the next token.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use granit_parser::{
    BlockScalarSyntax, Chomping, ErrorKind, Event, Parser, ScalarStyle, Span, StrInput,
    StructureStyle,
};
use itertools::Itertools;

use super::layout::{self, Entry, next_token};
use super::{Document, MAX_DEPTH, ReadError};
use crate::merge::engine::{Node, Source, Style, Value};

/// The root is the one document, or else a list of them in the style [`Style::Documents`].
pub fn read(text: &str) -> Result<Document<'_>, ReadError> {
    ReadError::check_size(text)?;
    let options = granit_parser::options! { max_buffered_comment_events: usize::MAX };
    let parser = Parser::new_from_str_with_options(text, options);
    let mut reader =
        Reader { text, parser, cursor: 0, remarks: vec![], anchors: vec![], faults: vec![] };
    let mut documents = reader.documents()?;
    let root = match documents.len() {
        0 => Entry::bare(Value::Null, 0..0, Style::Omitted).into_node(text, 0..text.len()),
        1 => documents.remove(0),
        _ => stream(text, documents),
    };
    reader.remarks.sort_by_key(|remark| remark.as_ptr());
    Ok(Document { faults: reader.faults, ..Document::new(root, reader.remarks) })
}

/// Makes the root a list of documents, even if there is only one.
pub fn as_stream(mut document: Document) -> Document {
    if document.root.source.style != Style::Documents {
        document.root = stream(document.root.source.text(), vec![document.root]);
    }
    document
}

/// Notes that the file lacks the text's final newline. To most programs, so does the value of a
/// block scalar that ends there.
pub fn without_final_newline(mut document: Document) -> Document {
    let end = document.root.source.text().as_bytes().as_ptr_range().end;
    let is_cut = |node: &Node| {
        node.source.style == Style::Paragraph
            && node.source.body().as_bytes().as_ptr_range().end == end
    };
    let last_nodes = || std::iter::successors(Some(&document.root), |node| node.children().last());
    if last_nodes().any(is_cut) {
        let mut data = document.root.clone();
        chomp_last(&mut data);
        document.data = Some(data);
    }
    document
}

fn chomp_last(node: &mut Node) {
    if let Some(last) = node.children_mut().and_then(|children| children.last_mut()) {
        chomp_last(last);
    } else if let Value::String(text) = &mut node.value
        && text.ends_with('\n')
    {
        text.to_mut().pop();
    }
}

fn stream<'a>(text: &'a str, documents: Vec<Node<'a>>) -> Node<'a> {
    Entry::bare(Value::List(Arc::new(documents)), 0..text.len(), Style::Documents)
        .into_node(text, 0..text.len())
}

struct Reader<'a> {
    text: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    /// The end of the last token that was used.
    cursor: usize,
    remarks: Vec<&'a str>,
    /// Those of the current document.
    anchors: Vec<&'a str>,
    faults: Vec<String>,
}

type Step<'a> = (Event<'a>, Range<usize>);

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<Step<'a>, ReadError> {
        let bytes = |span: Span| span.byte_range().unwrap_or_default();
        loop {
            match self.parser.next_event() {
                Some(Ok((Event::Comment { .. }, span))) => {
                    self.remarks.push(&self.text[bytes(span)])
                }
                Some(Ok((event, span))) => return Ok((event, bytes(span))),
                Some(Err(error)) => {
                    let at = error.marker().byte_offset().unwrap_or(self.cursor);
                    return Err(match error.kind() {
                        ErrorKind::RecursionLimitExceeded => ReadError::too_deep(self.text, at),
                        _ => ReadError::at(self.text, at, error.info()),
                    });
                }
                None => return Err(ReadError::at(self.text, self.cursor, "the text ends early")),
            }
        }
    }

    /// Moves past the next token if it is this indicator.
    fn skip(&mut self, indicator: char) -> bool {
        let at = next_token(self.text, self.cursor);
        let found = self.text[at..].starts_with(indicator);
        if found {
            self.cursor = at + 1;
        }
        found
    }

    fn documents(&mut self) -> Result<Vec<Node<'a>>, ReadError> {
        let mut entries = Vec::new();
        loop {
            match self.next()? {
                (Event::StreamEnd { .. }, _) => break,
                (Event::DocumentStart { explicit, .. }, span) => {
                    let head =
                        if explicit { next_token(self.text, self.cursor) } else { self.cursor };
                    self.cursor = if explicit { span.end.max(head) } else { head };
                    let first = self.next()?;
                    entries.push(Entry { head, ..self.value(first, 0)? });
                    // PyYAML refuses this, and elsewhere an alias would change its meaning.
                    let repeated = self.anchors.drain(..).duplicates();
                    self.faults
                        .extend(repeated.map(|name| format!("the anchor {name} is repeated")));
                }
                (Event::DocumentEnd { explicit: true, .. }, span) => {
                    self.cursor =
                        layout::tail_end(self.text, span.end..next_token(self.text, span.end));
                }
                _ => {}
            }
        }
        let starts = [0].into_iter().chain(entries.iter().skip(1).map(|entry| entry.head));
        let wholes = starts.chain([self.text.len()]).tuple_windows().collect_vec();
        let documents = entries.into_iter().zip(wholes);
        Ok(documents.map(|(entry, (start, end))| entry.into_node(self.text, start..end)).collect())
    }

    /// The value that starts with this event. The cursor stands after its indicator.
    fn value(&mut self, (event, span): Step<'a>, depth: usize) -> Result<Entry<'a>, ReadError> {
        if depth > MAX_DEPTH {
            return Err(ReadError::too_deep(self.text, span.start));
        }
        let properties =
            usize::from(event.anchor_id().is_some()) + usize::from(event.tag().is_some());
        let tag = self.properties(properties);
        match event {
            Event::Scalar { value, style, .. } => Ok(self.scalar(value, &style, tag, span.end)),
            Event::SequenceStart { style, .. } => self.collection(false, style, depth),
            Event::MappingStart { style, .. } => self.collection(true, style, depth),
            _ => {
                let body = next_token(self.text, self.cursor).min(span.end)..span.end;
                self.cursor = body.end;
                Ok(Entry::bare(Value::Literal(self.text[body.clone()].into()), body, Style::Inline))
            }
        }
    }

    /// Moves past a node's anchor and tag, and returns where the tag is.
    fn properties(&mut self, count: usize) -> Option<Range<usize>> {
        let mut tag = None;
        for _ in 0..count {
            let start = next_token(self.text, self.cursor);
            let rest = &self.text[start..];
            let ends =
                |c: char| c.is_ascii_whitespace() || (",]}".contains(c) && !rest.starts_with("!<"));
            let property = &rest[..rest.find(ends).unwrap_or(rest.len())];
            self.cursor = start + property.len();
            self.remarks.push(property);
            if property.starts_with('&') {
                self.anchors.push(property);
            } else {
                tag = Some(start..self.cursor);
            }
        }
        tag
    }

    fn scalar(
        &mut self,
        content: Cow<'a, str>,
        notation: &ScalarStyle,
        tag: Option<Range<usize>>,
        end: usize,
    ) -> Entry<'a> {
        let start =
            if notation.is_omitted() { self.cursor } else { next_token(self.text, self.cursor) };
        let end = end.max(start);
        let (end, style) = match notation.block_syntax() {
            Some(syntax) => (self.paragraph_end(start..end, syntax), Style::Paragraph),
            None if notation.is_omitted() => (start, Style::Omitted),
            None => (end, Style::Inline),
        };
        self.cursor = end;
        let value = match &tag {
            Some(tag) => Value::Literal(format!("{} {content}", &self.text[tag.clone()]).into()),
            None if style == Style::Omitted => Value::Null,
            None if notation.is_plain() => plain(content),
            None => Value::String(content),
        };
        Entry::bare(value, tag.map_or(start, |tag| tag.start)..end, style)
    }

    /// The end of a block scalar's last line. Blank lines after it are its own only if it keeps them.
    fn paragraph_end(&self, span: Range<usize>, syntax: &BlockScalarSyntax) -> usize {
        let is_own = |line: &&str| {
            let width = line.trim_end_matches(['\r', '\n']).len();
            let is_kept =
                width > syntax.content_indent as usize || syntax.chomping == Chomping::Keep;
            !line.trim_ascii().is_empty() || (is_kept && line.ends_with('\n'))
        };
        let last = self.text[span.clone()].split_inclusive('\n').rfind(is_own);
        last.map_or(span.end, |line| Source::range_in(self.text, line).end)
    }

    fn collection(
        &mut self,
        is_map: bool,
        notation: StructureStyle,
        depth: usize,
    ) -> Result<Entry<'a>, ReadError> {
        let is_block = notation == StructureStyle::Block;
        // The pair in `[a: b]` is a mapping without braces.
        let has_brackets = !is_block && self.skip(if is_map { '{' } else { '[' });
        let inside = self.cursor;
        let mut entries = Vec::new();
        loop {
            let step = self.next()?;
            if matches!(step.0, Event::SequenceEnd { .. } | Event::MappingEnd { .. }) {
                break;
            }
            entries.push(self.entry(step, is_map, is_block, depth + 1)?);
            if has_brackets {
                self.skip(',');
            }
        }
        let next = next_token(self.text, self.cursor);
        let (children, body, style) = if has_brackets {
            self.skip(if is_map { '}' } else { ']' });
            (
                layout::children(self.text, inside..next, entries),
                inside - 1..self.cursor,
                Style::Bracketed,
            )
        } else if is_block {
            let end_of = |entry: &Entry, next| block_entry_end(self.text, entry, next);
            let children = layout::children_ending(self.text, inside..next, entries, end_of);
            let last = children.last().map(|last| Source::range_in(self.text, last.source.text()));
            self.cursor = last.map_or(self.cursor, |last| last.end);
            (children, inside..self.cursor, Style::Indented)
        } else {
            let start = entries.first().map_or(inside, |pair| pair.head);
            (
                layout::children(self.text, start..self.cursor, entries),
                start..self.cursor,
                Style::Inline,
            )
        };
        let value = if is_map { Value::Map } else { Value::List };
        Ok(Entry::bare(value(Arc::new(children)), body, style))
    }

    fn entry(
        &mut self,
        step: Step<'a>,
        is_map: bool,
        is_block: bool,
        depth: usize,
    ) -> Result<Entry<'a>, ReadError> {
        let head = next_token(self.text, self.cursor);
        self.cursor = head;
        if !is_map {
            if is_block {
                self.skip('-');
            }
            return Ok(Entry { head, ..self.value(step, depth)? });
        }
        if matches!(self.text.as_bytes()[head..], [b'?', b' ' | b'\t' | b'\r' | b'\n', ..]) {
            self.skip('?');
        }
        let key = match self.value(step, depth)? {
            Entry { value: Value::String(text) | Value::Literal(text), .. } => text,
            other => self.text[other.body].trim().into(),
        };
        self.skip(':');
        let step = self.next()?;
        Ok(Entry { key, head, ..self.value(step, depth)? })
    }
}

/// An entry of a block collection also gets the comments below it that are indented further, and
/// those in line with it that touch it and are followed by a blank line.
fn block_entry_end(text: &str, entry: &Entry, next: usize) -> usize {
    let mut end = layout::tail_end(text, entry.body.end..next);
    let column = || entry.head - text[..entry.head].rfind('\n').map_or(0, |at| at + 1);
    let (mut is_touching, mut is_deeper) = (true, true);
    for line in text[end..next].split_inclusive('\n').filter(|line| line.ends_with('\n')) {
        let range = Source::range_in(text, line);
        match line.find('#').map(|indent| indent.cmp(&column())) {
            Some(Ordering::Greater) if is_deeper => end = range.end,
            Some(Ordering::Greater | Ordering::Equal) if is_touching => is_deeper = false,
            Some(_) => break,
            None if is_deeper => is_touching = false,
            None => return range.start,
        }
    }
    end
}

/// A plain scalar that YAML 1.1 or 1.2 might take for something else keeps its spelling: to the
/// people who write `python: 3.10`, that is not `3.1`.
fn plain(text: Cow<str>) -> Value {
    let digits = text.strip_prefix('-').unwrap_or(&text).as_bytes();
    match (&*text, digits) {
        ("~" | "null" | "Null" | "NULL", _) => Value::Null,
        ("true" | "True" | "TRUE", _) => Value::Bool(true),
        ("false" | "False" | "FALSE", _) => Value::Bool(false),
        (_, [b'0'] | [b'1'..=b'9', ..]) if digits.iter().all(u8::is_ascii_digit) => {
            Value::Number(text)
        }
        (_, [b'0'..=b'9' | b'.' | b'+', ..]) if text.parse::<f64>().is_ok() => Value::Literal(text),
        (_, [b'0', b'x' | b'o', ..] | [b'.', b'i', b'n', b'f'] | [b'.', b'n', b'a', b'n']) => {
            Value::Literal(text)
        }
        ("yes" | "no" | "on" | "off" | "Yes" | "No" | "On" | "Off", _) => Value::Literal(text),
        _ => Value::String(text),
    }
}
