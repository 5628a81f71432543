//! The sites of a snapshot together with its allowlist.

use std::collections::BTreeSet;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::scan::{Key, Scan};
use super::seal::{self, Seal};
use super::shard::{self, Row, Shard};
use crate::config::isolation::Isolation;
use crate::derive::{Fault, Project, allowlist};

/// Its allowlist is as it will be written.
pub struct Gate<'a> {
    pub(super) project: &'a Project<'a>,
    pub(super) settings: &'a Isolation,
    pub(super) scan: &'a Scan<'a>,
    pub shards: Vec<Shard>,
    pub(super) seal: Option<Seal>,
    /// The shards, or the seal, whose contents are unknown.
    pub unreadable: Vec<Fault>,
}

impl<'a> Gate<'a> {
    /// Reads the allowlist, and points the rows of renamed files at their new names.
    pub fn open(
        project: &'a Project<'a>,
        settings: &'a Isolation,
        scan: &'a Scan<'a>,
    ) -> Result<Self> {
        let (shards, mut unreadable) = shard::read_all(project, &settings.allowlist)?;
        let seal = Seal::read(project, &settings.allowlist)?;
        let seal = seal.and_then(|read| read.map_err(|fault| unreadable.push(fault)).ok());
        let mut gate = Self { project, settings, scan, shards, seal, unreadable };
        gate.follow_renames()?;
        Ok(gate)
    }

    pub fn is_sealed(&self) -> bool {
        self.seal.is_some()
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = &Row> {
        self.shards.iter().flat_map(|shard| &shard.rows)
    }

    /// How many sites the rows of each class cover.
    pub(super) fn class_totals(&self) -> seal::Totals<'_> {
        let mut totals = seal::Totals::new();
        for row in self.rows() {
            *totals.entry(&row.class).or_default() += self.scan.count(&row.key).min(row.count);
        }
        totals
    }

    fn follow_renames(&mut self) -> Result<()> {
        let owned = self.shards.iter().flat_map(|shard| shard.owns.iter().flatten());
        let renames =
            allowlist::renames(self.project, self.stranded_files(), owned.map(String::as_str))?;
        if renames.is_empty() {
            return Ok(());
        }
        let mut listed: FxHashSet<Key> = self.rows().map(|row| row.key.clone()).collect();
        for shard in &mut self.shards {
            for row in &mut shard.rows {
                // Where somebody has written the new row already, the old one just goes.
                if let Some(file) = renames.get(&row.key.file)
                    && listed.insert(Key { file: file.clone(), ..row.key.clone() })
                {
                    row.key.file.clone_from(file);
                }
            }
            let Some(owns) = &mut shard.owns else { continue };
            let left_behind: FxHashSet<_> = shard.rows.iter().map(|row| &row.key.file).collect();
            for file in owns.iter_mut().filter(|file| !left_behind.contains(&**file)) {
                if let Some(new) = renames.get(file) {
                    file.clone_from(new);
                }
            }
        }
        Ok(())
    }

    /// The files that are gone, and that have a row which would fit an unlisted site elsewhere.
    fn stranded_files(&self) -> BTreeSet<&str> {
        let listed: FxHashSet<_> = self.rows().map(|row| &row.key).collect();
        let unlisted = self.scan.sites.keys().filter(|key| !listed.contains(key));
        let unlisted: FxHashSet<_> = unlisted.map(|key| (&key.qualname, key.kind)).collect();
        let fitting =
            listed.into_iter().filter(|key| unlisted.contains(&(&key.qualname, key.kind)));
        fitting
            .map(|key| key.file.as_str())
            .filter(|file| self.project.snapshot.get(file).is_none())
            .collect()
    }
}
