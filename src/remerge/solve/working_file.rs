//! Whether a file in conflict is still as a program left it, or holds a person's work.

use std::ffi::OsStr;
use std::fs;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;

use anyhow::{Context as _, Result};

use super::marked::Marked;
use crate::merge::{Context, Sides, by_line};
use crate::repo::{ObjectId, Repo};
use crate::text::printable;

/// The working file, stored as git would store it.
pub fn blob(repo: &Repo, path: &[u8]) -> Result<Option<ObjectId>> {
    let Ok(file) = repo.working_path(path) else { return Ok(None) };
    let bytes = match fs::read(file) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::IsADirectory) => {
            return Ok(None);
        }
        read => read.with_context(|| format!("cannot read {}", printable(path)))?,
    };
    let store = repo.git(["-c", "core.safecrlf=false", "hash-object", "-w", "--stdin", "--path"]);
    Ok(Some(store.arg(OsStr::from_bytes(path)).stdin(bytes).text()?.parse()?))
}

/// Whether the file is what some merge of these blobs leaves: the driver's own, the line merge's,
/// the last that git ran, or that of `git checkout --merge`.
pub fn is_untouched(
    repo: &Repo,
    working: &Marked,
    blobs: [ObjectId; 3],
    own_marks: Option<&[u8]>,
    context: &Context,
) -> Result<bool> {
    let is_working = |file: &[u8]| {
        Marked::read(file, context.marker_size.get().into())
            .is_some_and(|marked| marked.says_the_same_as(working))
    };
    if own_marks.is_some_and(is_working) {
        return Ok(true);
    }
    let texts = repo.blobs(blobs)?;
    let recorded = || {
        let name = [b"AUTO_MERGE:", context.path.as_slice()].concat();
        repo.git(["cat-file", "blob"]).arg(OsStr::from_bytes(&name)).run()
    };
    Ok(is_working(&by_line::marked(Sides::new(&texts[0], &texts[1], &texts[2]), context))
        || recorded().is_ok_and(|file| is_working(&file))
        || merge_file(repo, &texts, context).is_ok_and(|file| is_working(&file)))
}

/// Outside `git merge`, git aligns lines by another algorithm.
fn merge_file(
    repo: &Repo,
    [base, ours, theirs]: &[Vec<u8>; 3],
    context: &Context,
) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir()?;
    let mut git = repo.git(["merge-file", "-p", &format!("--marker-size={}", context.marker_size)]);
    for (name, contents) in [("ours", ours), ("base", base), ("theirs", theirs)] {
        fs::write(folder.path().join(name), contents)?;
        git = git.arg(folder.path().join(name));
    }
    Ok(git.output()?.stdout)
}
