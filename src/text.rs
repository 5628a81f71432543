//! Users' bytes as text.

use std::fmt::{Display, Write};

use bstr::ByteSlice;
use serde::Serializer;

pub const BYTE_ORDER_MARK: &str = "\u{feff}";

pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BYTE_ORDER_MARK.as_bytes()).unwrap_or(bytes)
}

/// The number, from 1, of the line that holds this offset.
pub fn line_at(bytes: &[u8], offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &bytes[..offset.min(bytes.len())]).count()
}

/// For `#[serde(serialize_with)]`, on a path or an object id.
pub fn as_text<S: Serializer>(value: &impl Display, output: S) -> Result<S::Ok, S::Error> {
    output.collect_str(value)
}

/// What follows the last `/` of a path.
pub fn file_name(path: &[u8]) -> &[u8] {
    path.rfind_byte(b'/').map_or(path, |slash| &path[slash + 1..])
}

/// Like [`file_name`], for a path or a pattern that is text.
pub fn file_name_str(path: &str) -> &str {
    &path[path.len() - file_name(path.as_bytes()).len()..]
}

/// The folders above a path, outermost first and without the top: `a`, `a/b` for `a/b/c`.
pub fn folders_of(path: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    memchr::memchr_iter(b'/', path).map(|end| &path[..end])
}

/// A path from the top, given one from `folder`. The top itself is empty.
pub fn path_in(folder: &[u8], path: &[u8]) -> Vec<u8> {
    let slash = if folder.is_empty() || path.is_empty() { "" } else { "/" };
    [folder, slash.as_bytes(), path].concat()
}

/// The reverse of [`path_in`].
pub fn path_below_folder<'p>(folder: &[u8], path: &'p [u8]) -> Option<&'p [u8]> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix(b"/") }
}

/// At most so many characters, and `…` for the rest.
pub fn shortened(mut text: String, characters: usize) -> String {
    if let Some((cut, _)) = text.char_indices().nth(characters) {
        text.replace_range(cut.., "…");
    }
    text
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a, b, c and 12 more`.
pub fn first_few(items: impl IntoIterator<Item: Display>) -> String {
    let mut items = items.into_iter();
    let shown = itertools::join(items.by_ref().take(3), ", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// A path, name or reason as one line that cannot steer a terminal.
pub fn printable(bytes: impl AsRef<[u8]>) -> String {
    escape(bytes.as_ref(), &[])
}

/// Like [`printable`], for a message or a diff: lines and tabs stay.
pub fn printable_lines(bytes: impl AsRef<[u8]>) -> String {
    escape(bytes.as_ref(), &['\n', '\t'])
}

fn escape(bytes: &[u8], kept: &[char]) -> String {
    let mut shown = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            if c.is_control() && !kept.contains(&c) {
                shown.extend(c.escape_default());
            } else {
                shown.push(c);
            }
        }
        let _ = write!(shown, "{}", chunk.invalid().escape_bytes());
    }
    shown
}

/// The known name that a mistyped one most resembles.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    known.into_iter().min_by_key(|name| strsim::damerau_levenshtein(typed, name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_and_stray_bytes_are_spelled_out() {
        assert_eq!(printable(b"a\n\x1b[0m\xff\xc3\xa9"), r"a\n\u{1b}[0m\xFFé");
        assert_eq!(printable_lines("a\n\tb\r"), "a\n\tb\\r");
    }
}
