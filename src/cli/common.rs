//! What the commands share.

use anyhow::{Result, bail};
use clap::ValueEnum;

use crate::derive::{Feature, Project};
use crate::repo::Repo;
use crate::{config, terminal};

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// How a command that could run has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Fine = 0,
    /// A stale file, a gate fault or a conflict.
    Trouble = 1,
}

impl Status {
    pub fn fine_if(fine: bool) -> Self {
        if fine { Self::Fine } else { Self::Trouble }
    }
}

/// The index, for a command that needs these sections of its configuration.
pub fn staged_project<'r>(repo: &'r Repo, features: &[Feature]) -> Result<Project<'r>> {
    let project = Project::from_index(repo)?;
    let file = config::FILE;
    if !project.is_configured() && repo.root().join(file).exists() {
        bail!("{file} is not staged, and trueup reads only the index; run `git add {file}`");
    }
    if let Some(feature) = features.iter().find(|feature| !feature.is_on(&project.config)) {
        bail!("the staged {file} has no `{feature}` section; add one and run `git add {file}`");
    }
    if !project.is_configured() {
        terminal::note(format_args!(
            "there is no {file}, so nothing is turned on; `trueup init` writes one"
        ));
    }
    Ok(project)
}
