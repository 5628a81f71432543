//! The facts of blobs: remembered, stored, or else extracted on all cores.

use std::cell::RefCell;
use std::sync::Mutex;

use anyhow::{Context, Result};
use gix::hashtable::HashMap;
use itertools::Itertools;
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use super::facts::{Facts, extract};
use super::parse::{LARGE_SOURCE_BYTES, STACK_BYTES};
use super::store::Store;
use crate::repo::{ObjectId, Reader, Repo};
use crate::terminal;

/// Fewer files are done before another thread has started.
const FILES_WORTH_THREADS: usize = 8;
/// Fewer files are done before anybody could read a progress bar.
const FILES_WORTH_A_BAR: usize = 3000;

/// What is new is saved when this is dropped.
pub struct Cache<'r> {
    repo: &'r Repo,
    store: RefCell<Option<Store>>,
    known: RefCell<HashMap<ObjectId, &'static Facts>>,
}

impl<'r> Cache<'r> {
    pub fn new(repo: &'r Repo) -> Self {
        Self { repo, store: RefCell::default(), known: RefCell::default() }
    }

    /// The facts of each blob, in order.
    pub fn facts(&self, ids: &[ObjectId]) -> Result<Vec<&Facts>> {
        let (mut store, mut known) = (self.store.borrow_mut(), self.known.borrow_mut());
        let store = store
            .get_or_insert_with(|| Store::open(self.repo.cache_dir(), env!("EXTRACTOR_VERSION")));
        let mut missing = Vec::new();
        known.reserve(ids.len());
        for &id in ids {
            if !known.contains_key(&id) {
                match store.get(id.as_bytes()).map(decode) {
                    Some(Ok(facts)) => drop(known.insert(id, facts)),
                    _ => missing.push(id),
                }
            }
        }
        let missing: Vec<_> = missing.into_iter().unique().collect();
        for (id, encoded) in missing.iter().zip(extract_all(self.repo, &missing)?) {
            let encoded = encoded.leak();
            store.add(id.as_bytes(), encoded);
            known.insert(*id, decode(encoded)?);
        }
        Ok(ids.iter().map(|id| known[id]).collect())
    }
}

impl Drop for Cache<'_> {
    fn drop(&mut self) {
        // A cache that cannot be saved costs the next run some time, and nothing else.
        let _ = self.store.get_mut().as_ref().map(Store::save);
    }
}

fn decode(encoded: &'static [u8]) -> Result<&'static Facts> {
    Ok(Box::leak(Box::new(Facts::decode(encoded)?)))
}

fn extract_all(repo: &Repo, ids: &[ObjectId]) -> Result<Vec<Vec<u8>>> {
    if ids.len() > 1 {
        repo.prefetch(ids.iter().copied());
    }
    let progress =
        (ids.len() >= FILES_WORTH_A_BAR).then(|| terminal::progress("parsing Python", ids.len()));
    let turn = Mutex::new(());
    let extract_one = |reader: &mut Reader, id: &ObjectId| {
        let source = reader.blob(*id)?;
        let _one_large_tree_at_a_time = (source.len() > LARGE_SOURCE_BYTES).then(|| turn.lock());
        progress.iter().for_each(|bar| bar.inc(1));
        Ok(extract(source))
    };
    if ids.len() < FILES_WORTH_THREADS {
        return ids.iter().map(|id| extract_one(&mut repo.reader(), id)).collect();
    }
    let threads = ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
    let threads = threads.context("cannot start the threads that parse Python")?;
    threads.install(|| ids.par_iter().map_init(|| repo.reader(), extract_one).collect())
}
