//! The files of the allowlist, and their rows.

use anyhow::Result;
use serde::Deserialize;

use super::scan::Key;
use crate::config::RepoPath;
use crate::derive::allowlist::{AllowlistFile, AllowlistRow, Cell};
use crate::derive::python::sites::Kind;
use crate::derive::{Fault, Project};

/// The class of a site that nobody has looked at yet.
pub const TRANSITIONAL: &str = "transitional-sweep";

pub type Shard = AllowlistFile<Row>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(from = "WrittenRow")]
pub struct Row {
    pub key: Key,
    pub count: usize,
    pub class: String,
    pub reason: String,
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
        Self { key: Key { file, qualname, kind }, count, class, reason: reason.unwrap_or_default() }
    }
}

impl Row {
    pub fn transitional(key: Key, count: usize) -> Self {
        Self { key, count, class: TRANSITIONAL.into(), reason: String::new() }
    }

    pub fn is_transitional(&self) -> bool {
        self.class == TRANSITIONAL
    }
}

impl AllowlistRow for Row {
    fn cells(&self) -> Vec<(&'static str, Cell)> {
        let Self { key, count, class, reason } = self.clone();
        vec![
            ("file", Cell::Text(key.file)),
            ("qualname", Cell::Text(key.qualname)),
            ("kind", Cell::Text(key.kind.to_string())),
            ("count", Cell::Count(count)),
            ("class", Cell::Text(class)),
            ("reason", Cell::Text(reason)),
        ]
    }
}

/// The shards, and a fault for each one that does not parse.
pub fn read_all(project: &Project, folder: &RepoPath) -> Result<(Vec<Shard>, Vec<Fault>)> {
    let start = if folder.is_root() { 0 } else { folder.len() + 1 };
    let files = project.snapshot.under(folder).filter(|file| {
        file.is_file() && file.path.ends_with(b".yaml") && !file.path[start..].contains(&b'/')
    });
    let (mut reader, mut shards, mut faults) = (project.repo.reader(), Vec::new(), Vec::new());
    for file in files {
        match Shard::parse(file.path.into(), reader.blob(file.id)?.into()) {
            Ok(shard) => shards.push(shard),
            Err(error) => faults.push(Fault::unparsed("shard", file.path, error.downcast()?)),
        }
    }
    Ok((shards, faults))
}
