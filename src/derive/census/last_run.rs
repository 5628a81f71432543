//! A shortcut for most commits, which edit files and change nothing in the census.
//!
//! A run that leaves the census true and the gate content records what it read. The next run has
//! nothing to do if only the contents of a few test files differ, and each has the same links.

use std::fs;
use std::hash::{Hash, Hasher};
use std::path::PathBuf;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::{FxHashSet, FxHasher};

use super::link::FileId;
use super::python::Evidence;
use super::suite::Suite;
use crate::atomic;
use crate::config::census::Census;
use crate::derive::Project;
use crate::derive::python::{Cache, Facts};
use crate::repo::ObjectId;

/// With more, the census is taken again, and the record starts afresh.
const MAX_EDITED_FILES: usize = 50;

/// What the census and its gate are a function of.
pub struct Inputs<'a> {
    project: &'a Project<'a>,
    suite: &'a Suite<'a>,
    test_files: Vec<FileId>,
    /// Of all but the contents of the test files and of the census.
    hasher: FxHasher,
}

impl<'a> Inputs<'a> {
    pub fn of(project: &'a Project, suite: &'a Suite) -> Self {
        // Every key is named, so that a new one cannot be forgotten here.
        let Census {
            output,
            tests,
            watch,
            import_roots,
            registry,
            router,
            baseline,
            gated,
            runtime,
            runnable: _,
            capture: _,
            ignore: _,
        } = suite.settings;
        let mut hasher = FxHasher::default();
        (env!("EXTRACTOR_VERSION"), output, tests, import_roots, gated).hash(&mut hasher);
        watch.patterns().collect_vec().hash(&mut hasher);
        let filters = suite.groups.iter().flatten().map(|group| group.file.as_str()).dedup();
        for path in
            [registry, router, baseline, runtime].map(|it| it.as_str()).into_iter().chain(filters)
        {
            project.snapshot.get(path).map(|file| file.id.to_string()).hash(&mut hasher);
        }
        for file in project.snapshot.entries() {
            (file.path.as_bytes(), file.is_file(), file.unmerged).hash(&mut hasher);
        }
        Self { project, suite, test_files: suite.test_files(&project.snapshot), hasher }
    }

    /// The record is a hash and then the blob id of each test file. `census` is the true one.
    pub fn record(&self, census: Option<ObjectId>) {
        let mut record = self.hash_with(census).to_vec();
        for &file in &self.test_files {
            record.extend_from_slice(self.project.snapshot.numbered(file).id.as_bytes());
        }
        // Without it, the next run is only slower.
        let _ = atomic::write_unflushed(&self.record_file(), &record);
    }

    pub fn change_nothing(&self, cache: &Cache) -> bool {
        let Some(edited) = self.edited_files() else { return false };
        let snapshot = &self.project.snapshot;
        let blobs = edited.iter().flat_map(|&(file, old)| [old, snapshot.numbered(file).id]);
        let Ok(facts) = cache.facts(&blobs.collect_vec()) else { return false };
        let evidence =
            std::cell::LazyCell::new(|| Evidence::of_watched_paths(snapshot, self.suite.settings));
        let links = |file, facts: &Facts| {
            let mut links = FxHashSet::default();
            evidence.links(snapshot.numbered(file).path, facts, |link| _ = links.insert(link));
            links
        };
        edited.iter().zip(facts.into_iter().tuples()).all(|(&(file, _), (old, new))| {
            old.syntax_error.is_none()
                && new.syntax_error.is_none()
                && links(file, old) == links(file, new)
        })
    }

    /// Each with its recorded blob. None if anything else differs from the record.
    fn edited_files(&self) -> Option<Vec<(FileId, ObjectId)>> {
        let Project { repo, snapshot, .. } = self.project;
        let census = self.suite.settings.output.as_ref().and_then(|path| snapshot.get(path));
        let record = fs::read(self.record_file()).ok()?;
        let blobs = record.strip_prefix(&self.hash_with(census.map(|file| file.id)))?;
        let blobs = blobs.chunks_exact(repo.hash_kind().len_in_bytes());
        if blobs.len() != self.test_files.len() || census.is_some_and(|file| file.unmerged) {
            return None;
        }
        let files = self.test_files.iter().copied().zip(blobs.map(ObjectId::from_bytes_or_panic));
        let edited = files.filter(|&(file, old)| snapshot.numbered(file).id != old).collect_vec();
        (edited.len() <= MAX_EDITED_FILES).then_some(edited)
    }

    fn hash_with(&self, census: Option<ObjectId>) -> [u8; 8] {
        let mut hasher = self.hasher.clone();
        census.as_ref().map(|id| id.as_bytes()).hash(&mut hasher);
        hasher.finish().to_le_bytes()
    }

    fn record_file(&self) -> PathBuf {
        self.project.repo.cache_dir().join("census-inputs")
    }
}
