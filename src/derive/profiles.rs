//! Agent profiles.

use anyhow::Result;

use super::{Findings, Project};
use crate::config::profiles::Profiles;

pub(super) fn derive(_: &Project, _: &Profiles) -> Result<Findings> {
    Ok(Findings::default())
}
