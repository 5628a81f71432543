//! Files that the repository's own commands write, run on the snapshot and only once approved.

pub mod approval;
mod folder;
mod job;
mod process;
mod program;
mod results;

use anyhow::{Context, Result, bail};

pub use job::Job;

use super::{Findings, Project};
use crate::config::RepoPath;
use crate::config::generators::Generator;
use crate::signals::Deferral;

pub(super) fn derive(project: &Project, generator: &Generator) -> Result<Findings> {
    let output = &generator.output;
    let job = Job::new(project, generator)?;
    if !approval::is_granted(project.repo, &job)? {
        bail!(
            "{output} may be stale: its generator, `{}`, is new or changed and not approved in this clone; \
             review it, then run `trueup trust`",
            job.command_line()
        );
    }
    let contents = results::get_or_make(project.repo, &job, || {
        project.repo.prefetch(job.files().map(|file| file.id));
        // An interrupt must not leave the command running, nor its folder behind.
        let signals = Deferral::begin();
        let folder = folder::fill(project.repo, job.files())?;
        process::run(generator, folder.path(), &signals)
    });
    let contents = contents
        .with_context(|| format!("cannot generate {output} with `{}`", job.command_line()))?;
    Ok(Findings::file(output, contents))
}

/// The outputs whose generators wait for `trueup trust`.
pub fn unapproved<'p>(project: &'p Project) -> Result<Vec<&'p RepoPath>> {
    let mut waiting = Vec::new();
    for generator in &project.config.generators {
        if !approval::is_granted(project.repo, &Job::new(project, generator)?)? {
            waiting.push(&generator.output);
        }
    }
    Ok(waiting)
}
