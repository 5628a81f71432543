//! The temporary folder in which a generator runs.

use std::ffi::OsStr;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::Path;

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use crate::repo::{Entry, Mode, Repo, path_below};
use crate::text::printable;

/// A folder that holds exactly these files.
pub(super) fn fill<'a>(repo: &Repo, files: impl Iterator<Item = &'a Entry<'a>>) -> Result<TempDir> {
    let folder = tempfile::Builder::new().prefix("trueup-").tempdir();
    let folder = folder.context("cannot make a temporary folder (check TMPDIR)")?;
    let (mut reader, mut links) = (repo.reader(), Vec::new());
    for entry in files {
        let path = path_below(folder.path(), entry.path)?;
        let placed = place(&path, entry.mode, reader.blob(entry.id)?);
        placed.with_context(|| format!("cannot write {}", path.display()))?;
        if entry.mode == Mode::Symlink {
            links.push((entry.path, path));
        }
    }
    // A link that leads out would let a commit copy any file of this machine into the output.
    let inside = folder.path().canonicalize()?;
    for (name, path) in links {
        if !path.canonicalize().is_ok_and(|target| target.starts_with(&inside)) {
            bail!(
                "the symbolic link {} leads outside the generator's `tools` and `inputs`; list its target or leave it out",
                printable(name)
            );
        }
    }
    Ok(folder)
}

fn place(path: &Path, mode: Mode, blob: &[u8]) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let permissions = match mode {
        Mode::Symlink => return symlink(OsStr::from_bytes(blob), path),
        Mode::Executable => 0o755,
        Mode::File | Mode::Submodule => 0o644,
    };
    OpenOptions::new().write(true).create_new(true).mode(permissions).open(path)?.write_all(blob)
}
