//! The links of a Python file that have a provenance.

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::modules::Modules;
use crate::config::census::Census;
use crate::derive::census::link::{Link, LinkKind, Members, Target};
use crate::derive::census::paths::{as_path, below, follow};
use crate::derive::python::Facts;
use crate::derive::python::references::{Place, Usage, fixed_end, fixed_folder};
use crate::repo::Snapshot;

pub struct Evidence<'s> {
    snapshot: &'s Snapshot,
    pub(super) modules: Modules<'s>,
    /// Every path of interest starts with one of these, so most strings need no closer look.
    wanted_starts: Vec<&'s str>,
    /// The files of interest that a string with no `/` can name.
    top_level_files: FxHashSet<&'s [u8]>,
}

impl<'s> Evidence<'s> {
    /// Finds every link to a watched path, and some others.
    pub fn of_watched_paths(snapshot: &'s Snapshot, settings: &'s Census) -> Self {
        let modules = Modules::in_import_roots(snapshot, &settings.import_roots);
        Self::new(snapshot, modules, settings.watch.prefixes().collect())
    }

    pub(super) fn of_all_paths(snapshot: &'s Snapshot, modules: Modules<'s>) -> Self {
        Self::new(snapshot, modules, vec![""])
    }

    fn new(snapshot: &'s Snapshot, modules: Modules<'s>, wanted_starts: Vec<&'s str>) -> Self {
        let mut top_level_files = FxHashSet::default();
        if wanted_starts.iter().any(|start| !start.contains('/')) {
            let paths = snapshot.entries().map(|file| file.path.as_bytes());
            top_level_files.extend(paths.filter(|path| !path.contains(&b'/')));
        }
        Self { snapshot, modules, wanted_starts, top_level_files }
    }

    pub fn links(&self, file: &[u8], facts: &Facts, mut found: impl FnMut(Link)) {
        let says = facts.references();
        let mut found = |kind, target| match target {
            // Most of what a test imports is its own neighbours.
            Target::File(id) if !self.may_be_wanted(self.snapshot.numbered(id).path) => {}
            _ => found(Link { kind, target }),
        };
        for module in says.imports.iter().filter_map(|name| self.modules.imported(name, file)) {
            found(LinkKind::Imports, Target::File(module));
        }
        for (kind, target) in says.places.iter().filter_map(|place| self.read(place, file)) {
            found(kind, target);
        }
        let may_be_wanted =
            |text: &&str| self.may_be_wanted(text.trim_start_matches("./").as_bytes());
        let is_top_level = |text: &&str| self.top_level_files.contains(text.as_bytes());
        let mut literals: Vec<_> = says.paths.iter().filter(may_be_wanted).collect();
        for text in says.dotted.iter() {
            match self.modules.named(text) {
                Some(module) => found(LinkKind::NamesModule, Target::File(module)),
                None => literals.extend(Some(text).filter(is_top_level)),
            }
        }
        if !self.top_level_files.is_empty() {
            literals.extend(says.words.iter().filter(is_top_level));
        }
        for target in literals.into_iter().filter_map(|text| self.literal(as_path(text)?)) {
            found(LinkKind::NamesPath, target);
        }
    }

    fn may_be_wanted(&self, path: &[u8]) -> bool {
        // One is the start of the other. They mostly differ in the first byte.
        self.wanted_starts.iter().any(|start| start.bytes().zip(path).all(|(a, &b)| a == b))
    }

    /// The file that a place reads, or the folder that it lists.
    fn read(&self, place: &Place, file: &[u8]) -> Option<(LinkKind, Target)> {
        match &place.usage {
            Usage::Read => {
                let read = self.snapshot.number_of(&locate(place, file)?)?;
                Some((LinkKind::Reads, Target::File(read)))
            }
            Usage::Listed(pattern) => {
                let (start, deepest) = listed_folders(&locate(place, file)?, pattern)?;
                let within = below(&start, &deepest).unwrap_or_default().to_str_lossy().into();
                let members = Members::Between(within, fixed_end(pattern).into());
                self.is_folder(&start).then_some((LinkKind::Lists, Target::Folder(start, members)))
            }
            Usage::Extended | Usage::Named | Usage::Base => None,
        }
    }

    /// A top-level folder's name is too common a word to count.
    fn literal(&self, path: Vec<u8>) -> Option<Target> {
        let is_deep_folder = || path.contains(&b'/') && self.is_folder(&path);
        match self.snapshot.number_of(&path) {
            Some(file) => Some(Target::File(file)),
            None => is_deep_folder().then_some(Target::Folder(path, Members::All)),
        }
    }

    fn is_folder(&self, path: &[u8]) -> bool {
        !path.is_empty() && !self.snapshot.numbers_under(path).is_empty()
    }
}

/// The path of a place that `file` names.
pub fn locate(place: &Place, file: &[u8]) -> Option<Vec<u8>> {
    follow(if place.from_file { file } else { b"" }, &place.path)
}

/// The folder that the census records for a listing, and the one that holds every match: `a` and
/// `a/b` for `Path("a").glob("b/*.json")`. The root is never recorded if the pattern leads out of it.
pub fn listed_folders(start: &[u8], pattern: &str) -> Option<(Vec<u8>, Vec<u8>)> {
    let deepest = follow(start, fixed_folder(pattern))?;
    Some((if start.is_empty() { deepest.clone() } else { start.into() }, deepest))
}
