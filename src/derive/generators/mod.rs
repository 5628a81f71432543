//! Generators.

use anyhow::Result;

use super::{Findings, Project};
use crate::config::generators::Generator;

pub(super) fn derive(_: &Project, _: &Generator) -> Result<Findings> {
    Ok(Findings::default())
}
