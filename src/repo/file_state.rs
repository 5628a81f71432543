//! What git keeps of one file, and trees in which some files are exchanged.

use anyhow::Result;
use bstr::ByteSlice;
use gix::objs::tree::EntryKind;
use serde::{Deserialize, Serialize};

use super::snapshot::{Entry, Mode};
use super::{ObjectId, Repo};

/// A blob, planned or stored, with its mode. Where it is optional, none is an absent file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "(String, Mode)", into = "(String, Mode)")]
pub struct FileState {
    pub id: ObjectId,
    pub mode: Mode,
}

impl FileState {
    /// New contents for a file, which stays executable if it was.
    pub fn succeeding(old: Option<Entry<'_>>, id: ObjectId) -> Self {
        Self { id, mode: old.filter(Entry::is_file).map_or(Mode::File, |old| old.mode) }
    }

    pub fn at(self, path: &[u8]) -> Entry<'_> {
        Entry::new(path, self.id, self.mode)
    }
}

impl Entry<'_> {
    pub fn state(&self) -> FileState {
        FileState { id: self.id, mode: self.mode }
    }
}

impl Mode {
    /// None for a folder.
    pub fn of(kind: EntryKind) -> Option<Self> {
        let modes = [Self::File, Self::Executable, Self::Symlink, Self::Submodule];
        modes.into_iter().find(|mode| mode.kind() == kind)
    }

    fn kind(self) -> EntryKind {
        match self {
            Self::File => EntryKind::Blob,
            Self::Executable => EntryKind::BlobExecutable,
            Self::Symlink => EntryKind::Link,
            Self::Submodule => EntryKind::Commit,
        }
    }

    /// As git prints it, such as `100644`.
    pub fn octal(self) -> String {
        self.kind().as_octal_str().to_string()
    }
}

impl TryFrom<(String, Mode)> for FileState {
    type Error = anyhow::Error;

    fn try_from((hex, mode): (String, Mode)) -> Result<Self> {
        Ok(Self { id: hex.parse()?, mode })
    }
}

impl From<FileState> for (String, Mode) {
    fn from(state: FileState) -> Self {
        (state.id.to_string(), state.mode)
    }
}

impl Repo {
    /// Stores a tree that has these files in the place of its own, and their planned blobs.
    pub fn edit_tree<'p>(
        &self,
        tree: ObjectId,
        files: impl IntoIterator<Item = (&'p [u8], Option<FileState>)>,
    ) -> Result<ObjectId> {
        let local = self.gix();
        let mut editor = local.find_tree(tree)?.edit()?;
        let mut files = Vec::from_iter(files);
        // A deleted file makes room for a folder of its name, and the other way round.
        files.sort_by_key(|(_, state)| state.is_some());
        for (path, state) in files {
            match state {
                Some(FileState { id, mode }) => {
                    self.store_blob(id)?;
                    editor.upsert(path.as_bstr(), mode.kind(), id)?
                }
                None => editor.remove(path.as_bstr())?,
            };
        }
        // The plain editor does not insist on blobs that a partial clone has never fetched.
        Ok(editor.detach().write(|tree| local.write_object(tree).map(|id| id.detach()))?)
    }
}
