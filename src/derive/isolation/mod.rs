//! The isolation gate.

use anyhow::Result;

use super::{Findings, Project, python};
use crate::config::isolation::Isolation;

pub(super) fn derive(_: &Project, _: &Isolation, _: &python::Cache) -> Result<Findings> {
    Ok(Findings::default())
}
