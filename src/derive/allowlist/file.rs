//! One file of an allowlist, edited in place.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use bstr::BString;
use itertools::Itertools;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::merge::drivers::allowlist::{Cell, Editor};
use crate::text::{file_name, printable};
use crate::yaml;

pub trait AllowlistRow: Clone + Ord + DeserializeOwned {
    /// The keys and values, in the order in which a new row has them.
    fn cells(&self) -> Vec<(&'static str, Cell)>;
}

/// Other keys are the team's own, and are kept.
#[derive(Deserialize)]
#[serde(expecting = "a mapping with `rows`")]
struct Written<R> {
    owns: Option<Vec<String>>,
    rows: Option<Vec<R>>,
}

impl<R: AllowlistRow> Written<R> {
    fn parse(path: &[u8], bytes: &[u8]) -> Result<Self> {
        Ok(yaml::parse::<Option<Self>>(path, bytes)?.unwrap_or(Self { owns: None, rows: None }))
    }

    fn rows(&self) -> &[R] {
        self.rows.as_deref().unwrap_or_default()
    }
}

/// `owns` and `rows` may be edited in place, and rows added at the end.
pub struct AllowlistFile<R> {
    pub path: BString,
    /// The only files that the rows may name.
    pub owns: Option<Vec<String>>,
    pub rows: Vec<R>,
    /// These stay in `rows` until the file is rendered, so that places still name rows.
    dropped: BTreeSet<usize>,
    text: Vec<u8>,
    written: Written<R>,
}

impl<R: AllowlistRow> AllowlistFile<R> {
    /// It fails with a [`yaml::Error`].
    pub fn parse(path: BString, text: Vec<u8>) -> Result<Self> {
        let written = Written::parse(&path, &text)?;
        let (owns, rows) = (written.owns.clone(), written.rows().into());
        Ok(Self { path, owns, rows, dropped: BTreeSet::new(), text, written })
    }

    /// The file's name, less `.yaml`.
    pub fn name(&self) -> String {
        printable(file_name(&self.path).trim_suffix(b".yaml"))
    }

    /// The line of each row that the file holds.
    pub fn row_lines(&self) -> Vec<usize> {
        Editor::open(&self.text).map(|editor| editor.row_lines()).unwrap_or_default()
    }

    pub fn drop_rows(&mut self, is_spent: impl FnMut(&R) -> bool) {
        self.dropped.extend(self.rows.iter().positions(is_spent));
    }

    pub fn is_edited(&self) -> bool {
        !self.dropped.is_empty()
            || self.owns != self.written.owns
            || self.rows != self.written.rows()
    }

    /// The path and the new contents, if there are edits.
    pub fn update(&self) -> Result<Option<(BString, Vec<u8>)>> {
        self.is_edited().then(|| Ok((self.path.clone(), self.render()?))).transpose()
    }

    /// The text with the edits made. It is read again, since an anchor can tie rows together.
    pub fn render(&self) -> Result<Vec<u8>> {
        let says_what_it_should = |text: &Vec<u8>| {
            let kept = self.rows.iter().enumerate().filter(|(at, _)| !self.dropped.contains(at));
            Written::<R>::parse(&self.path, text).is_ok_and(|new| {
                new.owns == self.owns && new.rows().iter().sorted().eq(kept.map(|it| it.1).sorted())
            })
        };
        self.edited_text().filter(says_what_it_should).with_context(|| {
            format!(
                "{}: cannot update this file in place; write out its YAML aliases, and end its lines with LF or CRLF",
                printable(&self.path)
            )
        })
    }

    fn edited_text(&self) -> Option<Vec<u8>> {
        let mut editor = Editor::open(&self.text)?;
        let owned = self.owns.iter().flatten().zip(self.written.owns.iter().flatten());
        for (at, (file, _)) in owned.enumerate().filter(|(_, (new, old))| new != old) {
            editor.set_owned(at, file);
        }
        for (at, row) in self.rows.iter().enumerate() {
            match self.written.rows().get(at) {
                None => editor.add_row(&row.cells()),
                Some(_) if self.dropped.contains(&at) => editor.drop_row(at),
                Some(old) => {
                    let changed =
                        row.cells().into_iter().zip(old.cells()).filter(|(new, old)| new != old);
                    changed.for_each(|((key, cell), _)| editor.set(at, key, &cell));
                }
            }
        }
        Some(editor.finish().into())
    }
}
