//! Matching. Each piece maps the set of places reached so far to the next, so nothing backtracks.

use smallvec::SmallVec;

use super::class::Class;

#[derive(Clone, Debug)]
pub enum Piece {
    Text(String),
    /// One character of a class.
    One(Class),
    /// Any run within a name.
    Star,
    /// Any run within a line, across folders.
    Globstar,
    Either(Vec<Vec<Piece>>),
    /// Once or more.
    Repeat(Box<Piece>),
    /// Takes nothing, and holds if these pieces do not match from here on.
    Unless(Vec<Piece>),
    /// Takes nothing, and holds before the end of a line.
    More,
    End,
}

/// Offsets into the path, ascending.
type Places = SmallVec<usize, 16>;

pub fn matches(pieces: &[Piece], path: &[u8]) -> bool {
    // Nearly every path fails on a pattern's literal start or end.
    match pieces {
        [Piece::Text(start), ..] if !path.starts_with(start.as_bytes()) => false,
        [.., Piece::Text(end)] if !path.ends_with(end.as_bytes()) => false,
        _ => advance(pieces, path, [0].into()).last() == Some(&path.len()),
    }
}

fn advance(pieces: &[Piece], path: &[u8], mut places: Places) -> Places {
    for piece in pieces {
        if places.is_empty() {
            break;
        }
        places = step(piece, path, &places);
    }
    places
}

fn step(piece: &Piece, path: &[u8], places: &Places) -> Places {
    let starts = places.iter().copied();
    match piece {
        Piece::Text(text) => {
            let found = starts.filter(|&at| path[at..].starts_with(text.as_bytes()));
            found.map(|at| at + text.len()).collect()
        }
        Piece::One(class) => {
            let units = starts.filter_map(|at| unit(path, at));
            units.filter(|&(unit, _)| class.holds(unit)).map(|(_, end)| end).collect()
        }
        Piece::Star => runs(path, places, name_end),
        Piece::Globstar => runs(path, places, line_end),
        Piece::Either(choices) => {
            sorted(choices.iter().flat_map(|choice| advance(choice, path, places.clone())))
        }
        Piece::Repeat(piece) => {
            let (mut seen, mut reached) = (vec![false; path.len() + 1], places.clone());
            while !reached.is_empty() {
                reached = step(piece, path, &reached);
                reached.retain(|at| !std::mem::replace(&mut seen[*at], true));
            }
            (0..seen.len()).filter(|&at| seen[at]).collect()
        }
        Piece::Unless(pieces) => {
            starts.filter(|&at| advance(pieces, path, [at].into()).is_empty()).collect()
        }
        Piece::More => starts.filter(|&at| at < line_end(path, at)).collect(),
        Piece::End => starts.filter(|&at| at == path.len()).collect(),
    }
}

fn sorted(places: impl Iterator<Item = usize>) -> Places {
    let mut places: Places = places.collect();
    places.sort_unstable();
    places.dedup();
    places
}

/// Every place from each start up to where its run must stop.
fn runs(path: &[u8], starts: &Places, stop: fn(&[u8], usize) -> usize) -> Places {
    let mut places = Places::new();
    for &start in starts {
        if places.last().is_none_or(|&covered| covered < start) {
            let stop = stop(path, start);
            let next = |&at: &usize| unit(path, at).map(|(_, end)| end).filter(|&end| end <= stop);
            places.extend(std::iter::successors(Some(start), next));
        }
    }
    places
}

fn name_end(path: &[u8], from: usize) -> usize {
    memchr::memchr(b'/', &path[from..]).map_or(path.len(), |at| from + at)
}

/// Where JavaScript's `.` stops.
pub fn line_end(path: &[u8], from: usize) -> usize {
    let is_break =
        |&at: &usize| matches!(path[at..], [b'\n' | b'\r', ..] | [0xe2, 0x80, 0xa8 | 0xa9, ..]);
    (from..path.len()).find(is_break).unwrap_or(path.len())
}

/// The character here and its end. JavaScript counts UTF-16 units, so an emoji is two characters;
/// each half stands here for two of its four bytes.
fn unit(path: &[u8], at: usize) -> Option<(char, usize)> {
    let is_second_half = || at >= 2 && bstr::decode_utf8(&path[at - 2..]).1 == 4;
    match bstr::decode_utf8(&path[at..]) {
        (_, 0) => None,
        (Some(c), length @ 1..=3) => Some((c, at + length)),
        (None, length) if !is_second_half() => Some((char::REPLACEMENT_CHARACTER, at + length)),
        _ => Some((char::REPLACEMENT_CHARACTER, at + 2)),
    }
}
