//! Files in the working tree: where they are, and how their bytes relate to blobs.

use std::path::PathBuf;

use anyhow::Result;

use super::git::argument;
use super::{ObjectId, Repo};

impl Repo {
    /// Where a tracked path may be written.
    pub fn working_path(&self, path: impl AsRef<[u8]>) -> Result<PathBuf> {
        super::path_below(&self.root, path.as_ref())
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
