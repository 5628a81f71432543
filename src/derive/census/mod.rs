//! The consumer census: for each test module, the watched paths that it consumes outside its own
//! roots. The routing gate and the selection of tests build on it.

mod evidence;
mod layout;
mod registry;
mod render;
mod resolve;
mod runtime;
mod table;

use anyhow::Result;
use bstr::BString;

use super::{Findings, Gates, Project, python};
use crate::config::census::Census;
pub use layout::Layout;
pub use table::Table;

pub(super) fn derive(
    project: &Project,
    settings: &Census,
    cache: &python::Cache,
    _gates: Gates,
) -> Result<Findings> {
    let layout = Layout::load(project, settings)?;
    let table = Table::take(&layout, &project.snapshot, cache)?;
    Ok(Findings::file(&settings.output, render::census(&table)?))
}

/// The test files that do not parse, each with the reason.
pub fn unparsed(project: &Project) -> Result<Vec<(BString, String)>> {
    let Some(settings) = &project.config.census else { return Ok(Vec::new()) };
    let (layout, cache) = (Layout::load(project, settings)?, python::Cache::new(project.repo));
    let files = layout.test_files(&project.snapshot);
    let facts = cache.facts(&files.iter().map(|file| file.id).collect::<Vec<_>>())?;
    let reasons = files.iter().zip(facts).filter_map(|(file, facts)| {
        let error = facts.syntax_error.as_ref()?;
        Some((file.path.to_owned(), format!("line {}: {}", error.line, error.message)))
    });
    Ok(reasons.collect())
}
