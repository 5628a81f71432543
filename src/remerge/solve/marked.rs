//! A file with conflict markers, reduced to what does not depend on how they were drawn.

use bstr::ByteSlice;

use crate::merge::markers::{MarkerReader, Role};
use crate::merge::{Labels, Side};
use crate::text::{printable, without_bom};

pub struct Marked {
    /// The lines that remain on taking ours at every conflict, and on taking theirs.
    readings: [Vec<u8>; 2],
    pub labels: Labels,
}

impl Marked {
    /// `None` if the file has no conflict, or one that is not closed.
    pub fn read(file: &[u8], marker_size: usize) -> Option<Self> {
        let mut marked = Self { readings: Default::default(), labels: Labels::default() };
        let mut reader = MarkerReader::new(marker_size..=marker_size);
        let mut has_conflict = false;
        for line in without_bom(file).lines() {
            match reader.read(line) {
                Role::Marker(Some((Side::Base, label))) => marked.labels.base = printable(label),
                Role::Marker(Some((Side::Ours, label))) => marked.labels.ours = printable(label),
                Role::Marker(Some((_, label))) => marked.labels.theirs = printable(label),
                Role::Marker(None) => has_conflict = true,
                Role::Text => {
                    let readings = marked.readings.iter_mut().zip([Side::Ours, Side::Theirs]);
                    for (reading, _) in readings.filter(|&(_, side)| reader.is_on(side)) {
                        reading.extend(line.iter().chain(b"\n"));
                    }
                }
            }
        }
        (has_conflict && !reader.is_in_conflict()).then_some(marked)
    }

    /// Any edit, and any conflict that has been settled, changes one of the readings.
    pub fn says_the_same_as(&self, other: &Self) -> bool {
        self.readings == other.readings
    }
}
