//! A merged file with contested parts, and the markers that git would draw around those.

use std::iter;

use bstr::ByteSlice;

use super::context::{ConflictStyle, Context};
use super::engine::{Side, Sides, chunks};
use super::habits::Habits;
use super::markers::line_ending;

/// Whole lines, but for the last of the file.
enum Hunk {
    Agreed(Vec<u8>),
    Contested(Sides<Vec<u8>>),
}

pub struct Hunks {
    hunks: Vec<Hunk>,
    habits: Habits,
}

impl Hunks {
    pub fn new(habits: Habits) -> Self {
        Self { hunks: Vec::new(), habits }
    }

    /// The two sides as a single conflict.
    pub fn whole(files: Sides<&[u8]>) -> Self {
        let mut hunks = Self::beside(files);
        hunks.push_contested(files);
        hunks
    }

    /// A conflict wherever the sides differ, so that taking one side throughout gives back that side.
    pub fn differences(files: Sides<&[u8]>) -> Self {
        if files.ours == files.theirs {
            return Self::whole(files);
        }
        let lines = files.map(|file| file.lines_with_terminator().collect::<Vec<_>>());
        let lines = lines.as_ref().map(Vec::as_slice);
        let mut hunks = Self::beside(files);
        for chunk in chunks(lines) {
            let texts = lines.zip(chunk.ranges).map(|(all, at)| all[at].concat());
            hunks.push(texts.as_ref().map(Vec::as_slice));
        }
        hunks
    }

    fn beside(Sides { ours, theirs, .. }: Sides<&[u8]>) -> Self {
        Self::new(Habits::none(line_ending(if ours.is_empty() { theirs } else { ours })))
    }

    /// Adds lines that are contested if the sides differ.
    pub fn push(&mut self, texts: Sides<&[u8]>) {
        if texts.ours == texts.theirs {
            self.push_agreed(texts.ours);
        } else {
            self.push_contested(texts);
        }
    }

    pub fn push_agreed(&mut self, text: &[u8]) {
        match self.hunks.last_mut() {
            Some(Hunk::Agreed(lines)) => lines.extend_from_slice(text),
            _ if text.is_empty() => {}
            _ => self.hunks.push(Hunk::Agreed(text.into())),
        }
    }

    pub fn push_contested(&mut self, texts: Sides<&[u8]>) {
        self.hunks.push(Hunk::Contested(texts.map(Vec::from)));
    }

    /// The text, if nothing in it is contested.
    pub fn agreed(&self) -> Option<&[u8]> {
        match &self.hunks[..] {
            [] => Some(&[]),
            [Hunk::Agreed(text)] => Some(text),
            _ => None,
        }
    }

    /// The file with `side` taken wherever it is contested.
    pub fn taking(&self, side: Side) -> Vec<u8> {
        let texts = self.hunks.iter().map(|hunk| match hunk {
            Hunk::Agreed(text) => text,
            Hunk::Contested(texts) => &texts[side],
        });
        self.habits.put_back(bstr::concat(texts))
    }

    /// The file with conflict markers.
    pub fn marked(mut self, context: &Context) -> Vec<u8> {
        // Nothing may precede a marker, so there a byte-order mark goes into each side.
        let with_mark = |text: &Vec<u8>| match text.is_empty() {
            true => Vec::new(),
            false => self.habits.with_mark(text.clone()),
        };
        match self.hunks.first_mut() {
            Some(Hunk::Agreed(text)) => *text = with_mark(text),
            Some(Hunk::Contested(texts)) => *texts = texts.as_ref().map(with_mark),
            None => {}
        }
        let mut marked = Vec::new();
        for hunk in &self.hunks {
            match hunk {
                Hunk::Agreed(text) => marked.extend_from_slice(text),
                Hunk::Contested(texts) => self.write_conflict(&mut marked, texts, context),
            }
        }
        self.habits.with_endings(marked)
    }

    fn write_conflict(&self, out: &mut Vec<u8>, texts: &Sides<Vec<u8>>, context: &Context) {
        let Sides { base, ours, theirs } = texts;
        let (style, newline) = (context.conflict_style(), self.habits.newline.as_bytes());
        let (head, tail) = match style {
            ConflictStyle::Diff3 => (0, 0),
            _ => shared_ends(ours, theirs),
        };
        out.extend_from_slice(&ours[..head]);
        let mut part = |marker: u8, label: &str, lines: &[u8]| {
            out.extend(iter::repeat_n(marker, context.marker_size.get().into()));
            if !label.is_empty() {
                out.push(b' ');
                out.extend_from_slice(label.as_bytes());
            }
            out.extend_from_slice(newline);
            out.extend_from_slice(lines);
            if !out.ends_with(b"\n") {
                out.extend_from_slice(newline);
            }
        };
        part(b'<', &context.labels.ours, &ours[head..ours.len() - tail]);
        if style != ConflictStyle::Merge {
            part(b'|', &context.labels.base, base);
        }
        part(b'=', "", &theirs[head..theirs.len() - tail]);
        part(b'>', &context.labels.theirs, &ours[ours.len() - tail..]);
    }
}

/// How many bytes of whole lines the sides share at their start and at their end. Equal sides
/// share none, or nothing would be left to show.
fn shared_ends(ours: &[u8], theirs: &[u8]) -> (usize, usize) {
    fn shared<'a>(pairs: impl Iterator<Item = (&'a [u8], &'a [u8])>) -> usize {
        pairs.take_while(|(ours, theirs)| ours == theirs).map(|(line, _)| line.len()).sum()
    }
    if ours == theirs {
        return (0, 0);
    }
    let head = shared(ours.lines_with_terminator().zip(theirs.lines_with_terminator()));
    let [ours, theirs] = [ours, theirs].map(|side| side[head..].lines_with_terminator().rev());
    (head, shared(ours.zip(theirs)))
}
