//! A git repository: read with gix, changed only through git itself.

mod cached_trees;
mod disk_file;
mod fate;
mod file_state;
mod git;
mod index_file;
mod memory;
mod objects;
mod paths;
mod revisions;
mod snapshot;
mod snapshot_sources;
mod stage;
mod update;
mod worktree;

use std::path::{Path, PathBuf, absolute};
use std::sync::OnceLock;
use std::{env, fs};

use anyhow::{Context, Result};
use bstr::ByteSlice;
use gix::ThreadSafeRepository;
use gix::open::Options;
use tempfile::TempDir;

pub use disk_file::{DiskFile, remove_with_emptied_folders};
pub use file_state::FileState;
pub use git::Git;
pub use gix::ObjectId;
pub use objects::Reader;
pub use paths::{link_below, path_below};
pub use snapshot::{Entry, Mode, Snapshot};
pub use stage::Destination;
pub use update::{Update, WorkingFile};

pub struct Repo {
    store: ThreadSafeRepository,
    hash_kind: gix::hash::Kind,
    memory: memory::Memory,
    cached_trees: OnceLock<Option<cached_trees::CachedTrees>>,
    /// The top of the working tree, or the git folder of a bare repository.
    root: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
    index_file: PathBuf,
    /// Whether git's variables chose this repository, so that our own git commands need them too.
    named_by_environment: bool,
    /// Where new objects go, if they are not to be kept.
    scratch_objects: Option<TempDir>,
    /// Whether git may get what a partial clone lacks.
    may_fetch: bool,
}

impl Repo {
    /// The repository around the current folder. Variables that could point elsewhere are ignored.
    pub fn discover() -> Result<Self> {
        let folder = env::current_dir().context("cannot read the current folder")?;
        let search = gix::discover::upwards::Options {
            match_ceiling_dir_or_error: false,
            ..Default::default()
        };
        let store =
            ThreadSafeRepository::discover_opts(&folder, search.apply_environment(), |_, _| {
                Options::isolated()
            })
            .with_context(|| {
                format!(
                    "no usable git repository at {} (run this inside a clone, or name one with -C)",
                    folder.display()
                )
            })?;
        let foreign = store.to_thread_local().git_dir_trust() != gix::sec::Trust::Full;
        let repo = Self::new(store, None)?;
        // A bare repository below a working tree may have come with a clone, settings and all.
        let embedded = repo.is_bare() && repo.root.ancestors().any(|it| it.join(".git").exists());
        if foreign || embedded {
            // Git decides whether it may be used, by `safe.directory` and `safe.bareRepository`.
            let settings = if embedded { &[][..] } else { &["-c", "safe.bareRepository=all"] };
            repo.git(settings).args(["rev-parse", "--git-dir"]).without_env("GIT_DIR").run()?;
        }
        Ok(repo)
    }

    /// The repository and the index that git hands to a hook.
    pub fn for_hook() -> Result<Self> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let mut repo = match variable("GIT_DIR") {
            None => Self::discover()?,
            Some(git_dir) => {
                let store = ThreadSafeRepository::open_opts(
                    absolute(git_dir)?,
                    Options::isolated().open_path_as_is(true),
                )
                .context("GIT_DIR names no usable git repository")?;
                Self::new(store, Some(variable("GIT_WORK_TREE").unwrap_or(".".into()).as_ref()))?
            }
        };
        if let Some(index_file) = variable("GIT_INDEX_FILE") {
            // Git takes a relative name from the top of the working tree.
            repo.index_file = repo.root.join(index_file);
        }
        Ok(repo)
    }

    fn new(store: ThreadSafeRepository, named_root: Option<&Path>) -> Result<Self> {
        let git_dir = store.git_dir().canonicalize()?;
        let local = store.to_thread_local();
        Ok(Self {
            hash_kind: local.object_hash(),
            root: named_root.or(store.work_dir()).unwrap_or(&git_dir).canonicalize()?,
            common_dir: local.common_dir().canonicalize()?,
            index_file: git_dir.join("index"),
            named_by_environment: named_root.is_some(),
            memory: memory::Memory::default(),
            cached_trees: OnceLock::new(),
            scratch_objects: None,
            may_fetch: true,
            git_dir,
            store,
        })
    }

    /// Lets another folder of objects read this repository's.
    pub fn lend_objects_to(&self, folder: &Path) -> Result<()> {
        let own = self.common_dir.join("objects");
        // In quotes, since the path may hold a line break.
        let escaped = own.as_os_str().as_encoded_bytes().replace("\\", r"\\");
        let escaped = escaped.replace("\"", r#"\""#).replace("\n", r"\n");
        fs::create_dir_all(folder.join("info"))?;
        Ok(fs::write(folder.join("info/alternates"), [b"\"", &escaped[..], b"\"\n"].concat())?)
    }

    /// The same repository, but every object that gix or git adds goes when this value does.
    pub fn with_scratch_objects(&self) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("trueup-objects-").tempdir();
        let folder = folder.context("cannot make a temporary folder (check TMPDIR)")?;
        self.lend_objects_to(folder.path())?;
        let mut store = self.store.clone();
        let replacements = &mut self.store.objects.replacements();
        let path = absolute(folder.path())?;
        store.objects =
            gix::odb::Store::at_opts(path, self.hash_kind, replacements, Default::default())?
                .into();
        Ok(Self {
            store,
            memory: memory::Memory::default(),
            root: self.root.clone(),
            git_dir: self.git_dir.clone(),
            common_dir: self.common_dir.clone(),
            index_file: self.index_file.clone(),
            cached_trees: OnceLock::new(),
            scratch_objects: Some(folder),
            ..*self
        })
    }

    /// What a partial clone lacks is an error from now on.
    pub fn without_fetching(self) -> Self {
        Self { may_fetch: false, ..self }
    }

    pub fn hash_kind(&self) -> gix::hash::Kind {
        self.hash_kind
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// This worktree's own git folder, where an operation keeps its state.
    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    /// The git folder that all worktrees share.
    pub fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    /// Where trueup keeps what belongs to this clone alone.
    pub fn private_dir(&self) -> PathBuf {
        self.common_dir.join("trueup")
    }

    /// Anything here may be deleted at any time.
    pub fn cache_dir(&self) -> PathBuf {
        self.private_dir().join("cache")
    }

    pub fn index_file(&self) -> &Path {
        &self.index_file
    }

    /// Reads and stages in another index from now on.
    pub fn use_index(&mut self, index_file: PathBuf) {
        self.index_file = index_file;
    }

    pub fn is_shallow(&self) -> bool {
        self.common_dir.join("shallow").exists()
    }

    pub fn is_bare(&self) -> bool {
        self.root == self.git_dir
    }
}
