//! The habits of a whole file: its byte-order mark, line ending and final newline.
//!
//! They are taken off before a merge and put back after it, each by the three-way choice.

use std::borrow::Cow;

use bstr::ByteSlice;

use crate::merge::engine::Sides;
use crate::text::BYTE_ORDER_MARK;

pub struct Envelope {
    pub has_mark: bool,
    /// The texts have LF, and the file is to have CRLF.
    converts_endings: bool,
    /// Some file ends in a CR of its own.
    ends_in_return: bool,
    pub lacks_final_newline: Sides<bool>,
    /// The line ending within the texts.
    pub newline: &'static str,
}

impl Envelope {
    /// The envelope of the result, and the texts without theirs.
    pub fn open(files: Sides<&str>) -> (Self, Sides<Cow<'_, str>>) {
        let texts = files.map(|file| file.strip_prefix(BYTE_ORDER_MARK).unwrap_or(file));
        let endings = texts.map(|text| {
            let crlf = if has_return(text) { text.matches("\r\n").count() } else { 0 };
            (crlf > 0).then(|| crlf == text.matches('\n').count())
        });
        // A file that mixes endings keeps each one as it is.
        let are_uniform = endings.into_iter().all(|uniform| uniform != Some(false));
        let envelope = Self {
            has_mark: chosen(files.map(|file| file.starts_with(BYTE_ORDER_MARK))),
            converts_endings: are_uniform && chosen(endings.map(|crlf| crlf.is_some())),
            ends_in_return: texts.into_iter().any(|text| text.ends_with('\r')),
            lacks_final_newline: texts.map(lacks_final_newline),
            newline: if are_uniform {
                "\n"
            } else {
                crate::merge::markers::line_ending(texts.ours.as_bytes())
            },
        };
        let bare = texts.map(|text| {
            let mut text = Cow::Borrowed(text);
            if are_uniform && has_return(&text) {
                text = text.replace("\r\n", "\n").into();
            }
            if lacks_final_newline(&text) {
                text.to_mut().push_str(envelope.newline);
            }
            text
        });
        (envelope, bare)
    }

    pub fn close(&self, mut text: Vec<u8>) -> Vec<u8> {
        if chosen(self.lacks_final_newline) && text.ends_with(self.newline.as_bytes()) {
            text.pop();
            // Where endings are mixed, the last may be CRLF whatever the others are.
            text.pop_if(|last| *last == b'\r' && !self.ends_in_return);
        }
        self.close_marked(text)
    }

    /// A conflict marker needs its line ending, and must be the first thing on its line.
    pub fn close_marked(&self, mut text: Vec<u8>) -> Vec<u8> {
        if self.converts_endings {
            text = text.replace("\n", "\r\n");
        }
        if self.has_mark
            && !text.starts_with(b"<<<")
            && !text.starts_with(BYTE_ORDER_MARK.as_bytes())
        {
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
