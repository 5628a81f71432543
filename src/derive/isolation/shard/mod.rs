//! One file of the allowlist.

use anyhow::{Context, Result};
use bstr::BString;
use itertools::Itertools;
use serde::Deserialize;

use super::{Key, TRANSITIONAL};
use crate::config::RepoPath;
use crate::derive::python::sites::Kind;
use crate::derive::{Fault, Project};
use crate::merge::drivers::allowlist::Editor;
use crate::text::{file_name, printable};
use crate::yaml;

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "WrittenRow")]
pub struct Row {
    pub key: Key,
    pub count: usize,
    pub class: String,
    pub reason: String,
    /// Stays in its place until the shard is rendered, so that places still name rows.
    dropped: bool,
}

#[derive(Deserialize)]
#[serde(expecting = "a row with file, qualname, kind, count, class and reason")]
struct WrittenRow {
    file: String,
    qualname: String,
    kind: Kind,
    count: usize,
    class: String,
    reason: Option<String>,
}

impl From<WrittenRow> for Row {
    fn from(WrittenRow { file, qualname, kind, count, class, reason }: WrittenRow) -> Self {
        let key = Key { file, qualname, kind };
        Self { key, count, class, reason: reason.unwrap_or_default(), dropped: false }
    }
}

impl Row {
    pub fn transitional(key: Key, count: usize) -> Self {
        Self { key, count, class: TRANSITIONAL.into(), reason: String::new(), dropped: false }
    }

    pub fn is_transitional(&self) -> bool {
        self.class == TRANSITIONAL
    }
}

/// Other keys are the team's own, and are kept.
#[derive(Default, Deserialize)]
#[serde(expecting = "a shard with `rows`")]
struct Written {
    owns: Option<Vec<String>>,
    rows: Option<Vec<Row>>,
}

impl Written {
    fn parse(path: &[u8], bytes: &[u8]) -> Result<Self> {
        Ok(yaml::parse::<Option<Self>>(path, bytes)?.unwrap_or_default())
    }

    fn rows(&self) -> &[Row] {
        self.rows.as_deref().unwrap_or_default()
    }
}

/// `owns` and `rows` may be edited in place, and rows added at the end.
pub struct Shard {
    pub path: BString,
    pub owns: Option<Vec<String>>,
    pub rows: Vec<Row>,
    text: Vec<u8>,
    written: Written,
}

impl Shard {
    /// The shards, and a fault for each one that does not parse.
    pub(super) fn read_all(
        project: &Project,
        folder: &RepoPath,
    ) -> Result<(Vec<Self>, Vec<Fault>)> {
        let start = if folder.is_root() { 0 } else { folder.len() + 1 };
        let files = project.snapshot.under(folder).filter(|file| {
            file.is_file() && file.path.ends_with(b".yaml") && !file.path[start..].contains(&b'/')
        });
        let (mut reader, mut shards, mut faults) = (project.repo.reader(), Vec::new(), Vec::new());
        for file in files {
            match Self::parse(file.path.into(), reader.blob(file.id)?.into()) {
                Ok(shard) => shards.push(shard),
                Err(error) => faults.push(Fault::unparsed("shard", file.path, error.downcast()?)),
            }
        }
        Ok((shards, faults))
    }

    pub(super) fn parse(path: BString, text: Vec<u8>) -> Result<Self> {
        let written = Written::parse(&path, &text)?;
        Ok(Self { path, owns: written.owns.clone(), rows: written.rows().into(), text, written })
    }

    /// The file's name, less `.yaml`.
    pub fn name(&self) -> String {
        let name = file_name(&self.path);
        printable(name.strip_suffix(b".yaml").unwrap_or(name))
    }

    /// The line of each row that the file holds.
    pub(super) fn row_lines(&self) -> Vec<usize> {
        Editor::open(&self.text).map(|editor| editor.row_lines()).unwrap_or_default()
    }

    pub(super) fn drop_drained_rows(&mut self) {
        self.rows.iter_mut().for_each(|row| row.dropped = row.count == 0);
    }

    pub(super) fn is_edited(&self) -> bool {
        self.owns != self.written.owns || self.rows != self.written.rows()
    }

    /// The text with the edits made. It is read again, since an anchor can tie rows together.
    pub(super) fn render(&self) -> Result<Vec<u8>> {
        let says_what_it_should = |text: &Vec<u8>| {
            let kept = self.rows.iter().filter(|row| !row.dropped).sorted_by_key(|row| &row.key);
            Written::parse(&self.path, text).is_ok_and(|new| {
                new.owns == self.owns && new.rows().iter().sorted_by_key(|row| &row.key).eq(kept)
            })
        };
        self.edited_text().filter(says_what_it_should).with_context(|| {
            format!(
                "{}: cannot update this shard in place; write out its YAML aliases, and end its lines with LF or CRLF",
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
        for (at, row @ Row { key, .. }) in self.rows.iter().enumerate() {
            match self.written.rows().get(at) {
                None => editor.add_row(
                    [&key.file, &key.qualname, &key.kind.to_string()],
                    row.count,
                    &row.class,
                ),
                Some(_) if row.dropped => editor.drop_row(at),
                Some(old) => {
                    if old.count != row.count {
                        editor.set_count(at, row.count);
                    }
                    if old.key.file != key.file {
                        editor.set_file(at, &key.file);
                    }
                }
            }
        }
        Some(editor.finish().into())
    }
}

#[cfg(test)]
mod tests;
