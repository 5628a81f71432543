//! The consumer census: for each test module, the watched paths that it consumes outside its own
//! roots. The routing gate and the selection of tests build on it.

pub mod capture;
mod changes;
mod evidence;
mod gate;
mod layout;
mod reach;
mod registry;
mod render;
mod resolve;
mod routing;
mod runtime;
mod select;
mod table;
mod why;

use anyhow::Result;
use bstr::BString;

use super::{Findings, Gates, Project, python};
use crate::config::census::Census;
pub use changes::Changes;
use layout::Layout;
pub use select::Selector;
use table::Table;

pub(super) fn derive(
    project: &Project,
    settings: &Census,
    cache: &python::Cache,
    gates: Gates,
) -> Result<Findings> {
    let layout = Layout::load(project, settings)?;
    let table = Table::take(&layout, &project.snapshot, cache)?;
    let mut findings = match &settings.output {
        Some(output) => Findings::file(output, render::census(&table)?),
        None => Findings::default(),
    };
    if gates == Gates::Run {
        findings.faults = gate::faults(&table);
    }
    Ok(findings)
}

/// The test files that do not parse, each with the reason.
pub fn unparsed(project: &Project) -> Result<Vec<(BString, String)>> {
    let Some(settings) = &project.config.census else { return Ok(Vec::new()) };
    Selector::new(project, settings)?.unparsed()
}
