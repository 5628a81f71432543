//! The seal: a cap for each class, which no commit may raise.

use std::collections::BTreeMap;

use anyhow::Result;
use bstr::BString;
use serde::Deserialize;

use crate::config::RepoPath;
use crate::derive::{Fault, Project};
use crate::text::without_bom;

/// A number of sites for each class.
pub type Totals<'a> = BTreeMap<&'a str, usize>;

#[derive(PartialEq, Deserialize)]
pub struct Seal {
    pub caps: BTreeMap<String, usize>,
}

/// The path of a file of the allowlist.
pub fn path_in(folder: &RepoPath, name: &str) -> BString {
    format!("{}/{name}", folder.as_str()).trim_start_matches('/').into()
}

pub fn path(folder: &RepoPath) -> BString {
    path_in(folder, "seal.json")
}

impl Seal {
    pub fn new(totals: &Totals) -> Self {
        let used = totals.iter().filter(|(_, total)| **total > 0);
        Self { caps: used.map(|(class, total)| (class.to_string(), *total)).collect() }
    }

    /// None if there is no seal.
    pub fn read(project: &Project, folder: &RepoPath) -> Result<Option<Result<Self, Fault>>> {
        let damaged = |error: serde_json::Error| Fault {
            path: path(folder),
            line: Some(error.line()),
            message: format!("this seal does not parse: {error}"),
            source: None,
            remedy: "restore the file from the parent commit".into(),
        };
        Ok(project.read(path(folder))?.map(|bytes| Self::parse(&bytes).map_err(damaged)))
    }

    pub fn parse(bytes: &[u8]) -> serde_json::Result<Self> {
        serde_json::from_slice(without_bom(bytes))
    }

    pub fn cap(&self, class: &str) -> usize {
        self.caps.get(class).copied().unwrap_or(0)
    }

    /// None if no cap goes down.
    pub fn lowered_to(&self, totals: &Totals) -> Option<Self> {
        let lower = |(class, &cap): (&String, &usize)| {
            (class.clone(), totals.get(class.as_str()).map_or(0, |&total| total.min(cap)))
        };
        Some(Self { caps: self.caps.iter().map(lower).collect() }).filter(|new| new != self)
    }

    pub fn file(&self, folder: &RepoPath) -> (BString, Vec<u8>) {
        (path(folder), format!("{:#}\n", serde_json::json!({ "caps": self.caps })).into())
    }
}
