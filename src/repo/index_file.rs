//! Reading the index as it is stored, which nearly every run starts with.

use std::time::UNIX_EPOCH;

use anyhow::{Context, Result};
use gix::hash::Kind;
use gix::index::{File, State, extension};
use sha1::{Digest, Sha1};

use super::Repo;
use crate::atomic;

const CHECKSUM_BYTES: usize = Kind::Sha1.len_in_bytes();

impl Repo {
    /// It has every stage of a path in conflict.
    pub fn index_state(&self) -> Result<State> {
        self.read_index(without_caches)
    }

    pub(super) fn index_state_with_trees(&self) -> Result<State> {
        self.read_index(|bytes| Some(bytes))
    }

    fn read_index(&self, wanted_part: fn(&[u8]) -> Option<&[u8]>) -> Result<State> {
        let Self { index_file, hash_kind, .. } = self;
        let mapped = atomic::map(index_file).ok().filter(|_| *hash_kind == Kind::Sha1);
        if let Some(state) = mapped.and_then(|bytes| usual_index(&bytes, wanted_part)) {
            return Ok(state);
        }
        // Git skips the checksum, but a damaged name would make a wrong count without a word.
        let skip_checksum = false;
        let file = File::at_or_default(index_file, *hash_kind, skip_checksum, Default::default());
        file.map(State::from).with_context(|| {
            let file = index_file.display();
            format!("cannot read the index {file} (if it is damaged, move it away and run `git reset` to rebuild it)")
        })
    }
}

/// Reads a sound index that is not split in half the time of `File::at`, which also looks for
/// SHA-1 collision attacks and decodes git's caches. Every hook starts here, and without this
/// `inventory count` misses its target beside `git ls-files`. It can go once gix can skip both.
fn usual_index(bytes: &[u8], wanted_part: fn(&[u8]) -> Option<&[u8]>) -> Option<State> {
    let (contents, checksum) = bytes.split_last_chunk::<CHECKSUM_BYTES>()?;
    // With `index.skipHash`, git writes zeros.
    if *checksum != [0; CHECKSUM_BYTES] && *checksum != *Sha1::digest(contents) {
        return None;
    }
    let wanted = &bytes[..wanted_part(contents)?.len() + CHECKSUM_BYTES];
    let (state, _) =
        State::from_bytes(wanted, UNIX_EPOCH.into(), Kind::Sha1, Default::default()).ok()?;
    state.link().is_none().then_some(state)
}

/// The cached trees are the first of the caches. If `TREE` is only in a name, decoding fails.
fn without_caches(contents: &[u8]) -> Option<&[u8]> {
    let start = memchr::memmem::rfind(contents, b"TREE").unwrap_or(contents.len());
    let is_dispensable = |(signature, _): (extension::Signature, _)| {
        signature[0].is_ascii_uppercase() || signature == extension::sparse::SIGNATURE
    };
    extension::Iter::new(&contents[start..]).all(is_dispensable).then(|| &contents[..start])
}
