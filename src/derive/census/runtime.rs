//! The runtime file: what each Python file was seen to open.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};

use super::link::{Link, LinkKind, Target};
use crate::config::RepoPath;
use crate::repo::Snapshot;
use crate::text::{printable, without_bom};

const DESCRIPTION: &str = "The watched files that each test file opens when it runs; refresh it with `trueup census capture`.";

#[derive(Default, Deserialize)]
#[serde(expecting = "an object with the keys `opens` and `schema_version`")]
pub struct Runtime {
    /// By test file. A source is here too, for what it opens while it is being imported.
    pub opens: BTreeMap<String, BTreeSet<String>>,
    #[serde(rename = "schema_version")]
    _version: Version,
}

#[derive(Default, Deserialize)]
#[serde(try_from = "u32")]
struct Version;

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(number: u32) -> Result<Self, String> {
        (number == 1).then_some(Self).ok_or(format!("schema version {number} is not known"))
    }
}

#[derive(Serialize)]
struct File<'a> {
    description: &'a str,
    generated_by: &'a str,
    opens: &'a BTreeMap<String, BTreeSet<String>>,
    schema_version: u32,
}

impl Runtime {
    pub fn parse(path: &RepoPath, bytes: &[u8]) -> Result<Self> {
        serde_json::from_slice(without_bom(bytes)).map_err(|error| {
            let (line, cause) = (error.line().max(1), printable(error.to_string()));
            anyhow!("{path}:{line}: {cause}; correct it, or `git rm -f` it and run `trueup census capture`")
        })
    }

    pub fn render(&self) -> Result<Vec<u8>> {
        let file = File {
            description: DESCRIPTION,
            generated_by: "trueup",
            opens: &self.opens,
            schema_version: 1,
        };
        Ok((serde_json::to_string_pretty(&file)? + "\n").into())
    }

    /// To the files that `file` opened and that are still tracked.
    pub fn links(&self, snapshot: &Snapshot, file: &[u8]) -> impl Iterator<Item = Link> {
        let paths = str::from_utf8(file).ok().and_then(|file| self.opens.get(file));
        let files =
            paths.into_iter().flatten().filter_map(|path| snapshot.number_of(path.as_bytes()));
        files.map(|file| Link { kind: LinkKind::Opened, target: Target::File(file) })
    }
}
