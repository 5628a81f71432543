//! Shares out the text between values, which the parsers skip, among the entries around it.
//!
//! An entry gets the comments above it, and its comma and the rest of its last line.

use std::borrow::Cow;
use std::mem;
use std::ops::Range;

use smallvec::SmallVec;

use crate::merge::engine::{Node, Source, Style, Value};

const LONG_LIST: usize = 1024;

/// An entry whose surroundings are not yet known.
pub struct Entry<'a> {
    pub key: Cow<'a, str>,
    pub value: Value<'a>,
    /// Where its key, dash or header starts.
    pub head: usize,
    pub body: Range<usize>,
    pub style: Style,
}

impl<'a> Entry<'a> {
    /// An entry that is only a value.
    pub fn bare(value: Value<'a>, body: Range<usize>, style: Style) -> Self {
        Self { key: Cow::Borrowed(""), value, head: body.start, body, style }
    }

    pub fn into_node(self, text: &'a str, whole: Range<usize>) -> Node<'a> {
        let source = Source::new(text, whole, self.head, self.body, self.style);
        Node { key: self.key, value: self.value, source }
    }
}

/// The children of a collection, which lie in `inside`: between its brackets, if it has any.
pub fn children<'a>(text: &'a str, inside: Range<usize>, entries: Vec<Entry<'a>>) -> Vec<Node<'a>> {
    children_ending(text, inside, entries, |entry, next| tail_end(text, entry.body.end..next))
}

/// Like [`children`], where `end_of` says where an entry ends, given where the next one starts.
pub fn children_ending<'a>(
    text: &'a str,
    inside: Range<usize>,
    entries: Vec<Entry<'a>>,
    end_of: impl Fn(&Entry, usize) -> usize,
) -> Vec<Node<'a>> {
    let count = entries.len();
    let nexts = entries.iter().skip(1).map(|next| next.head).chain([inside.end]);
    let ends: SmallVec<usize, 16> =
        entries.iter().zip(nexts).map(|(entry, next)| end_of(entry, next)).collect();
    let mut start = entries.first().map_or(0, |first| opening_end(text, inside.start..first.head));
    let nodes = entries
        .into_iter()
        .enumerate()
        .map(|(at, entry)| entry.into_node(text, mem::replace(&mut start, ends[at])..ends[at]));
    // `collect` reuses the entries' memory, spare room and all. Many short lists would waste much.
    if count >= LONG_LIST {
        return nodes.collect();
    }
    let mut exact = Vec::with_capacity(count);
    exact.extend(nodes);
    exact
}

/// The opening takes the rest of its line, and comments that a blank line parts from the first entry.
pub fn opening_end(text: &str, gap: Range<usize>) -> usize {
    let mut end = tail_end(text, gap.clone());
    let mut is_blank = false;
    for (at, byte) in outside_comments(text, end..gap.end) {
        if byte == b'\n' && mem::replace(&mut is_blank, true) {
            end = at + 1;
        }
        is_blank &= byte.is_ascii_whitespace();
    }
    end
}

/// Where the tail ends that starts this gap: after the comma, and after the line if that ends here.
pub fn tail_end(text: &str, gap: Range<usize>) -> usize {
    let at_line_start = gap.start == 0 || text.as_bytes()[gap.start - 1] == b'\n';
    let mut line_end = at_line_start.then_some(gap.start);
    let mut comma_end = None;
    for (at, byte) in outside_comments(text, gap.clone()) {
        match byte {
            b',' => (comma_end, line_end) = (Some(at + 1), None),
            b'\n' if comma_end.is_some() => return at + 1,
            b'\n' => line_end = line_end.or(Some(at + 1)),
            _ => {}
        }
    }
    line_end.or(comma_end).unwrap_or(gap.start)
}

/// Where the next YAML or TOML token starts.
pub fn next_token(text: &str, from: usize) -> usize {
    let is_token = |&(_, byte): &(usize, u8)| !byte.is_ascii_whitespace() && byte != b'#';
    outside_comments(text, from..text.len()).find(is_token).map_or(text.len(), |(at, _)| at)
}

/// The first `wanted` in a gap between values.
pub fn find(text: &str, gap: Range<usize>, wanted: u8) -> Option<usize> {
    outside_comments(text, gap).find(|&(_, byte)| byte == wanted).map(|(at, _)| at)
}

/// The bytes of a gap between values. Of a comment, only the first byte is given.
fn outside_comments(text: &str, gap: Range<usize>) -> impl Iterator<Item = (usize, u8)> {
    let bytes = &text.as_bytes()[..gap.end];
    let mut next = gap.start;
    std::iter::from_fn(move || {
        let (at, byte) = (next, *bytes.get(next)?);
        next += if matches!(byte, b'#' | b'/') { comment_length(&bytes[at..]) } else { 1 };
        Some((at, byte))
    })
}

#[cold]
fn comment_length(text: &[u8]) -> usize {
    match text {
        [b'#', ..] | [b'/', b'/', ..] => memchr::memchr(b'\n', text).unwrap_or(text.len()),
        [b'/', b'*', inner @ ..] => memchr::memmem::find(inner, b"*/").map_or(1, |at| at + 4),
        _ => 1,
    }
}
