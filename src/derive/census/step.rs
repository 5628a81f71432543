//! The census as a step of a plan: its file, its gate and the gate's baseline.

use anyhow::{Result, ensure};
use bstr::BString;

use super::baseline::Baseline;
use super::last_run::Inputs;
use super::render;
use super::suite::Suite;
use super::table::Table;
use crate::config::census::Census;
use crate::derive::python::Cache;
use crate::derive::{Findings, Gates, Project};

pub fn derive(
    project: &Project,
    settings: &Census,
    cache: &Cache,
    gates: Gates,
) -> Result<Findings> {
    let suite = Suite::load(project, settings)?;
    let inputs = Inputs::of(project, &suite);
    if inputs.change_nothing(cache) {
        return Ok(Findings::default());
    }
    let table = Table::take(&suite, &project.snapshot, cache)?;
    let baseline = Baseline::open(project, &table)?;
    let holds_back_a_change = baseline.may_be_stale();
    let mut findings = baseline.shrink_or_refuse()?;
    let census = settings.output.as_ref().map(|_| render::census(&table)).transpose()?;
    if findings.files.is_empty() && findings.faults.is_empty() {
        inputs.record(census.as_ref().map(|bytes| project.repo.blob_id(bytes)).transpose()?);
    }
    if gates == Gates::Skip && !holds_back_a_change {
        findings.faults.clear();
    }
    findings.files.extend(settings.output.iter().map(|path| path.as_str().into()).zip(census));
    Ok(findings)
}

/// The routing gate's baseline, with a row for each fault that it lacks.
pub fn baseline(project: &Project, settings: &Census) -> Result<Findings> {
    ensure!(
        !project.snapshot.entries().any(|file| file.unmerged),
        "some files are in conflict; resolve and stage them first"
    );
    let suite = Suite::load(project, settings)?;
    let table = Table::take(&suite, &project.snapshot, &Cache::new(project.repo))?;
    Baseline::open(project, &table)?.allow_all()
}

/// The test files that do not parse, each with the reason.
pub fn unparsed(project: &Project) -> Result<Vec<(BString, String)>> {
    let Some(settings) = &project.config.census else { return Ok(Vec::new()) };
    let suite = Suite::load(project, settings)?;
    let unparsed = Table::take(&suite, &project.snapshot, &Cache::new(project.repo))?.unparsed;
    Ok(unparsed
        .into_iter()
        .map(|(id, why)| (project.snapshot.numbered(id).path.into(), why))
        .collect())
}
