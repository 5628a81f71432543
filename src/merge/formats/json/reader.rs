//! Builds the tree of one value from the steps of a pull parser.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};

use super::twins::Twins;
use crate::merge::engine::{Node, Style, Value};
use crate::merge::formats::layout::{self, Entry};
use crate::merge::formats::{MAX_DEPTH, ReadError};

/// Reads the value that fills `place`. `standard` is `text` without its extras.
pub fn read_value<'a>(
    text: &'a str,
    standard: &[u8],
    place: Range<usize>,
    twin: Option<&Node<'a>>,
) -> Result<Entry<'a>, ReadError> {
    let standard = &standard[..place.end];
    let parser = Jiter::new(&standard[place.start..]);
    let mut reader = Reader { text, standard, parser, start: place.start };
    let entry =
        reader.entry(twin, 0).and_then(|entry| Ok(reader.parser.finish().map(|()| entry)?));
    entry.map_err(|stop| match stop {
        Stop::Invalid(error) => ReadError::at(text, reader.start + error.index, explain(&error)),
        Stop::TooDeep => ReadError::too_deep(text, reader.offset()),
    })
}

fn explain(error: &JiterError) -> String {
    use JsonErrorType::{
        ExpectedSomeIdent, LoneLeadingSurrogateInHexEscape, UnexpectedEndOfHexEscape,
    };
    match &error.error_type {
        JiterErrorType::JsonError(LoneLeadingSurrogateInHexEscape | UnexpectedEndOfHexEscape) => {
            "a \\u escape is half a surrogate pair".into()
        }
        JiterErrorType::JsonError(ExpectedSomeIdent) => "expected value".into(),
        cause => cause.to_string(),
    }
}

enum Stop {
    Invalid(JiterError),
    TooDeep,
}

impl From<JiterError> for Stop {
    fn from(error: JiterError) -> Self {
        Self::Invalid(error)
    }
}

struct Reader<'a, 's> {
    text: &'a str,
    standard: &'s [u8],
    parser: Jiter<'s>,
    /// Where the parser's input starts.
    start: usize,
}

impl<'a> Reader<'a, '_> {
    fn offset(&self) -> usize {
        self.start + self.parser.current_index()
    }

    fn entry(&mut self, twin: Option<&Node<'a>>, depth: usize) -> Result<Entry<'a>, Stop> {
        let first = self.parser.peek()?;
        let start = self.offset();
        let value = match first {
            _ if depth > MAX_DEPTH => return Err(Stop::TooDeep),
            Peek::Null => self.parser.known_null().map(|()| Value::Null)?,
            Peek::True | Peek::False => Value::Bool(self.parser.known_bool(first)?),
            Peek::String => Value::String(kept(self.text, start, self.parser.known_str()?)),
            Peek::Array | Peek::Object => {
                let value = match twin.filter(|twin| self.skip_if_same(twin)) {
                    Some(same) => same.value.clone(),
                    None if first == Peek::Array => self.list(Twins::among(twin), depth + 1)?,
                    None => self.map(Twins::among(twin), depth + 1)?,
                };
                return Ok(Entry::bare(value, start..self.offset(), Style::Bracketed));
            }
            _ => {
                self.parser.known_number_bytes(first)?;
                Value::Number(self.text[start..self.offset()].into())
            }
        };
        Ok(Entry::bare(value, start..self.offset(), Style::Inline))
    }

    fn skip_if_same(&mut self, twin: &Node) -> bool {
        let (start, body) = (self.offset(), twin.source.body());
        let end = start + body.len();
        let is_same = end <= self.standard.len() && self.text.get(start..end) == Some(body);
        if is_same {
            (self.parser, self.start) = (Jiter::new(&self.standard[end..]), end);
        }
        is_same
    }

    fn list(&mut self, mut twins: Twins<'_, 'a>, depth: usize) -> Result<Value<'a>, Stop> {
        let (start, mut items) = (self.offset(), Vec::with_capacity(twins.len()));
        let mut next = self.parser.known_array()?;
        while next.is_some() {
            let item = self.entry(twins.take_next(), depth)?;
            twins.continue_after(&self.text[item.body.clone()]);
            items.push(item);
            next = self.parser.array_step()?;
        }
        Ok(Value::List(self.children(start, items)))
    }

    fn map(&mut self, mut twins: Twins<'_, 'a>, depth: usize) -> Result<Value<'a>, Stop> {
        let (start, mut members) = (self.offset(), Vec::with_capacity(twins.len()));
        let (mut before, mut next) = (start, self.parser.known_object()?);
        while let Some(key) = next {
            let head =
                before + self.standard[before..].iter().take_while(|&&it| it != b'"').count();
            let key = kept(self.text, head, key);
            let value = self.entry(twins.take(&key), depth)?;
            members.push(Entry { key, head, ..value });
            (before, next) = (self.offset(), self.parser.next_key()?);
        }
        Ok(Value::Map(self.children(start, members)))
    }

    /// The children of the collection that was opened at `start` and has just been closed.
    fn children(&self, start: usize, entries: Vec<Entry<'a>>) -> Arc<Vec<Node<'a>>> {
        Arc::new(layout::children(self.text, start + 1..self.offset() - 1, entries))
    }
}

/// A string that opens at `quote`, borrowed from the text unless it has escapes.
fn kept<'a>(text: &'a str, quote: usize, decoded: &str) -> Cow<'a, str> {
    let raw = text.get(quote + 1..quote + 1 + decoded.len()).filter(|&raw| raw == decoded);
    raw.map_or_else(|| decoded.to_owned().into(), Cow::Borrowed)
}
