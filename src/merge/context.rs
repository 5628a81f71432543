//! What a driver may know besides the three versions of the file.

use std::cell::LazyCell;
use std::io;
use std::num::NonZeroU8;
use std::ops::RangeInclusive;

use anyhow::anyhow;
use bstr::BString;
use serde::de::DeserializeOwned;

use crate::{config, yaml};

const DEFAULT_MARKER_SIZE: NonZeroU8 = NonZeroU8::new(7).unwrap();

/// How conflicts are shown: git's `merge.conflictStyle`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ConflictStyle {
    /// Ours and theirs, with the lines that they share outside the markers.
    #[default]
    Merge,
    /// Ours, the base and theirs, each in full.
    Diff3,
    /// Ours, the base and theirs, with the lines that the sides share outside the markers.
    ZealousDiff3,
}

impl ConflictStyle {
    /// The style that git calls `name`.
    pub fn from_git_name(name: &str) -> Option<Self> {
        match name {
            "merge" => Some(Self::Merge),
            "diff3" => Some(Self::Diff3),
            "zdiff3" => Some(Self::ZealousDiff3),
            _ => None,
        }
    }
}

/// The side that wins each contested entry: git's `-X ours` and `-X theirs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FavouredSide {
    Ours,
    Theirs,
}

/// The words that follow the conflict markers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Labels {
    pub base: String,
    pub ours: String,
    pub theirs: String,
}

impl Default for Labels {
    fn default() -> Self {
        Self { base: "base".into(), ours: "ours".into(), theirs: "theirs".into() }
    }
}

/// The circumstances of one merge.
///
/// Whatever costs a process or a file to find out is given as a function, which is called at most
/// once, and only if the merge needs its answer.
pub struct Context<'a> {
    /// The file's path from the root of the repository; empty if it is not known.
    pub path: BString,
    /// The length of a conflict marker.
    pub marker_size: NonZeroU8,
    pub labels: Labels,
    /// Who wins where there would be a conflict. The merge then succeeds, with a notice.
    pub favoured_side: Option<FavouredSide>,
    /// Makes the `meta` driver ignore the base.
    pub meta_two_way: bool,
    conflict_style: Lazy<'a, ConflictStyle>,
    config: Lazy<'a, io::Result<Vec<u8>>>,
}

type Lazy<'a, T> = LazyCell<T, Box<dyn FnOnce() -> T + 'a>>;

fn lazy<'a, T>(fetch: impl FnOnce() -> T + 'a) -> Lazy<'a, T> {
    LazyCell::new(Box::new(fetch))
}

impl Default for Context<'_> {
    fn default() -> Self {
        Self::new("")
    }
}

impl<'a> Context<'a> {
    /// A merge of `path` with git's default markers and no configuration.
    pub fn new(path: impl AsRef<[u8]>) -> Self {
        Self {
            path: path.as_ref().into(),
            marker_size: DEFAULT_MARKER_SIZE,
            labels: Labels::default(),
            meta_two_way: false,
            conflict_style: lazy(ConflictStyle::default),
            favoured_side: None,
            config: lazy(|| Ok(Vec::new())),
        }
    }

    /// Sets how conflicts are shown.
    pub fn with_conflict_style(self, fetch: impl FnOnce() -> ConflictStyle + 'a) -> Self {
        Self { conflict_style: lazy(fetch), ..self }
    }

    /// Sets the contents of `.trueup.yml`, which declares merge rules and generators. A file that
    /// is not found declares nothing.
    pub fn with_config(self, read: impl FnOnce() -> io::Result<Vec<u8>> + 'a) -> Self {
        Self { config: lazy(read), ..self }
    }

    pub(crate) fn conflict_style(&self) -> ConflictStyle {
        *self.conflict_style
    }

    /// The sizes of markers that an earlier merge may have left in this file.
    pub(crate) fn earlier_marker_sizes(&self) -> RangeInclusive<usize> {
        self.marker_size.min(DEFAULT_MARKER_SIZE).get().into()..=usize::MAX
    }

    /// False only if the configuration surely lacks `word`, whether it parses or not.
    pub(crate) fn config_may_mention(&self, word: &str) -> bool {
        self.config
            .as_deref()
            .ok()
            .and_then(|bytes| str::from_utf8(bytes).ok())
            .is_none_or(|text| text.contains(word))
    }

    /// The sections of the configuration that `T` names. Reading no more than that keeps a driver
    /// small, and indifferent to faults in the other sections.
    pub(crate) fn config<T: DeserializeOwned + Default>(&self) -> anyhow::Result<T> {
        match &*self.config {
            Ok(bytes) => Ok(yaml::parse::<Option<T>>(config::FILE, bytes)?.unwrap_or_default()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(T::default()),
            Err(error) => Err(anyhow!("cannot read {}: {error}", config::FILE)),
        }
    }
}
