//! Finding tracked files by the end of their path.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::derive::census::link::FileId;
use crate::repo::Snapshot;
use crate::text::file_name;

pub struct Namesakes<'s> {
    snapshot: &'s Snapshot,
    by_name: FxHashMap<&'s [u8], SmallVec<FileId, 2>>,
}

impl<'s> Namesakes<'s> {
    pub fn new(snapshot: &'s Snapshot) -> Self {
        let mut by_name = FxHashMap::<_, SmallVec<_, _>>::default();
        by_name.reserve(snapshot.entries().len() / 2);
        for (id, file) in snapshot.entries().enumerate() {
            by_name.entry(file_name(file.path)).or_default().push(id);
        }
        Self { snapshot, by_name }
    }

    pub fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(name.as_bytes())
    }

    /// The files whose path ends with this one, or with whose path this one ends.
    pub fn resembling(&self, text: &[u8]) -> impl Iterator<Item = FileId> {
        let ends_with = |whole: &[u8], end: &[u8]| {
            whole.strip_suffix(end).is_some_and(|start| start.last().is_none_or(|&it| it == b'/'))
        };
        self.by_name.get(file_name(text)).into_iter().flatten().copied().filter(move |&id| {
            let path = self.snapshot.numbered(id).path;
            ends_with(path, text) || ends_with(text, path)
        })
    }
}
