//! Holding the allowlist to its seal, and the seal to those of the parent commits.

use anyhow::Result;

use super::gate::Gate;
use super::seal::{Seal, path};
use crate::config::{self, Config};
use crate::derive::{Fault, Project};
use crate::repo::ObjectId;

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
