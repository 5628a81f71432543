//! Reads TOML as it is laid out; [`nest`] then finds the data that this means.
//!
//! The tables of one parent may be scattered over a file, so the layout is flat: `[a.b]` and
//! `a.b = 1` are each one entry with a key of two parts. Only an array of tables holds the
//! headers that follow it.

mod nest;

use std::borrow::Cow;
use std::iter::Peekable;
use std::ops::Range;
use std::sync::Arc;
use std::vec;

use toml_parser::decoder::{IntegerRadix, ScalarKind};
use toml_parser::lexer::TokenKind;
use toml_parser::parser::{Event, EventKind, RecursionGuard, parse_document};
use toml_parser::{ParseError, Raw, Source as Input};

use super::layout::{self, Entry, next_token};
use super::{Document, MAX_DEPTH, ReadError};
use crate::merge::engine::{KEY_SEPARATOR, Style, Value};

/// Tokens take many times the room of their text, so they are parsed some lines at a time.
const BATCH: usize = 4096;

pub fn read(text: &str) -> Result<Document<'_>, ReadError> {
    ReadError::check_size(text)?;
    let (events, remarks) = parse(text)?;
    let mut reader =
        Reader { text, events: events.into_iter().peekable(), header: None, error: None };
    let members = layout::children(text, 0..text.len(), reader.members(0, &[], true));
    if let Some(error) = reader.error {
        return Err(explain(text, &error));
    }
    let root = Entry::bare(Value::Map(Arc::new(members)), 0..text.len(), Style::Lines);
    let root = root.into_node(text, 0..text.len());
    let nested = nest::nest(text, &root)?;
    Ok(Document { nested: Some(nested), ..Document::new(root, remarks) })
}

/// The events that carry data, and the comments.
fn parse(text: &str) -> Result<(Vec<Event>, Vec<&str>), ReadError> {
    let (mut events, mut remarks, mut error) = (Vec::new(), Vec::new(), None);
    let mut keep = |event: Event| match event.kind() {
        EventKind::Comment => remarks.push(&text[range(&event)]),
        EventKind::Whitespace | EventKind::Newline | EventKind::ValueSep | EventKind::KeySep => {}
        _ => events.push(event),
    };
    let mut receiver = RecursionGuard::new(&mut keep, MAX_DEPTH as u32);
    let (mut batch, mut open_brackets) = (Vec::new(), 0_isize);
    for token in Input::new(text).lex() {
        batch.push(token);
        let ends_batch = match token.kind() {
            TokenKind::Newline => open_brackets == 0 && batch.len() >= BATCH,
            kind => kind == TokenKind::Eof,
        };
        open_brackets += match token.kind() {
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => 1,
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => -1,
            _ => 0,
        };
        if ends_batch {
            parse_document(&batch, &mut receiver, &mut error);
            batch.clear();
        }
    }
    error.map_or(Ok((events, remarks)), |error| Err(explain(text, &error)))
}

fn explain(text: &str, error: &ParseError) -> ReadError {
    let at = error.unexpected().or(error.context()).map_or(0, |span| span.start());
    if error.description().contains("recurs") {
        ReadError::too_deep(text, at)
    } else {
        ReadError::at(text, at, error.description())
    }
}

fn digits(number: &str) -> Cow<'_, str> {
    if number.contains('_') { number.replace('_', "").into() } else { number.into() }
}

fn range(event: &Event) -> Range<usize> {
    event.span().start()..event.span().end()
}

type Key<'a> = Vec<Cow<'a, str>>;

struct Header<'a> {
    key: Key<'a>,
    is_array: bool,
    span: Range<usize>,
}

struct Reader<'a> {
    text: &'a str,
    events: Peekable<vec::IntoIter<Event>>,
    /// A header that has been read, and whose owner is yet to be found.
    header: Option<Header<'a>>,
    /// The first key or scalar that is malformed.
    error: Option<ParseError>,
}

impl<'a> Reader<'a> {
    fn next_if(&mut self, kind: EventKind) -> Option<Event> {
        self.events.next_if(|event| event.kind() == kind)
    }

