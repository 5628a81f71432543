//! What `census baseline`, `isolation baseline` and `isolation seal` share.

use anyhow::Result;

use super::check::show_faults;
use super::common::Status;
use super::write::stage_and_tell;
use crate::derive::{Feature, Findings, Project};
use crate::repo::Update;
use crate::{install, terminal};

pub(super) fn stage(
    project: &Project,
    feature: Feature,
    Findings { files, faults }: Findings,
    if_idle: &str,
) -> Result<Status> {
    if files.is_empty() && faults.is_empty() {
        terminal::note(if_idle);
    }
    let mut updates = Vec::new();
    for (path, contents) in files {
        updates.push(Update::contents(&project.snapshot, path, project.repo.plan_blob(contents)?));
    }
    stage_and_tell(project, &updates)?;
    // Without its driver, two branches that each shrink a list would conflict.
    if (faults.is_empty() || !updates.is_empty()) && install::serve_derived_files(project.repo)? {
        terminal::print("staged .gitattributes\n")?;
    }
    Ok(show_faults(feature, faults))
}
