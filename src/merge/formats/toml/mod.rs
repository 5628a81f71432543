//! Reads TOML as it is laid out; [`nest`] then finds the data that this means.
//!
//! The tables of one parent may be scattered over a file, so the layout is flat: `[a.b]` and
//! `a.b = 1` are each one entry with a key of two parts. Only an array of tables holds the
//! headers that follow it.

mod events;
mod nest;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use toml_parser::decoder::{IntegerRadix, ScalarKind};
use toml_parser::parser::{Event, EventKind};
use toml_parser::{ParseError, Raw};

use self::events::{Events, range};
use super::document::{Document, ReadError};
use super::layout::{self, Entry, next_token};
use crate::merge::engine::{KEY_SEPARATOR, Style, Value};

pub fn read(text: &str) -> Result<Document<'_>, ReadError> {
    ReadError::check_size(text)?;
    ReadError::check_line_endings(text)?;
    let mut reader = Reader { text, events: Events::new(text), header: None };
    let members = reader.members(0, &[], true);
    if let Some(error) = reader.events.error {
        return Err(explain(text, &error));
    }
    let members = Value::Map(Arc::new(layout::children(text, 0..text.len(), members)));
    let root = Entry::bare(members, 0..text.len(), Style::Lines).into_node(text, 0..text.len());
    let data = nest::nest(&root)?;
    Ok(Document { data, ..Document::new(root, reader.events.comments) })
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

/// A string with nothing to decode. A lock file is mostly these, and the decoder is slow on them.
fn plain_string(raw: &str) -> Option<&str> {
    let text = raw.strip_prefix('"')?.strip_suffix('"')?;
    // With no early exit, the compiler tests many bytes at once.
    let is_special = |byte| matches!(byte, ..b' ' | b'"' | b'\\' | 0x7f);
    (!text.bytes().fold(false, |found, byte| found | is_special(byte))).then_some(text)
}

type Key<'a> = Vec<Cow<'a, str>>;

struct Header<'a> {
    key: Key<'a>,
    is_array: bool,
    span: Range<usize>,
}

struct Reader<'a> {
    text: &'a str,
    events: Events<'a>,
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
        self.raw(&event).decode_key(&mut part, &mut self.events.error);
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
        if let Some(text) = plain_string(raw.as_str()) {
            return Value::String(text.into());
        }
        match raw.decode_scalar(&mut decoded, &mut self.events.error) {
            ScalarKind::String => Value::String(decoded),
            ScalarKind::Boolean(value) => Value::Bool(value),
            ScalarKind::Integer(IntegerRadix::Dec) => Value::Number(digits(raw.as_str())),
            _ => Value::Literal(raw.as_str().into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_is_read_as_the_decoder_would() {
        let pieces = ["", "a", "é", "\"", "\"\"", "\\", "\\n", "\t", "\u{1}", "\u{7f}"];
        for (first, second) in itertools::iproduct!(pieces, pieces) {
            let text = format!("key = \"{first}{second}\"\n");
            let expected = text.parse::<::toml::Table>().ok();
            let expected = expected.as_ref().and_then(|table| table["key"].as_str());
            let document = read(&text).ok();
            let found = document.as_ref().and_then(|it| it.root.get("key")?.as_str());
            assert_eq!(found, expected, "{text:?}");
        }
    }
}
