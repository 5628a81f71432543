//! The isolation gate: it holds the sites in the tests to an allowlist that only shrinks by itself.

mod baseline;
mod faults;
mod renames;
mod scan;
mod seal;
mod shard;

use anyhow::Result;
use bstr::BString;

pub use scan::{Key, Scan};
pub use shard::Shard;

use super::{Fault, Findings, Gates, Project, python};
use crate::config::isolation::Isolation;
use seal::Seal;
use shard::Row;

/// The class of a site that nobody has looked at yet.
pub const TRANSITIONAL: &str = "transitional-sweep";

pub(super) fn derive(
    project: &Project,
    settings: &Isolation,
    facts: &python::Cache,
    gates: Gates,
) -> Result<Findings> {
    let scan = Scan::of(project, settings, facts)?;
    let gate = Gate::open(project, settings, &scan)?;
    if gates == Gates::Skip && !gate.may_be_stale() {
        return Ok(Findings::default());
    }
    gate.shrink_or_refuse()
}

/// The sites of a snapshot, and its allowlist as it will be written.
pub struct Gate<'a> {
    project: &'a Project<'a>,
    settings: &'a Isolation,
    scan: &'a Scan<'a>,
    pub shards: Vec<Shard>,
    seal: Option<Seal>,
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
        let (shards, mut unreadable) = Shard::read_all(project, &settings.allowlist)?;
        let seal = Seal::read(project, &settings.allowlist)?;
        let seal = seal.and_then(|read| read.map_err(|fault| unreadable.push(fault)).ok());
        let mut gate = Self { project, settings, scan, shards, seal, unreadable };
        gate.follow_renames()?;
        Ok(gate)
    }

    pub fn is_sealed(&self) -> bool {
        self.seal.is_some()
    }

    /// Records the caps if there are none yet.
    pub fn seal(self) -> Result<Findings> {
        let faults = self.faults(true)?;
        if !faults.is_empty() {
            return Ok(Findings::refusal(faults));
        }
        let first = (!self.is_sealed())
            .then(|| Seal::new(&self.class_totals()).file(&self.settings.allowlist));
        let mut findings = self.shrink()?;
        findings.files.extend(first);
        Ok(findings)
    }

    /// Rows hold what people wrote, and a fault may be the only reason why one looks drained.
    fn shrink_or_refuse(self) -> Result<Findings> {
        let faults = self.faults(self.is_sealed())?;
        if faults.is_empty() { self.shrink() } else { Ok(Findings::refusal(faults)) }
    }

    /// The files whose numbers went down.
    fn shrink(mut self) -> Result<Findings> {
        for row in self.shards.iter_mut().flat_map(|shard| &mut shard.rows) {
            row.count = self.scan.count(&row.key);
        }
        self.shards.iter_mut().for_each(Shard::drop_drained_rows);
        let mut files = self.edited_shards()?;
        files.extend(self.lowered_seal().map(|seal| seal.file(&self.settings.allowlist)));
        Ok(Findings { files, faults: Vec::new() })
    }

    /// Whether shrinking could change a file.
    fn may_be_stale(&self) -> bool {
        !self.unreadable.is_empty()
            || self.shards.iter().any(Shard::is_edited)
            || self.rows().any(|row| row.count == 0 || row.count > self.scan.count(&row.key))
            || self.lowered_seal().is_some()
    }

    fn lowered_seal(&self) -> Option<Seal> {
        self.seal.as_ref()?.lowered_to(&self.class_totals())
    }

    fn rows(&self) -> impl Iterator<Item = &Row> {
        self.shards.iter().flat_map(|shard| &shard.rows)
    }

    /// How many sites the rows of each class cover.
    fn class_totals(&self) -> seal::Totals<'_> {
        let mut totals = seal::Totals::new();
        for row in self.rows() {
            *totals.entry(&row.class).or_default() += self.scan.count(&row.key).min(row.count);
        }
        totals
    }

    fn edited_shards(&self) -> Result<Vec<(BString, Vec<u8>)>> {
        let edited = self.shards.iter().filter(|shard| shard.is_edited());
        edited.map(|shard| Ok((shard.path.clone(), shard.render()?))).collect()
    }
}
