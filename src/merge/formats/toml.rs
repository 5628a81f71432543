//! Reads TOML twice: as the data that it means, and as it is laid out.
//!
//! The tables of one parent may be scattered over a file, so the layout is flat: `[a.b]` and
//! `a.b = 1` are each one entry with a key of two parts. Only an array of tables holds the
//! headers that follow it.

use std::borrow::Cow;
use std::iter::Peekable;
use std::ops::Range;
use std::sync::Arc;
use std::vec;

use toml::de::{DeTable, DeValue};
use toml_parser::decoder::{IntegerRadix, ScalarKind};
use toml_parser::parser::{Event, EventKind, parse_document};
use toml_parser::{Raw, Source as Input};

use super::layout::{self, Entry, next_token};
use super::{Document, MAX_DEPTH, ReadError};
use crate::merge::engine::{KEY_SEPARATOR, Node, Style, Value};

pub fn read(text: &str) -> Result<Document<'_>, ReadError> {
    ReadError::check_size(text)?;
    let data = read_data(text)?;
    let (mut events, mut remarks) = (Vec::new(), Vec::new());
    let mut keep = |event: Event| match event.kind() {
        EventKind::Comment => remarks.push(&text[range(&event)]),
        EventKind::Whitespace | EventKind::Newline | EventKind::ValueSep | EventKind::KeySep => {}
        _ => events.push(event),
    };
    // The text is valid and of limited depth: it has been read once already.
    parse_document(&Input::new(text).lex().into_vec(), &mut keep, &mut ());
    let mut reader = Reader { text, events: events.into_iter().peekable(), header: None };
    let members = reader.members(0, &[], true);
    let members = layout::children(text, 0..text.len(), members);
    let root = Entry::bare(Value::Map(Arc::new(members)), 0..text.len(), Style::Lines);
    Ok(Document {
        nested: Some(data),
        ..Document::new(root.into_node(text, 0..text.len()), remarks)
    })
}

fn read_data(text: &str) -> Result<Node<'_>, ReadError> {
    let table = DeTable::parse(text).map_err(|error| {
        let at = error.span().map_or(0, |span| span.start);
        if error.message().contains("recurs") {
            ReadError {
                past_limit: true,
                ..ReadError::at(text, at, "nested deeper than TOML's limit of 80 levels")
            }
        } else {
            ReadError::at(text, at, error.message())
        }
    })?;
    data(text, DeValue::Table(table.into_inner()), 0..0, 0)
}

fn data<'a>(
    text: &'a str,
    value: DeValue<'a>,
    span: Range<usize>,
    depth: usize,
) -> Result<Node<'a>, ReadError> {
    if depth > MAX_DEPTH {
        return Err(ReadError::too_deep(text, span.start));
    }
    let inner = |value: toml::Spanned<DeValue<'a>>| {
        let span = value.span();
        data(text, value.into_inner(), span, depth + 1)
    };
    Ok(match value {
        DeValue::String(text) => Node::string(text),
        DeValue::Boolean(value) => Value::Bool(value).into(),
        DeValue::Integer(number) if number.radix() == 10 => {
            Value::Number(digits(&text[span])).into()
        }
        DeValue::Array(items) => {
            Node::list(items.into_iter().map(inner).collect::<Result<Vec<_>, _>>()?)
        }
        DeValue::Table(table) => {
            let members =
                table.into_iter().map(|(key, value)| Ok(inner(value)?.with_key(key.into_inner())));
            Node::map(members.collect::<Result<Vec<_>, _>>()?)
        }
        _ => Value::Literal(text[span].into()).into(),
    })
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
        self.raw(&event).decode_key(&mut part, &mut ());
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
            key = [key, part].join(KEY_SEPARATOR).into();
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
    fn scalar(&self, event: &Event) -> Value<'a> {
        let (raw, mut decoded) = (self.raw(event), Cow::Borrowed(""));
        match raw.decode_scalar(&mut decoded, &mut ()) {
            ScalarKind::String => Value::String(decoded),
            ScalarKind::Boolean(value) => Value::Bool(value),
            ScalarKind::Integer(IntegerRadix::Dec) => Value::Number(digits(raw.as_str())),
            _ => Value::Literal(raw.as_str().into()),
        }
    }
}
