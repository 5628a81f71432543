//! One lock file of a tree, and the files around it that its manager reads.

use anyhow::{Context, Result};
use bstr::{BString, ByteSlice};

use super::managers::{MANAGERS, Manager};
use crate::merge::engine::Node;
use crate::merge::kinds::{self, FileKind};
use crate::repo::{Entry, Mode, Snapshot};
use crate::text::file_name;

#[derive(Clone, Copy)]
pub struct Lock<'p> {
    pub manager: &'static Manager,
    pub path: &'p [u8],
}

pub fn is_lock_file(path: &[u8]) -> bool {
    Lock::at(path).is_some()
}

pub fn has_name(path: &[u8], names: &[&str]) -> bool {
    let own = file_name(path);
    names.iter().any(|name| name.as_bytes() == own)
}

/// Empty, or ending in `/`.
pub fn folder_of(path: &[u8]) -> &[u8] {
    &path[..path.len() - file_name(path).len()]
}

impl<'p> Lock<'p> {
    pub fn at(path: &'p [u8]) -> Option<Self> {
        let name = file_name(path);
        let manager =
            MANAGERS.iter().find(|it| it.lock_files.iter().any(|it| it.as_bytes() == name))?;
        Some(Self { manager, path })
    }

    /// `go.sum` goes with its `go.mod`.
    pub fn all(snapshot: &'p Snapshot) -> impl Iterator<Item = Self> {
        let files = snapshot.entries().filter(|entry| entry.is_file());
        files.filter_map(|entry| Self::at(entry.path)).filter(|it| !has_name(it.path, &["go.sum"]))
    }

    pub fn folder(&self) -> &'p [u8] {
        folder_of(self.path)
    }

    /// The path of a file in the same folder.
    pub fn beside(&self, name: &str) -> BString {
        [self.folder(), name.as_bytes()].concat().into()
    }

    pub fn parse<'t>(&self, text: &'t str) -> Result<Node<'t>> {
        let kind = FileKind::at(self.path).next().context("not a lock file")?;
        Ok(kind.format.read(text, None)?.data().clone())
    }

    pub fn configuration<'s>(&self, snapshot: &'s Snapshot) -> Vec<Entry<'s>> {
        let ends = self.folder().find_iter("/").map(|slash| slash + 1);
        let mut found = Vec::new();
        for folder in [0].into_iter().chain(ends).map(|end| &self.path[..end]) {
            for pattern in self.manager.tools {
                let path = [folder, pattern.trim_suffix('*').as_bytes()].concat();
                match pattern.ends_with('*') {
                    true => found.extend(snapshot.under(&path)),
                    false => found.extend(snapshot.get(&path)),
                }
            }
        }
        found
    }

    /// From the whole tree, since a dependency by path may lie anywhere.
    pub fn manifests<'s>(
        &self,
        snapshot: &'s Snapshot,
    ) -> impl Iterator<Item = Entry<'s>> + use<'s> {
        let names = self.manager.manifests;
        snapshot.entries().filter(move |entry| entry.is_file() && has_name(entry.path, names))
    }

    pub fn inputs<'s>(&self, snapshot: &'s Snapshot) -> impl Iterator<Item = Entry<'s>> + use<'s> {
        let Manager { manifests, inputs, .. } = *self.manager;
        // A link that leads out of the folder would stop the run, and Yarn and Cargo need none.
        let is_file = |entry: &Entry| matches!(entry.mode, Mode::File | Mode::Executable);
        snapshot.entries().filter(is_file).filter(move |entry| {
            has_name(entry.path, manifests)
                || inputs.iter().any(|it| kinds::matches(it, entry.path))
        })
    }
}
