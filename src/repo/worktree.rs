//! Files in the working tree: where they are, and how their bytes relate to blobs.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use bstr::ByteSlice;
use itertools::Itertools;

use super::git::argument;
use super::paths::{link_below, path_below};
use super::snapshot::Entry;
use super::{ObjectId, Repo};

impl Repo {
    /// Where a tracked path may be written.
    pub fn working_path(&self, path: impl AsRef<[u8]>) -> Result<PathBuf> {
        path_below(&self.root, path.as_ref())
    }

    /// The same for a path that git knows as a symbolic link.
    pub(super) fn working_path_of_link(&self, path: &[u8]) -> Result<PathBuf> {
        link_below(&self.root, path)
    }

    /// Like [`Self::checked_out`], with one process for all.
    pub(super) fn all_checked_out(&self, files: &[Entry]) -> Result<Vec<Vec<u8>>> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let line = |file: &Entry| [format!("{} ", file.id).as_bytes(), file.path, b"\0"].concat();
        let request = files.iter().map(line).concat();
        // Git's header has the size before conversion. No blob can hold a hash of its own id.
        let header = self.blob_id(&request)?;
        let git = self.git(["cat-file", "--filters", "-z", &format!("--batch={header}")]);
        let answer = git.stdin(request).run()?;
        let header = format!("{header}\n");
        let texts = answer.split_str(&header).skip(1);
        let texts = texts.map(|text| text.trim_suffix(b"\n").to_vec()).collect_vec();
        ensure!(texts.len() == files.len(), "git cat-file left out a file; run `git fsck`");
        Ok(texts)
    }

    /// The blobs that git would make of these working files.
    pub(super) fn all_checked_in<'p>(
        &self,
        paths: impl ExactSizeIterator<Item = &'p [u8]>,
    ) -> Result<Vec<ObjectId>> {
        if paths.len() == 0 {
            return Ok(Vec::new());
        }
        let git = self.git(["hash-object", "--"]).args(paths.map(|path| argument("", path)));
        git.text()?.lines().map(|line| Ok(line.parse()?)).collect()
    }

    /// A blob as git would check it out at `path`, with the line endings that the attributes ask for.
    pub fn checked_out(&self, path: &[u8], id: ObjectId) -> Result<Vec<u8>> {
        self.git(["cat-file", "--filters"]).arg(argument("--path=", path)).arg(id.to_string()).run()
    }

    /// The blob that git would make of these bytes at `path`.
    pub fn checked_in(&self, path: &[u8], bytes: &[u8]) -> Result<ObjectId> {
        Ok(self
            .git(["hash-object", "--stdin"])
            .arg(argument("--path=", path))
            .stdin(bytes)
            .text()?
            .parse()?)
    }
}
