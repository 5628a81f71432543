//! Which generators may run in this clone. Each approval is an empty file named by a digest, so
//! those of several branches stand side by side.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::Job;
use crate::atomic;
use crate::repo::Repo;

pub(super) fn is_granted(repo: &Repo, job: &Job) -> Result<bool> {
    Ok(token(repo, job)?.exists())
}

/// Returns whether the approval is new.
pub fn grant(repo: &Repo, job: &Job) -> Result<bool> {
    atomic::write(&token(repo, job)?, b"")
}

pub fn revoke_all(repo: &Repo) -> Result<()> {
    match fs::remove_dir_all(folder(repo)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", folder(repo).display())),
    }
}

fn token(repo: &Repo, job: &Job) -> Result<PathBuf> {
    Ok(folder(repo).join(repo.blob_id(&job.code_identity()?)?.to_string()))
}

fn folder(repo: &Repo) -> PathBuf {
    repo.private_dir().join("trusted")
}
