//! A file with conflict markers, reduced to what does not depend on how they were drawn.

use bstr::ByteSlice;

use crate::merge::Labels;
use crate::text::{printable, without_bom};

pub struct Marked {
    /// The lines that remain on taking ours at every conflict, and on taking theirs.
    readings: [Vec<u8>; 2],
    pub labels: Labels,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Agreed,
    Ours,
    Base,
    Theirs,
}

impl Marked {
    /// `None` if the file has no conflict, or one that is not closed.
    pub fn read(file: &[u8], marker_size: usize) -> Option<Self> {
        let mut marked = Self { readings: Default::default(), labels: Labels::default() };
        let (mut part, mut has_conflict) = (Part::Agreed, false);
        for line in without_bom(file).lines() {
            let (next, label) = match (part, marker(line, marker_size)) {
                (Part::Agreed, Some((b'<', label))) => {
                    (Part::Ours, Some((&mut marked.labels.ours, label)))
                }
                (Part::Ours, Some((b'|', label))) => {
                    (Part::Base, Some((&mut marked.labels.base, label)))
                }
                (Part::Ours | Part::Base, Some((b'=', _))) => (Part::Theirs, None),
                (Part::Theirs, Some((b'>', label))) => {
                    (Part::Agreed, Some((&mut marked.labels.theirs, label)))
                }
                _ => {
                    marked.keep(line, part);
                    continue;
                }
            };
            if let Some((known, label)) = label {
                *known = printable(label.trim());
            }
            (part, has_conflict) = (next, true);
        }
        (has_conflict && part == Part::Agreed).then_some(marked)
    }

    fn keep(&mut self, line: &[u8], part: Part) {
        for (reading, own) in self.readings.iter_mut().zip([Part::Ours, Part::Theirs]) {
            if part == own || part == Part::Agreed {
                reading.extend_from_slice(line);
                reading.push(b'\n');
            }
        }
    }

    /// Any edit, and any conflict that has been settled, changes one of the readings.
    pub fn says_the_same_as(&self, other: &Self) -> bool {
        self.readings == other.readings
    }
}

/// The character of a marker line, and its label.
fn marker(line: &[u8], size: usize) -> Option<(u8, &[u8])> {
    let (run, label) = line.split_at_checked(size)?;
    let first = *run.first()?;
    (run.iter().all(|&byte| byte == first) && matches!(label, [] | [b' ', ..]))
        .then_some((first, label))
}
