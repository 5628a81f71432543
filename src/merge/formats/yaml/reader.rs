//! Builds the tree from the YAML parser's events.
//!
//! The events leave out indicators, anchors and tags, so a cursor follows the events through the
//! text and finds each of those as the next token.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, Span, StrInput, StructureStyle};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::scalars::{meaning, paragraph_end, plain};
use crate::merge::engine::{Node, Source, Style, Value};
use crate::merge::formats::document::{MAX_DEPTH, ReadError};
use crate::merge::formats::layout::{self, Entry, next_token};

pub struct Reader<'a> {
    /// The file, up to the end of the part that is read.
    text: &'a str,
    /// Where that part starts.
    start: usize,
    parser: Parser<'a, StrInput<'a>>,
    /// The end of the last token that was used.
    cursor: usize,
    pub comments: Vec<&'a str>,
    /// Those of the current document, and its aliases.
    anchors: Vec<&'a str>,
    pub faults: Vec<String>,
    /// Where the entry of a block collection starts that is being read.
    block_entry: Option<usize>,
}

type Step<'a> = (Event<'a>, Range<usize>);

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, start: usize) -> Self {
        let options = granit_parser::options! { max_buffered_comment_events: usize::MAX };
        let parser = Parser::new_from_str_with_options(&text[start..], options);
        Self {
            text,
            start,
            parser,
            cursor: start,
            comments: vec![],
            anchors: vec![],
            faults: vec![],
            block_entry: None,
        }
    }

    fn next(&mut self) -> Result<Step<'a>, ReadError> {
        let start = self.start;
        let bytes = |span: Span| {
            span.byte_range().map_or(start..start, |at| start + at.start..start + at.end)
        };
        loop {
            match self.parser.next_event() {
                Some(Ok((Event::Comment { .. }, span))) => {
                    self.comments.push(&self.text[bytes(span)])
                }
                Some(Ok((event, span))) => return Ok((event, bytes(span))),
                Some(Err(error)) => {
                    let at = error.marker().byte_offset().map_or(self.cursor, |at| start + at);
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

    pub fn documents(&mut self) -> Result<Vec<Node<'a>>, ReadError> {
        let mut entries = Vec::new();
        loop {
            match self.next()? {
                (Event::StreamEnd { .. }, _) => break,
                (Event::DocumentStart { explicit, .. }, span) => {
                    let head =
                        if explicit { next_token(self.text, self.cursor) } else { self.cursor };
                    self.cursor = if explicit { span.end.max(head) } else { head };
                    self.block_entry = None;
                    let first = self.next()?;
                    entries.push(Entry { head, ..self.value(first, 0)? });
                    self.check_anchors();
                }
                (Event::DocumentEnd { explicit: true, .. }, span) => {
                    self.cursor =
                        layout::tail_end(self.text, span.end..next_token(self.text, span.end));
                }
                _ => {}
            }
        }
        let starts = [self.start].into_iter().chain(entries.iter().skip(1).map(|entry| entry.head));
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
                self.anchors.push(&self.text[body.clone()]);
                Ok(Entry::bare(Value::Literal(self.text[body.clone()].into()), body, Style::Inline))
            }
        }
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
            Some(syntax) => (paragraph_end(self.text, start..end, syntax), Style::Paragraph),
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
            self.comments.push(property);
            if property.starts_with('&') {
                self.anchors.push(property);
            } else {
                tag = Some(start..self.cursor);
            }
        }
        tag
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
        if is_map {
            self.check_keys(&entries);
        }
        let next = next_token(self.text, self.cursor);
        let (children, body, style) = if has_brackets {
            self.check_indentation(next, "a closing bracket");
            self.skip(if is_map { '}' } else { ']' });
            (
                layout::children(self.text, inside..next, entries),
                inside - 1..self.cursor,
                Style::Bracketed,
            )
        } else if is_block {
            let end_of = |entry: &Entry, next| block_entry_end(self.text, entry, next);
            let children = layout::children_ending(self.text, inside..next, entries, end_of);
            self.cursor = children.last().map_or(self.cursor, |last| last.source.range().end);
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

    /// PyYAML refuses a repeated anchor, and elsewhere it changes the meaning of later aliases.
    fn check_anchors(&mut self) {
        let mut is_repeated = FxHashMap::<&str, bool>::default();
        for token in self.anchors.drain(..) {
            if let Some(name) = token.strip_prefix('&') {
                if *is_repeated.entry(name).and_modify(|it| *it = true).or_default() {
                    self.faults.push(format!("the anchor {token} is repeated"));
                }
            } else if is_repeated.get(token.trim_prefix('*')) == Some(&true) {
                self.faults.push(format!("the alias {token} follows a repeated anchor"));
            }
        }
    }

    /// Keys in one spelling are compared with those of all other formats.
    fn check_keys(&mut self, members: &[Entry]) {
        let plain = members.iter().filter(|it| !self.text[it.head..].starts_with(['"', '\'']));
        let typed = plain.filter_map(|member| Some((meaning(&member.key)?, &member.key)));
        let repeated = typed.unique().duplicates_by(|(meaning, _)| meaning.clone());
        self.faults.extend(repeated.map(|(meaning, _)| format!("two keys are read as {meaning}")));
    }

    /// This parser lets a line between brackets start in any column, but others do not.
    fn check_indentation(&mut self, head: usize, what: &str) {
        let before = self.text[..head].trim_end_matches(' ');
        if before.ends_with('\n')
            && self.block_entry.is_some_and(|block| head - before.len() <= column(self.text, block))
        {
            self.faults.push(format!("{what} is not indented enough"));
        }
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
        if is_block {
            self.block_entry = Some(head);
        } else {
            self.check_indentation(head, "an entry between brackets");
        }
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

fn column(text: &str, offset: usize) -> usize {
    offset - text[..offset].rfind('\n').map_or(0, |at| at + 1)
}

/// An entry of a block collection also gets the comments below it that are indented further, and
/// those in line with it that touch it and are followed by a blank line.
fn block_entry_end(text: &str, entry: &Entry, next: usize) -> usize {
    let mut end = layout::tail_end(text, entry.body.end..next);
    let (mut is_touching, mut is_deeper) = (true, true);
    for line in text[end..next].split_inclusive('\n').filter(|line| line.ends_with('\n')) {
        let range = Source::range_in(text, line);
        match line.find('#').map(|indent| indent.cmp(&column(text, entry.head))) {
            Some(Ordering::Greater) if is_deeper => end = range.end,
            Some(Ordering::Greater | Ordering::Equal) if is_touching => is_deeper = false,
            Some(_) => break,
            None if is_deeper => is_touching = false,
            None => return range.start,
        }
    }
    end
}
