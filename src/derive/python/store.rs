//! Records by blob id, on disk.
//!
//! A large file is rewritten seldom, and a small one takes what is new, so saving after an edit is
//! cheap. Both are only ever replaced whole. Of two writers the later wins, which costs the other
//! some time and nothing else.

use std::path::{Path, PathBuf};
use std::{fs, iter};

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::atomic;

const LARGE_FILE: &str = "python-facts";
const SMALL_FILE: &str = "python-facts-recent";
const SMALL_FILE_BYTES: usize = 128 << 10;
/// Records that this run had no use for are kept up to this size, or to that of the others.
const SPARE_BYTES: usize = 4 << 20;

#[derive(Clone, Copy)]
struct Record {
    id: &'static [u8],
    /// Covers the version too, so another version's record looks damaged.
    checksum: u32,
    payload: &'static [u8],
}

/// Its bytes stay until the process ends, so that facts can borrow from them.
pub struct Store {
    folder: PathBuf,
    version: &'static str,
    /// Newest first: those of the small file, and then those of the large one.
    saved: Vec<Record>,
    in_small_file: usize,
    by_id: FxHashMap<&'static [u8], usize>,
    added: Vec<Record>,
    used: Vec<Record>,
}

impl Store {
    pub fn open(folder: PathBuf, version: &'static str) -> Self {
        let mut saved: Vec<_> = records_in(&folder.join(SMALL_FILE)).collect();
        let in_small_file = saved.len();
        saved.extend(records_in(&folder.join(LARGE_FILE)));
        let by_id = saved.iter().enumerate().rev().map(|(at, record)| (record.id, at)).collect();
        Self { folder, version, saved, in_small_file, by_id, added: Vec::new(), used: Vec::new() }
    }

    pub fn get(&mut self, id: &[u8]) -> Option<&'static [u8]> {
        let record = Some(self.saved[*self.by_id.get(id)?]).filter(|it| self.is_sound(it))?;
        self.used.push(record);
        Some(record.payload)
    }

    pub fn add(&mut self, id: &[u8], payload: &'static [u8]) {
        let checksum = self.checksum(id, payload);
        self.added.push(Record { id: id.to_vec().leak(), checksum, payload });
    }

    pub fn save(&self) -> Result<()> {
        if self.added.is_empty() {
            return Ok(());
        }
        let recent = self.added.iter().chain(&self.saved[..self.in_small_file]);
        // A run that looked at few files cannot tell which records of the large one are still of use.
        let knows_little = self.added.len() + self.used.len() < self.in_small_file;
        if knows_little || size(recent.clone()) <= SMALL_FILE_BYTES {
            return write(&self.folder.join(SMALL_FILE), recent);
        }
        let wanted = self.added.iter().chain(&self.used);
        let mut seen: FxHashSet<_> = wanted.clone().map(|record| record.id).collect();
        let mut room = size(wanted.clone()).max(SPARE_BYTES);
        let spare = self.saved.iter().filter(|it| self.is_sound(it) && seen.insert(it.id));
        let spare = spare.map_while(|record| {
            room = room.checked_sub(size([record]))?;
            Some(record)
        });
        write(&self.folder.join(LARGE_FILE), wanted.chain(spare))?;
        Ok(fs::remove_file(self.folder.join(SMALL_FILE))?)
    }

    fn is_sound(&self, record: &Record) -> bool {
        record.checksum == self.checksum(record.id, record.payload)
    }

    fn checksum(&self, id: &[u8], payload: &[u8]) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        [self.version.as_bytes(), id, payload].iter().for_each(|part| hasher.update(part));
        hasher.finalize()
    }
}

fn size<'a>(records: impl IntoIterator<Item = &'a Record>) -> usize {
    records.into_iter().map(|record| record.id.len() + record.payload.len()).sum()
}

/// As many records as can be made out. A file that cannot be read has none.
fn records_in(path: &Path) -> impl Iterator<Item = Record> + use<> {
    let mut rest = atomic::map_for_good(path).unwrap_or_default();
    iter::from_fn(move || {
        let ((id, checksum, payload), after) = postcard::take_from_bytes(rest).ok()?;
        rest = after;
        Some(Record { id, checksum, payload }).filter(|record| !record.id.is_empty())
    })
}

fn write<'a>(path: &Path, records: impl Iterator<Item = &'a Record>) -> Result<()> {
    let records: Vec<_> = records.collect();
    let mut bytes = Vec::with_capacity(size(records.iter().copied()) + 16 * records.len());
    for Record { id, checksum, payload } in records {
        postcard::to_extend(&(Bytes(id), checksum, Bytes(payload)), &mut bytes)?;
    }
    atomic::write_unflushed(path, &bytes).map(drop)
}

/// Serde would write a plain slice one byte at a time.
struct Bytes<'a>(&'a [u8]);

impl serde::Serialize for Bytes<'_> {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_bytes(self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn put(folder: &Path, version: &'static str, id: &[u8], payload: Vec<u8>) {
        let mut store = Store::open(folder.into(), version);
        store.add(id, payload.leak());
        let _ = store.save();
    }

    #[test]
    fn another_version_finds_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let get = |version| Store::open(folder.path().into(), version).get(b"id");
        put(folder.path(), "1", b"id", b"old".into());
        assert_eq!((get("1"), get("2")), (Some(&b"old"[..]), None));
        put(folder.path(), "2", b"id", b"new".into());
        assert_eq!(get("2"), Some(&b"new"[..]));
    }

    #[test]
    fn no_damaged_byte_changes_a_record() {
        let folder = tempfile::tempdir().unwrap();
        put(folder.path(), "1", b"a", b"first".into());
        put(folder.path(), "1", b"b", b"second".into());
        let file = folder.path().join(SMALL_FILE);
        let sound = fs::read(&file).unwrap();
        for at in 0..sound.len() {
            let flipped = [&sound[..at], &[sound[at] ^ 3], &sound[at + 1..]].concat();
            for damaged in [&flipped, &sound[..at]] {
                atomic::write_unflushed(&file, damaged).unwrap();
                let mut store = Store::open(folder.path().into(), "1");
                assert!(store.get(b"a").is_none_or(|payload| payload == b"first"));
                assert!(store.get(b"b").is_none_or(|payload| payload == b"second"));
            }
        }
    }

    #[test]
    fn the_oldest_records_make_room() {
        let folder = tempfile::tempdir().unwrap();
        for id in 0..8 {
            put(folder.path(), "1", &[id], vec![id; SPARE_BYTES / 3]);
        }
        let mut store = Store::open(folder.path().into(), "1");
        assert_eq!((0..8).filter(|&id| store.get(&[id]).is_some()).collect::<Vec<_>>(), [5, 6, 7]);
    }
}
