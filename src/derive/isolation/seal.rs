//! The seal: a cap for each class, which no commit may raise.

use std::collections::BTreeMap;

use anyhow::Result;
use bstr::BString;
use serde::Deserialize;

use super::Gate;
use crate::config::{self, Config, RepoPath};
use crate::derive::{Fault, Project};
use crate::repo::ObjectId;
use crate::text::without_bom;

/// A number of sites for each class.
pub type Totals<'a> = BTreeMap<&'a str, usize>;

#[derive(PartialEq, Deserialize)]
pub struct Seal {
    caps: BTreeMap<String, usize>,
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

    fn parse(bytes: &[u8]) -> serde_json::Result<Self> {
        serde_json::from_slice(without_bom(bytes))
    }

    fn cap(&self, class: &str) -> usize {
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

impl Gate<'_> {
    pub(super) fn seal_faults(&self) -> Result<Vec<Fault>> {
        let fault = |message: String, remedy: &str| Fault {
            path: path(&self.settings.allowlist),
            message,
            remedy: remedy.into(),
            ..Fault::default()
        };
        let mut earlier = Vec::new();
        for parent in self.project.parents()? {
            earlier.extend(self.seal_of(parent)?);
        }
        let Some(seal) = &self.seal else {
            let remedy = "a sealed allowlist stays sealed; restore the file from the parent commit";
            return Ok(earlier
                .first()
                .map(|_| fault("the seal was removed".into(), remedy))
                .into_iter()
                .collect());
        };
        let exceeded =
            self.class_totals().into_iter().filter(|(class, total)| *total > seal.cap(class));
        let exceeded = exceeded.map(|(class, total)| {
            let message =
                format!("the class `{class}` is above its cap of {}, at {total}", seal.cap(class));
            fault(message, "the allowlist is sealed; fix the new site, or another of this class")
        });
        let raised = seal.caps.iter().filter_map(|(class, &cap)| {
            let before = earlier.iter().map(|seal| seal.cap(class)).max().filter(|&it| it < cap)?;
            let message = format!("the cap of `{class}` was raised from {before} to {cap}");
            Some(fault(message, "caps only go down; restore it, and fix the new site"))
        });
        Ok(exceeded.chain(raised).collect())
    }

    /// A commit's seal, wherever that commit's own configuration keeps it.
    fn seal_of(&self, commit: ObjectId) -> Result<Option<Seal>> {
        let Project { repo, snapshot, .. } = self.project;
        let ours = snapshot.get(config::FILE).map(|file| file.id);
        let theirs = repo.id_at(commit, config::FILE)?.filter(|&id| Some(id) != ours);
        let theirs = theirs.map(|id| repo.blob(id)).transpose()?;
        let theirs = theirs.and_then(|bytes| Config::parse(&bytes).ok()?.isolation);
        let folder = &theirs.as_ref().unwrap_or(self.settings).allowlist;
        let bytes = repo.id_at(commit, path(folder))?.map(|id| repo.blob(id)).transpose()?;
        // A damaged seal in the past must not block the commit that mends it.
        Ok(bytes.and_then(|bytes| Seal::parse(&bytes).ok()))
    }
}
