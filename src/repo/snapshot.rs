//! The tracked paths of an index or a tree: all that anything is ever derived from.

use std::ops::Range;

use bstr::{BStr, ByteSlice};
use gix::ObjectId;
use serde::{Deserialize, Serialize};

use crate::glob::Globs;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    File,
    Executable,
    Symlink,
    Submodule,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry<'s> {
    pub path: &'s BStr,
    /// Of a path in conflict, our side if there is one.
    pub id: ObjectId,
    pub mode: Mode,
    pub unmerged: bool,
    /// Left out of the working tree by a sparse checkout.
    pub skip_worktree: bool,
}

impl<'s> Entry<'s> {
    pub fn new(path: &'s [u8], id: ObjectId, mode: Mode) -> Self {
        Self { path: path.as_bstr(), id, mode, unmerged: false, skip_worktree: false }
    }

    /// Whether the blob is a file's contents, and not a link's target or a submodule's commit.
    pub fn is_file(&self) -> bool {
        matches!(self.mode, Mode::File | Mode::Executable)
    }
}

/// Entries in byte order of their paths, each path once.
#[derive(Clone, Default)]
pub struct Snapshot {
    paths: Vec<u8>,
    slots: Vec<Slot>,
}

#[derive(Clone)]
struct Slot {
    path: Range<usize>,
    id: ObjectId,
    mode: Mode,
    unmerged: bool,
    skip_worktree: bool,
}

impl Slot {
    fn new(Entry { path, id, mode, unmerged, skip_worktree }: Entry<'_>, start: usize) -> Self {
        Self { path: start..start + path.len(), id, mode, unmerged, skip_worktree }
    }
}

impl Snapshot {
    pub fn entries(&self) -> impl ExactSizeIterator<Item = Entry<'_>> + Clone {
        self.slots.iter().map(|slot| self.entry(slot))
    }

    pub fn get(&self, path: impl AsRef<[u8]>) -> Option<Entry<'_>> {
        self.position(path.as_ref()).ok().map(|at| self.entry(&self.slots[at]))
    }

    /// Everything below a folder, at any depth. The root is `""`.
    pub fn under(
        &self,
        folder: impl AsRef<[u8]>,
    ) -> impl ExactSizeIterator<Item = Entry<'_>> + Clone {
        self.slots[self.numbers_under(folder.as_ref())].iter().map(|slot| self.entry(slot))
    }

    /// A path's place among the [`Self::entries`].
    pub fn number_of(&self, path: &[u8]) -> Option<usize> {
        self.position(path).ok()
    }

    pub fn numbers_under(&self, folder: &[u8]) -> Range<usize> {
        match folder {
            b"" => 0..self.slots.len(),
            folder => self.starting_with(&[folder, b"/"].concat()),
        }
    }

    pub fn numbered(&self, number: usize) -> Entry<'_> {
        self.entry(&self.slots[number])
    }

    /// Looks only where a pattern's literal start allows a match.
    pub fn matching<'s>(&'s self, globs: &'s Globs) -> impl Iterator<Item = Entry<'s>> {
        let mut ranges: Vec<_> =
            globs.prefixes().map(|prefix| self.starting_with(prefix.as_bytes())).collect();
        ranges.sort_by_key(|range| range.start);
        let mut seen = 0;
        let unseen = ranges.into_iter().flat_map(move |range| {
            let start = seen.max(range.start);
            seen = start.max(range.end);
            &self.slots[start..seen]
        });
        // Far cheaper than the patterns, and enough to rule out most paths.
        let endings: Vec<_> = globs.endings().collect();
        let likely =
            unseen.filter(move |slot| endings.iter().any(|it| self.path(slot).ends_with_str(it)));
        likely.map(|slot| self.entry(slot)).filter(|entry| globs.is_match(entry.path))
    }

    /// Adds an entry, or replaces the one at its path.
    pub fn set(&mut self, entry: Entry<'_>) {
        let slot = self.slot(entry);
        match self.position(entry.path) {
            Ok(at) => self.slots[at] = slot,
            Err(at) => self.slots.insert(at, slot),
        }
    }

    pub fn remove(&mut self, path: &[u8]) {
        if let Ok(at) = self.position(path) {
            self.slots.remove(at);
        }
    }

    /// Takes over the memory of `items`, and of the `paths` in which `entry_of` finds theirs.
    pub(super) fn in_place_of<T>(
        items: Vec<T>,
        paths: Vec<u8>,
        mut entry_of: impl FnMut(T, &[u8]) -> Option<Entry<'_>>,
    ) -> Self {
        let slot = |entry: Entry| {
            let place = paths.subslice_range(entry.path).expect("the path lies in `paths`");
            Slot::new(entry, place.start)
        };
        let slots = items.into_iter().filter_map(|item| entry_of(item, &paths).map(slot)).collect();
        Self { paths, slots }
    }

    /// Adds an entry last. Unless that is its place, [`Self::sort`] must follow.
    pub(super) fn push(&mut self, entry: Entry<'_>) {
        let slot = self.slot(entry);
        self.slots.push(slot);
    }

    pub(super) fn sort(&mut self) {
        self.slots.sort_by_key(|slot| &self.paths[slot.path.clone()]);
    }

    fn slot(&mut self, entry: Entry<'_>) -> Slot {
        let slot = Slot::new(entry, self.paths.len());
        self.paths.extend_from_slice(entry.path);
        slot
    }

    fn entry(&self, slot: &Slot) -> Entry<'_> {
        let Slot { id, mode, unmerged, skip_worktree, .. } = *slot;
        Entry { path: self.path(slot).as_bstr(), id, mode, unmerged, skip_worktree }
    }

    fn path(&self, slot: &Slot) -> &[u8] {
        &self.paths[slot.path.clone()]
    }

    fn position(&self, path: &[u8]) -> Result<usize, usize> {
        self.slots.binary_search_by(|slot| self.path(slot).cmp(path))
    }

    fn starting_with(&self, prefix: &[u8]) -> Range<usize> {
        let start = self.slots.partition_point(|slot| self.path(slot) < prefix);
        start
            ..start
                + self.slots[start..].partition_point(|slot| self.path(slot).starts_with(prefix))
    }
}

#[cfg(test)]
impl Snapshot {
    /// Empty files at these paths.
    pub fn of_paths<P: AsRef<[u8]>>(paths: impl IntoIterator<Item = P>) -> Self {
        let mut snapshot = Self::default();
        for path in paths {
            snapshot.set(Entry::new(path.as_ref(), gix::hash::Kind::Sha1.empty_blob(), Mode::File));
        }
        snapshot
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matching_agrees_with_trying_every_path() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut name = |pieces: &[&str]| -> String {
            (0..random.usize(1..5)).map(|_| pieces[random.usize(..pieces.len())]).collect()
        };
        for _ in 0..200 {
            let snapshot = Snapshot::of_paths((0..30).map(|_| name(&["a", "b", "a/", "a.", "é"])));
            let globs = Globs::new(
                (0..3).map(|_| name(&["a", "b", "a/", "*", "**/", "/**/", "{a,b}", "?"])),
            )
            .unwrap();
            let every = snapshot.entries().filter(|entry| globs.is_match(entry.path));
            assert_eq!(snapshot.matching(&globs).collect::<Vec<_>>(), every.collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_folder_does_not_hold_its_namesakes() {
        let snapshot = Snapshot::of_paths(["a.txt", "a/b", "a/c/d", "ab"]);
        assert_eq!(
            snapshot.under("a").map(|entry| entry.path).collect::<Vec<_>>(),
            ["a/b", "a/c/d"]
        );
    }
}
