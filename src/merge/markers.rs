//! Reads conflict markers, of any size. They nest in the base that git makes up for a criss-cross
//! merge. [`super::hunks`] writes them.

use std::ops::RangeInclusive;

use bstr::ByteSlice;

use super::engine::Side;

/// What a line is to the conflicts in its file.
#[derive(Clone, Copy, PartialEq)]
pub enum Role<'a> {
    Text,
    /// With the side that it names, and its label. `=======` names none.
    Marker(Option<(Side, &'a [u8])>),
}

/// Follows the conflicts of a file, line by line.
pub struct MarkerReader {
    sizes: RangeInclusive<usize>,
    /// For each open conflict, the size of its markers and the side that is being read.
    open: Vec<(usize, Side)>,
}

impl MarkerReader {
    pub fn new(sizes: RangeInclusive<usize>) -> Self {
        Self { sizes, open: Vec::new() }
    }

    pub fn read<'a>(&mut self, line: &'a [u8]) -> Role<'a> {
        let is_spaced = |rest: &[u8]| rest.first().is_none_or(u8::is_ascii_whitespace);
        let Some((symbol, size, label)) = marker(line).filter(|it| is_spaced(it.2)) else {
            return Role::Text;
        };
        let innermost = self.open.last_mut().filter(|(own_size, _)| *own_size == size);
        let named = match (symbol, innermost) {
            (b'<', _) if self.sizes.contains(&size) => {
                self.open.push((size, Side::Ours));
                Some(Side::Ours)
            }
            (b'|', Some((_, side @ Side::Ours))) => {
                *side = Side::Base;
                Some(Side::Base)
            }
            (b'=', Some((_, side @ (Side::Ours | Side::Base)))) => {
                *side = Side::Theirs;
                None
            }
            (b'>', Some(_)) => self.open.pop().and(Some(Side::Theirs)),
            _ => return Role::Text,
        };
        Role::Marker(named.map(|side| (side, label.trim())))
    }

    pub fn is_in_conflict(&self) -> bool {
        !self.open.is_empty()
    }

    /// Whether a line at this point remains for someone who takes `side` of every conflict.
    pub fn is_on(&self, side: Side) -> bool {
        self.open.iter().all(|&(_, open)| open == side)
    }
}

/// The symbol, the size and the rest of a line that starts like a marker.
pub fn marker(line: &[u8]) -> Option<(u8, usize, &[u8])> {
    let symbol = *line.first().filter(|symbol| b"<|=>".contains(symbol))?;
    let size = line.iter().take_while(|&&byte| byte == symbol).count();
    Some((symbol, size, &line[size..]))
}

/// The line ending that `text` uses, going by its first line.
pub fn line_ending(text: &[u8]) -> &'static str {
    match text.lines_with_terminator().next() {
        Some(line) if line.ends_with(b"\r\n") => "\r\n",
        _ => "\n",
    }
}
