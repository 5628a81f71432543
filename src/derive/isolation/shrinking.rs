//! What the gate writes by itself: lower counts and caps, and the first seal.

use anyhow::Result;
use bstr::BString;

use super::gate::Gate;
use super::scan::Scan;
use super::seal::Seal;
use crate::config::isolation::Isolation;
use crate::derive::{Findings, Gates, Project, python};

pub fn derive(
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

impl Gate<'_> {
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

    /// Rows hold what people wrote, and a fault may be the only reason why one looks spent.
    fn shrink_or_refuse(self) -> Result<Findings> {
        let faults = self.faults(self.is_sealed())?;
        if faults.is_empty() { self.shrink() } else { Ok(Findings::refusal(faults)) }
    }

    /// The files whose numbers went down.
    pub(super) fn shrink(mut self) -> Result<Findings> {
        for row in self.shards.iter_mut().flat_map(|shard| &mut shard.rows) {
            row.count = self.scan.count(&row.key);
        }
        self.shards.iter_mut().for_each(|shard| shard.drop_rows(|row| row.count == 0));
        let mut files = self.edited_shards()?;
        files.extend(self.lowered_seal().map(|seal| seal.file(&self.settings.allowlist)));
        Ok(Findings { files, faults: Vec::new() })
    }

    /// Whether shrinking could change a file.
    fn may_be_stale(&self) -> bool {
        !self.unreadable.is_empty()
            || self.shards.iter().any(|shard| shard.is_edited())
            || self.rows().any(|row| row.count == 0 || row.count > self.scan.count(&row.key))
            || self.lowered_seal().is_some()
    }

    fn lowered_seal(&self) -> Option<Seal> {
        self.seal.as_ref()?.lowered_to(&self.class_totals())
    }

    pub(super) fn edited_shards(&self) -> Result<Vec<(BString, Vec<u8>)>> {
        self.shards.iter().filter_map(|shard| shard.update().transpose()).collect()
    }
}
