//! The facts of blobs: remembered, stored, or else extracted on all cores.

use std::cell::RefCell;
use std::num::NonZero;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{panic, thread};

use anyhow::Result;
use gix::hashtable::HashMap;
use indicatif::ProgressBar;
use itertools::Itertools;

use super::store::Store;
use super::{Facts, extract, parse};
use crate::repo::{ObjectId, Repo};
use crate::terminal;

/// Fewer files are done before another thread has started.
const FILES_PER_THREAD: usize = 4;
/// Fewer files are done before anybody could read a progress bar.
const FILES_WORTH_A_BAR: usize = 3000;
/// The tree of a larger source may take hundreds of megabytes, so threads take turns at those.
const LARGE_SOURCE_BYTES: usize = 512 << 10;

/// What is new is saved when this is dropped.
pub struct Cache<'r> {
    repo: &'r Repo,
    store: RefCell<Option<Store>>,
    known: RefCell<HashMap<ObjectId, &'static Facts<'static>>>,
}

impl<'r> Cache<'r> {
    pub fn new(repo: &'r Repo) -> Self {
        Self { repo, store: RefCell::default(), known: RefCell::default() }
    }

    /// The facts of each blob, in order.
    pub fn facts(&self, ids: &[ObjectId]) -> Result<Vec<&Facts<'_>>> {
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
        for (id, encoded) in extract_all(self.repo, missing.into_iter().unique().collect())? {
            let encoded = encoded.leak();
            store.add(id.as_bytes(), encoded);
            known.insert(id, decode(encoded)?);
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

fn decode(encoded: &'static [u8]) -> Result<&'static Facts<'static>> {
    Ok(Box::leak(Box::new(postcard::from_bytes(encoded)?)))
}

fn extract_all(repo: &Repo, ids: Vec<ObjectId>) -> Result<Vec<(ObjectId, Vec<u8>)>> {
    let threads = match ids.len().div_ceil(FILES_PER_THREAD) {
        0 => return Ok(Vec::new()),
        1 => 1,
        wanted => wanted.min(thread::available_parallelism().map_or(1, NonZero::get)),
    };
    repo.prefetch(ids.iter().copied());
    let progress =
        (ids.len() >= FILES_WORTH_A_BAR).then(|| terminal::progress("parsing Python", ids.len()));
    let (next, turn) = (AtomicUsize::new(0), Mutex::new(()));
    let work = || -> Result<Vec<_>> {
        let (mut reader, mut done) = (repo.reader(), Vec::new());
        while let Some(&id) = ids.get(next.fetch_add(1, Relaxed)) {
            let source = reader.blob(id)?;
            let _turn = (source.len() > LARGE_SOURCE_BYTES).then(|| turn.lock());
            done.push((id, extract(source)));
            progress.iter().for_each(|bar: &ProgressBar| bar.inc(1));
        }
        Ok(done)
    };
    let work = || stacker::grow(parse::STACK_BYTES, work);
    thread::scope(|scope| {
        // If no further thread can be started, those that run take its share.
        let start = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
        let others: Vec<_> = (1..threads).filter_map(start).collect();
        let mut done = work()?;
        for other in others {
            done.extend(other.join().unwrap_or_else(|cause| panic::resume_unwind(cause))?);
        }
        Ok(done)
    })
}
