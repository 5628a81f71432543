//! Which files each job gave before. It holds only digests, so it can confirm and never supply.
//!
//! The file is a table of fixed size, read and written a bucket at a time. Whatever goes wrong
//! with it, a torn write included, costs only a run.

use std::fs::{self, File, OpenOptions};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use sha1::{Digest as _, Sha1};

use crate::repo::{Entry, Repo};

const BUCKETS: usize = 4096;
const PAIRS_IN_BUCKET: usize = 8;

pub type Digest = [u8; 20];
/// Keys with their values, the newest first.
type Bucket = [[Digest; 2]; PAIRS_IN_BUCKET];

/// Plain SHA-1, which most processors do themselves. Git's own is several times slower.
pub fn digest<'e>(head: &[u8], files: impl Iterator<Item = Entry<'e>>) -> Digest {
    let mut bytes = head.to_vec();
    for file in files {
        bytes.extend([0, file.mode as u8]);
        bytes.extend_from_slice(file.id.as_bytes());
        bytes.extend_from_slice(file.path);
    }
    Sha1::digest(bytes).into()
}

pub struct Cache<'r> {
    repo: &'r Repo,
    file: OnceLock<Option<File>>,
    /// What this process has seen for itself.
    recent: Mutex<FxHashMap<Digest, Digest>>,
}

impl<'r> Cache<'r> {
    pub fn new(repo: &'r Repo) -> Self {
        Self { repo, file: OnceLock::new(), recent: Mutex::default() }
    }

    pub fn recent(&self, key: Digest) -> Option<Digest> {
        self.lock().get(&key).copied()
    }

    pub fn stored(&self, key: Digest) -> Option<Digest> {
        self.bucket(key).iter().find(|[known, _]| *known == key).map(|[_, value]| *value)
    }

    pub fn remember(&self, key: Digest, value: Digest) {
        self.lock().insert(key, value);
    }

    pub fn store(&self, key: Digest, value: Digest) {
        let mut bucket = self.bucket(key);
        let replaced = bucket.iter().position(|[known, _]| *known == key);
        bucket[..=replaced.unwrap_or(PAIRS_IN_BUCKET - 1)].rotate_right(1);
        bucket[0] = [key, value];
        if let Some(file) = self.file() {
            let _ = file.write_all_at(bucket.as_flattened().as_flattened(), offset(key));
        }
    }

    fn bucket(&self, key: Digest) -> Bucket {
        let mut bucket = Bucket::default();
        if let Some(file) = self.file() {
            let _ = file.read_at(bucket.as_flattened_mut().as_flattened_mut(), offset(key));
        }
        bucket
    }

    fn file(&self) -> Option<&File> {
        let open = || {
            fs::create_dir_all(self.repo.cache_dir()).ok()?;
            OpenOptions::new()
                .read(true)
                .write(true)
                .create(true)
                .truncate(false)
                .open(path(self.repo))
                .ok()
        };
        self.file.get_or_init(open).as_ref()
    }

    fn lock(&self) -> MutexGuard<'_, FxHashMap<Digest, Digest>> {
        self.recent.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Makes the hooks run every generator again.
pub fn forget_results(repo: &Repo) {
    let _ = fs::remove_file(path(repo));
}

fn offset(key: Digest) -> u64 {
    (usize::from(u16::from_le_bytes([key[0], key[1]])) % BUCKETS * size_of::<Bucket>()) as u64
}

fn path(repo: &Repo) -> PathBuf {
    repo.cache_dir().join("generators")
}
