//! A generator in one folder, with the files that a snapshot gives it.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use itertools::{Either, Itertools};

use super::program::{self, Program};
use crate::config::generators::Generator;
use crate::config::patterns::{Patterns, fixed_start};
use crate::config::{self, Config};
use crate::repo::{Entry, Mode, Snapshot};
use crate::text::{folders_of, path_below_folder, path_in, printable};

pub struct Job<'p> {
    pub generator: &'p Generator,
    /// Empty without `each`.
    pub folder: &'p [u8],
    pub tools: Vec<Entry<'p>>,
    /// Neither tools nor edited.
    pub inputs: Vec<Entry<'p>>,
    /// Some may be tools too.
    pub edited: Vec<Entry<'p>>,
    /// The tracked files that are wholly its own. It never sees them.
    pub owned: Vec<Entry<'p>>,
}

impl<'p> Job<'p> {
    pub fn all(
        snapshot: &'p Snapshot,
        config: &Config,
        generator: &'p Generator,
    ) -> Result<Vec<Self>> {
        let job = |folder| Self::new(snapshot, config, generator, folder);
        folders(snapshot, config, generator).into_iter().map(job).collect()
    }

    pub fn new(
        snapshot: &'p Snapshot,
        config: &Config,
        generator: &'p Generator,
        folder: &'p [u8],
    ) -> Result<Self> {
        let listed = |patterns| listed(snapshot, patterns, folder);
        // Reading its own files, a command would never reach a fixed point.
        let given = |patterns| listed(patterns).filter(|it: &Entry| !generator.owns(it.path));
        let output =
            generator.output.iter().filter_map(|it| snapshot.get(path_in(folder, it.as_bytes())));
        let owned = listed(&generator.writes).merge_by(output, |a, b| a.path <= b.path).dedup();
        let owned = owned.filter(|file| generator.owns_in(folder, file.path)).collect();

        let programs = Program::all_of(generator, folder);
        let is_executed = |path: &[u8]| programs.iter().any(|program| program.executes(path));
        // An installation runs what its manifests say.
        let is_code = |path: &[u8]| {
            is_executed(path) || (!generator.setup.is_empty() && program::is_manifest(path))
        };
        let (mut tools, mut inputs) = (given(&generator.tools).collect_vec(), Vec::new());
        // A derived file cannot be approved, but the user may declare it to be data.
        let is_derived = |path: &[u8]| {
            config.owners_of(path) > 0 || is_edited_by_another(config, generator, path)
        };
        let is_data = |path: &[u8]| generator.inputs.is_match_in(folder, path) && is_derived(path);
        inputs.extend(tools.extract_if(.., |tool| is_data(tool.path)));
        inputs.extend(
            given(&generator.inputs).filter(|it| !generator.tools.is_match_in(folder, it.path)),
        );
        inputs.retain(|it| !generator.edits.is_match_in(folder, it.path));
        tools.extend(inputs.extract_if(.., |input| is_code(input.path)));
        let edited = given(&generator.edits).collect_vec();
        let executed = edited.iter().filter(|it| is_code(it.path) && !tools.contains(it));
        tools.extend(executed.copied().collect_vec());

        let job = Self { generator, folder, tools, inputs, edited, owned };
        if let Some(tool) = job.tools.iter().find(|tool| is_derived(tool.path)) {
            bail!(
                "{}: {} is a derived file, so it cannot be approved as a tool of {}; list it under `inputs`",
                config::FILE,
                printable(tool.path),
                job.name()
            );
        }
        Ok(job)
    }

    pub fn name(&self) -> String {
        self.generator.name_in(self.folder)
    }

    /// All that the command sees.
    pub fn files(&self) -> impl Iterator<Item = &Entry<'p>> {
        self.tools.iter().chain(&self.inputs).chain(&self.edited)
    }

    /// The tracked files that it may change.
    pub fn products(&self) -> impl Iterator<Item = &Entry<'p>> {
        self.owned.iter().chain(&self.edited)
    }

    /// The tools whose change calls for `setup` again.
    pub fn manifests(&self) -> impl Iterator<Item = &Entry<'p>> {
        self.tools.iter().filter(|it| program::decides_installation(it.path, &self.generator.setup))
    }

    /// Whether one `setup` may serve all the folders of `each`: this one has no manifest of its own.
    pub fn may_share_installation(&self) -> bool {
        !self.generator.setup.is_empty()
            && !self.manifests().any(|it| path_below_folder(self.folder, it.path).is_some())
    }

    pub fn edits(&self, path: &[u8]) -> bool {
        self.generator.edits.is_match_in(self.folder, path)
    }
}

fn is_edited_by_another(config: &Config, generator: &Generator, path: &[u8]) -> bool {
    config.generators.iter().any(|it| !std::ptr::eq(it, generator) && it.lists(&it.edits, path))
}

/// The files that these patterns name from `folder`, in the snapshot's order.
fn listed<'p>(
    snapshot: &'p Snapshot,
    patterns: &'p Patterns,
    folder: &'p [u8],
) -> impl Iterator<Item = Entry<'p>> {
    let local = match folder {
        b"" => Either::Left(snapshot.matching(&patterns.local)),
        _ => Either::Right(
            snapshot
                .under(folder)
                .filter(|it| patterns.local.is_match(&it.path[folder.len() + 1..])),
        ),
    };
    let all = local.merge_by(snapshot.matching(&patterns.rooted), |a, b| a.path <= b.path);
    all.dedup().filter(|entry| entry.mode != Mode::Submodule)
}

/// A folder counts while it holds a file that is not derived.
fn folders<'p>(
    snapshot: &'p Snapshot,
    config: &Config,
    generator: &Generator,
) -> BTreeSet<&'p [u8]> {
    let Some(each) = generator.each_pattern() else { return BTreeSet::from([&b""[..]]) };
    let (mut folders, mut counted) = (BTreeSet::new(), None);
    for path in snapshot.under(fixed_start(each)).map(|entry| entry.path.as_bytes()) {
        let parent = folders_of(path).next_back();
        if parent != counted && !config.is_derived(path) {
            folders.extend(generator.folders_above(path));
            counted = parent;
        }
    }
    folders
}

/// The tracked files that a generator owns or edits, whether or not their folders still count.
pub fn tracked_products<'p>(snapshot: &'p Snapshot, generator: &'p Generator) -> Vec<Entry<'p>> {
    match generator.each_pattern() {
        Some(each) => {
            let files = snapshot.under(fixed_start(each)).filter(|it| it.mode != Mode::Submodule);
            files
                .filter(|it| generator.owns(it.path) || generator.lists(&generator.edits, it.path))
                .collect()
        }
        None => {
            let listed = [&generator.writes, &generator.edits].map(|it| listed(snapshot, it, b""));
            let output = generator.output.iter().filter_map(|output| snapshot.get(output));
            listed.into_iter().flatten().chain(output).collect()
        }
    }
}
