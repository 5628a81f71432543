//! The cache of generators' results. Whatever goes wrong with it costs only a run.

use std::cmp::Reverse;
use std::fs;
use std::path::Path;

use anyhow::Result;

use super::Job;
use crate::atomic;
use crate::repo::Repo;

/// Past this, the oldest results go.
const MAX_BYTES: u64 = 256 << 20;
/// What even the smallest result counts for, which bounds their number too.
const MIN_FILE_BYTES: u64 = 256 << 10;

pub(super) fn get_or_make(
    repo: &Repo,
    job: &Job,
    make: impl FnOnce() -> Result<Vec<u8>>,
) -> Result<Vec<u8>> {
    let folder = repo.cache_dir().join("generated");
    let key = repo.blob_id(&job.run_identity()?)?.to_string();
    let checksum = |contents: &[u8]| {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(key.as_bytes());
        hasher.update(contents);
        hasher.finalize().to_le_bytes()
    };

    let stored = fs::read(folder.join(&key)).unwrap_or_default();
    if let Some((sum, contents)) = stored.split_first_chunk()
        && *sum == checksum(contents)
    {
        return Ok(contents.to_vec());
    }
    let contents = make()?;
    let _ = atomic::write_unflushed(
        &folder.join(&key),
        &[&checksum(&contents)[..], &contents].concat(),
    );
    prune(&folder);
    Ok(contents)
}

fn prune(folder: &Path) {
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> =
        files.filter_map(|file| Some((file.metadata().ok()?, file.path()))).collect();
    files.sort_by_key(|(about, _)| Reverse(about.modified().ok()));
    let mut total = 0;
    for (about, path) in files {
        total += about.len().max(MIN_FILE_BYTES);
        if total > MAX_BYTES {
            let _ = fs::remove_file(path);
        }
    }
}