    fn raw(&self, event: &Event) -> Raw<'a> {
        Raw::new_unchecked(&self.text[range(event)], event.encoding(), event.span())
    }

    fn key_part(&mut self) -> Option<Cow<'a, str>> {
        let (event, mut part) = (self.next_if(EventKind::SimpleKey)?, Cow::Borrowed(""));
        self.raw(&event).decode_key(&mut part, &mut self.error);
        Some(part)
    }

    fn next_header(&mut self) -> Option<Header<'a>> {
        let open = self.events.next()?;
        let key = std::iter::from_fn(|| self.key_part()).collect();
        let span = open.span().start()..self.events.next()?.span().end();
        Some(Header { key, is_array: open.kind() == EventKind::ArrayTableOpen, span })
    }

    /// The next header, if it is `wanted`.
    fn header_if(&mut self, wanted: impl Fn(&Header) -> bool) -> Option<Header<'a>> {
        if self.header.is_none() {
            self.header = self.next_header();
        }
        self.header.take_if(|header| wanted(header))
    }

    /// The pairs of the table at `path`, and then, if it holds headers, the sections below it.
    fn members(
        &mut self,
        start: usize,
        path: &[Cow<'a, str>],
        holds_headers: bool,
    ) -> Vec<Entry<'a>> {
        let mut entries: Vec<_> = std::iter::from_fn(|| self.pair()).collect();
        let is_below =
            |header: &Header| header.key.len() > path.len() && header.key.starts_with(path);
        while holds_headers && let Some(header) = self.header_if(is_below) {
            let key = match &header.key[path.len()..] {
                [only] => only.clone(),
                parts => parts.join(KEY_SEPARATOR).into(),
            };
            let section = if header.is_array {
                let lead = match entries.last() {
                    Some(last) => layout::tail_end(self.text, last.body.end..header.span.start),
                    None => layout::opening_end(self.text, start..header.span.start),
                };
                self.array_of_tables(header, lead)
            } else {
                self.table(&header)
            };
            entries.push(Entry { key, ..section });
        }
        entries
    }

    fn table(&mut self, header: &Header<'a>) -> Entry<'a> {
        let start = header.span.end;
        let entries = self.members(start, &header.key, header.is_array);
        let last = entries.last().map_or(start, |last| last.body.end);
        let end = layout::tail_end(self.text, last..next_token(self.text, last));
        let members = layout::children(self.text, start..end, entries);
        let table = Entry::bare(Value::Map(Arc::new(members)), start..end, Style::Section);
        Entry { head: header.span.start, ..table }
    }

    /// The comments above the first header go with the first table, as with the others.
    fn array_of_tables(&mut self, first: Header<'a>, start: usize) -> Entry<'a> {
        let mut tables = vec![self.table(&first)];
        while let Some(header) = self.header_if(|header| header.key == first.key) {
            tables.push(self.table(&header));
        }
        let mut end = start;
        let tables = tables.into_iter().map(|table| {
            let whole = std::mem::replace(&mut end, table.body.end)..table.body.end;
            table.into_node(self.text, whole)
        });
        let tables = Value::List(Arc::new(tables.collect()));
        Entry::bare(tables, start..end, Style::Section)
    }

    fn pair(&mut self) -> Option<Entry<'a>> {
        let head = self.events.peek()?.span().start();
        let mut key = self.key_part()?;
        while let Some(part) = self.key_part() {
            key.to_mut().extend([KEY_SEPARATOR, &part]);
        }
        self.next_if(EventKind::KeyValSep)?;
        Some(Entry { key, head, ..self.value()? })
    }

    /// `None` at the end of an array.
    fn value(&mut self) -> Option<Entry<'a>> {
        let first = self.events.next_if(|event| event.kind() != EventKind::ArrayClose)?;
        let (entries, value): (Vec<_>, fn(_) -> _) = match first.kind() {
            EventKind::ArrayOpen => (std::iter::from_fn(|| self.value()).collect(), Value::List),
            EventKind::InlineTableOpen => {
                (std::iter::from_fn(|| self.pair()).collect(), Value::Map)
            }
            _ => return Some(Entry::bare(self.scalar(&first), range(&first), Style::Inline)),
        };
        let (open, close) = (range(&first), range(&self.events.next()?));
        let children = layout::children(self.text, open.end..close.start, entries);
        Some(Entry::bare(value(Arc::new(children)), open.start..close.end, Style::Bracketed))
    }

    /// Integers are numbers. Floats keep their spelling, since TOML tells `1.0` from `1`.
    fn scalar(&mut self, event: &Event) -> Value<'a> {
        let (raw, mut decoded) = (self.raw(event), Cow::Borrowed(""));
        match raw.decode_scalar(&mut decoded, &mut self.error) {
            ScalarKind::String => Value::String(decoded),
            ScalarKind::Boolean(value) => Value::Bool(value),
            ScalarKind::Integer(IntegerRadix::Dec) => Value::Number(digits(raw.as_str())),
            _ => Value::Literal(raw.as_str().into()),
        }
    }
}
