//! The consumer census.

use anyhow::Result;

use super::{Findings, Gates, Project, python};
use crate::config::census::Census;

pub(super) fn derive(_: &Project, _: &Census, _: &python::Cache, _: Gates) -> Result<Findings> {
    Ok(Findings::default())
}
