//! The options that point a command at commits instead of the index.

use anyhow::Result;

use crate::repo::{ObjectId, Repo};

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Commits {
    /// Use this commit instead of the index
    #[arg(long)]
    rev: Option<String>,
    /// Use each commit of this range instead of the index
    #[arg(long, value_name = "A..B")]
    pub range: Option<String>,
}

impl Commits {
    /// None stands for the index. A bare repository has none, and takes `HEAD` in its place.
    pub fn list(&self, repo: &Repo) -> Result<Option<Vec<ObjectId>>> {
        match (&self.rev, &self.range) {
            (Some(revision), _) => Ok(Some(vec![repo.resolve(revision)?])),
            (_, Some(range)) => repo.commits_in(range).map(Some),
            _ if repo.is_bare() => Ok(Some(vec![repo.resolve("HEAD")?])),
            _ => Ok(None),
        }
    }
}
