//! Which code may run in this clone. Each approval is an empty file named by a digest, so those
//! of several branches stand side by side.

use std::path::PathBuf;

use anyhow::Result;

use super::code::Code;
use super::pool;
use crate::atomic;
use crate::repo::Repo;

const ALWAYS: &str = "always";

pub fn is_granted(repo: &Repo, code: &Code) -> Result<bool> {
    Ok(token(repo, code)?.exists() || folder(repo).join(ALWAYS).exists())
}

/// Whether anything has been approved in this clone.
pub fn exists(repo: &Repo) -> bool {
    folder(repo).exists()
}

/// Returns whether the approval is new.
pub fn grant(repo: &Repo, code: &Code) -> Result<bool> {
    atomic::write(&token(repo, code)?, b"")
}

/// Approves whatever this clone may come to hold.
pub fn grant_always(repo: &Repo) -> Result<()> {
    atomic::write(&folder(repo).join(ALWAYS), b"").map(drop)
}

/// What the code has installed goes too.
pub fn revoke_all(repo: &Repo) -> Result<()> {
    pool::remove(&folder(repo))?;
    pool::remove_folders(repo)
}

fn token(repo: &Repo, code: &Code) -> Result<PathBuf> {
    Ok(folder(repo).join(repo.blob_id(&code.identity())?.to_string()))
}

fn folder(repo: &Repo) -> PathBuf {
    repo.private_dir().join("trusted")
}
