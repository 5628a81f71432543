//! A file's byte-order mark, line endings and final newline, which are merged apart from its text.

use std::borrow::Cow;

use bstr::ByteSlice;

use crate::merge::engine::Sides;
use crate::text::BYTE_ORDER_MARK;

#[derive(Clone, Copy)]
pub struct Framing {
    byte_order_mark: bool,
    /// Every line ends so. In a file of mixed endings, each line keeps its own.
    crlf: bool,
    unterminated: bool,
}

impl Framing {
    pub fn of(file: &str) -> Self {
        Self {
            byte_order_mark: file.starts_with(BYTE_ORDER_MARK),
            crlf: file.contains("\r\n")
                && file.matches("\r\n").count() == file.matches('\n').count(),
            unterminated: !file.is_empty() && !file.ends_with('\n'),
        }
    }

    pub fn merge(sides: Sides<Self>) -> Self {
        let merged =
            |feature: fn(Self) -> bool| feature(sides[sides.map(feature).choose_or_ours()]);
        Self {
            byte_order_mark: merged(|framing| framing.byte_order_mark),
            crlf: merged(|framing| framing.crlf),
            unterminated: merged(|framing| framing.unterminated),
        }
    }

    /// The text as whole lines that end in LF.
    pub fn remove(file: &str) -> Cow<'_, str> {
        let framing = Self::of(file);
        let mut text = Cow::from(file.strip_prefix(BYTE_ORDER_MARK).unwrap_or(file));
        if framing.crlf {
            text = text.replace("\r\n", "\n").into();
        }
        if framing.unterminated {
            text.to_mut().push('\n');
        }
        text
    }

    /// A conflict marker needs its line ending.
    pub fn terminated(self) -> Self {
        Self { unterminated: false, ..self }
    }

    pub fn restore(self, text: &[u8]) -> Vec<u8> {
        let mut text = Cow::from(text);
        if self.unterminated {
            let last_ending = [&b"\r\n"[..], b"\n"].into_iter().find(|end| text.ends_with(end));
            let length = text.len() - last_ending.map_or(0, <[u8]>::len);
            text.to_mut().truncate(length);
        }
        if self.crlf {
            text = text.replace("\r\n", "\n").replace("\n", "\r\n").into();
        }
        [if self.byte_order_mark { BYTE_ORDER_MARK.as_bytes() } else { b"" }, &text].concat()
    }
}
