//! The habits of a whole file: its byte-order mark, line ending and final newline.
//!
//! They are taken off before a merge and put back after it, each by the three-way choice.

use std::borrow::Cow;

use bstr::ByteSlice;

use super::engine::Sides;
use super::markers::line_ending;
use crate::text::BYTE_ORDER_MARK;

#[derive(Clone, Copy, Default)]
pub struct Habits {
    pub has_mark: bool,
    /// The texts have LF, and the file is to have CRLF.
    converts_endings: bool,
    /// Some file ends in a CR of its own.
    ends_in_return: bool,
    pub lacks_final_newline: Sides<bool>,
    /// The line ending within the texts.
    pub newline: &'static str,
}

impl Habits {
    /// For texts that have kept their own.
    pub fn none(newline: &'static str) -> Self {
        Self { newline, ..Self::default() }
    }

    /// The habits of the result, and the texts without theirs.
    pub fn take_off(files: Sides<&str>) -> (Self, Sides<Cow<'_, str>>) {
        let texts = files.map(|file| file.trim_prefix(BYTE_ORDER_MARK));
        let endings = texts.map(|text| {
            let crlf = if has_return(text) { text.matches("\r\n").count() } else { 0 };
            (crlf > 0).then(|| crlf == text.matches('\n').count())
        });
        // A file that mixes endings keeps each one as it is.
        let are_uniform = endings.into_iter().all(|uniform| uniform != Some(false));
        let habits = Self {
            has_mark: chosen(files.map(|file| file.starts_with(BYTE_ORDER_MARK))),
            converts_endings: are_uniform && chosen(endings.map(|crlf| crlf.is_some())),
            ends_in_return: texts.into_iter().any(|text| text.ends_with('\r')),
            lacks_final_newline: texts.map(lacks_final_newline),
            newline: if are_uniform { "\n" } else { line_ending(texts.ours.as_bytes()) },
        };
        let bare = texts.map(|text| {
            let mut text = Cow::Borrowed(text);
            if are_uniform && has_return(&text) {
                text = text.replace("\r\n", "\n").into();
            }
            if lacks_final_newline(&text) {
                text.to_mut().push_str(habits.newline);
            }
            text
        });
        (habits, bare)
    }

    pub fn put_back(&self, mut text: Vec<u8>) -> Vec<u8> {
        if chosen(self.lacks_final_newline) && text.ends_with(self.newline.as_bytes()) {
            text.pop();
            // Where endings are mixed, the last may be CRLF whatever the others are.
            text.pop_if(|last| *last == b'\r' && !self.ends_in_return);
        }
        self.with_endings(self.with_mark(text))
    }

    pub fn with_endings(&self, text: Vec<u8>) -> Vec<u8> {
        if self.converts_endings { text.replace("\n", "\r\n") } else { text }
    }

    pub fn with_mark(&self, mut text: Vec<u8>) -> Vec<u8> {
        if self.has_mark && !text.starts_with(BYTE_ORDER_MARK.as_bytes()) {
            text.splice(..0, BYTE_ORDER_MARK.bytes());
        }
        text
    }
}

fn has_return(text: &str) -> bool {
    memchr::memchr(b'\r', text.as_bytes()).is_some()
}

fn lacks_final_newline(text: &str) -> bool {
    !text.is_empty() && !text.ends_with('\n')
}

fn chosen(habits: Sides<bool>) -> bool {
    habits[habits.choose_or_ours()]
}
