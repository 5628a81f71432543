//! What one test file is seen to consume.

use super::resolve::{Importable, Target, as_path, follow, locate};
use crate::config::RepoPath;
pub use crate::config::census::Provenance;
use crate::derive::python::references::{Place, References, Usage, fixed_folder};
use crate::glob::Globs;
use crate::repo::Snapshot;

pub struct Evidence<'s> {
    snapshot: &'s Snapshot,
    importable: Importable<'s>,
    /// The literal start of each watched pattern, to pass over most strings unexamined.
    watched_starts: Vec<&'s str>,
    /// Whether a string with no `/` could be a watched path.
    watches_top_level: bool,
}

impl<'s> Evidence<'s> {
    pub fn new(snapshot: &'s Snapshot, import_roots: &'s [RepoPath], watch: &'s Globs) -> Self {
        let watched_starts: Vec<_> = watch.prefixes().collect();
        Self {
            snapshot,
            importable: Importable::new(snapshot, import_roots),
            watches_top_level: watched_starts.iter().any(|start| !start.contains('/')),
            watched_starts,
        }
    }

    /// Finds everything watched that `file` refers to, and some paths that are not.
    pub fn gather(
        &self,
        file: &[u8],
        says: &References,
        mut found: impl FnMut(Target<'s>, Provenance),
    ) {
        // Most of what a test imports is its own neighbours.
        let mut found = |target, provenance| match target {
            Target::File(path) if !self.may_be_watched(path) => {}
            _ => found(target, provenance),
        };
        for module in says.imports.iter().filter_map(|name| self.importable.import(name, file)) {
            found(Target::File(module), Provenance::StaticImport);
        }
        for target in says.places.iter().filter_map(|place| read_target(self.snapshot, place, file))
        {
            found(target, Provenance::StaticRead);
        }
        let may_be_watched =
            |text: &&str| self.may_be_watched(text.trim_start_matches("./").as_bytes());
        let mut literals: Vec<_> = says.paths.iter().filter(may_be_watched).collect();
        for text in says.dotted.iter() {
            match self.importable.dotted(text) {
                Some(module) => found(Target::File(module), Provenance::StaticImport),
                None if self.watches_top_level => literals.push(text),
                None => {}
            }
        }
        if self.watches_top_level {
            literals.extend(says.words.iter().filter(may_be_watched));
        }
        let literals = literals.into_iter().filter_map(as_path);
        for target in literals.filter_map(|path| Target::named_by(self.snapshot, &path)) {
            found(target, Provenance::StaticLiteral);
        }
    }

    fn may_be_watched(&self, path: &[u8]) -> bool {
        // One is the start of the other. They mostly differ in the first byte.
        self.watched_starts.iter().any(|start| start.bytes().zip(path).all(|(a, &b)| a == b))
    }
}

/// The file that a place reads, or the folder that it lists.
fn read_target<'s>(snapshot: &'s Snapshot, place: &Place, file: &[u8]) -> Option<Target<'s>> {
    let path = locate(place, file)?;
    match &place.usage {
        Usage::Read => Target::at(snapshot, &path).filter(|it| matches!(it, Target::File(_))),
        Usage::Listed(pattern) => {
            // The root is no folder to record, but a pattern may lead from it into one.
            let folder = if path.is_empty() { follow(b"", fixed_folder(pattern))? } else { path };
            Target::at(snapshot, &folder).filter(|it| matches!(it, Target::Folder([_, ..])))
        }
        Usage::Extended | Usage::Named | Usage::Base => None,
    }
}
