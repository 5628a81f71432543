//! The links of a file that are too uncertain, or too indirect, for the census. They err towards
//! a link, since a missing one skips a test.

use bstr::ByteSlice;
use itertools::Itertools;

use super::entry_points::{EntryPoint, EntryPoints};
use super::evidence::{listed_folders, locate};
use super::modules::{Files, Modules, is_source, slashed};
use crate::derive::census::graph::Namesakes;
use crate::derive::census::link::{FileId, Link, LinkKind, Members, Target};
use crate::derive::census::paths::{as_path, below, folder_of, follow};
use crate::derive::python::references::{self, Place, References, Usage, fixed_end};
use crate::repo::{Entry, Mode, Snapshot};
use crate::text::{file_name, file_name_str};

/// What names are looked up in.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub snapshot: &'a Snapshot,
    pub modules: &'a Modules<'a>,
    pub namesakes: &'a Namesakes<'a>,
    pub entry_points: &'a EntryPoints,
}

pub struct Guesses<'a> {
    around: Surroundings<'a>,
    file: &'a [u8],
    /// The project's commands that this file may run.
    commands: &'a [EntryPoint],
    runs_modules: bool,
    links: Vec<Link>,
    /// The names of the files that were located exactly, and need not be guessed at.
    located: Vec<&'a [u8]>,
}

/// Whether a file is a program in some other form than a `.py` file.
pub fn is_script(file: &Entry) -> bool {
    let is_shell = file.path.ends_with(b".sh") || file.path.ends_with(b".bash");
    file.is_file() && is_shell || file.mode == Mode::Executable && has_no_extension(file)
}

pub fn has_no_extension(file: &Entry) -> bool {
    !file_name(file.path).contains(&b'.')
}

impl<'a> Guesses<'a> {
    pub fn new(around: Surroundings<'a>, file: FileId, runs_commands: bool) -> Self {
        Self {
            around,
            file: around.snapshot.numbered(file).path,
            commands: if runs_commands { &around.entry_points.commands } else { &[] },
            runs_modules: false,
            links: Vec::new(),
            located: Vec::new(),
        }
    }

    pub fn in_python(mut self, says: &References) -> Vec<Link> {
        self.runs_modules = says.habits.runs_modules;
        for name in says.imports.iter().chain(says.loads.iter()) {
            match name.strip_suffix("/*") {
                Some(package) => self.modules_in(package),
                None => {
                    self.add(LinkKind::Loads, self.around.modules.maybe_imported(name, self.file))
                }
            }
        }
        says.places.iter().for_each(|place| self.place(place, &place.usage));
        self.located.sort_unstable();
        for text in says.dotted.iter().chain(says.words.iter()) {
            self.module(text);
            if self.around.namesakes.has(text) {
                self.path(text);
            }
        }
        says.paths.iter().for_each(|text| self.path(text));
        says.clues.iter().for_each(|text| self.clue(text));
        self.links
    }

    /// What its variables lead to in the hands of a file that imports it.
    pub fn in_exports(mut self, says: &References) -> Vec<Link> {
        let bases = says.places.iter().filter(|place| place.usage == Usage::Base);
        bases.for_each(|base| self.place(base, &Usage::Named));
        self.links
    }

    pub fn in_script(mut self, text: &str) -> Vec<Link> {
        let mut clues = Vec::new();
        self.runs_modules = references::clues(text, |clue| clues.push(clue));
        let is_command = |word: &&str| self.commands.iter().any(|it| it.0 == *word);
        clues.extend(text.split_whitespace().filter(is_command));
        clues.into_iter().unique().for_each(|clue| self.clue(clue));
        self.links
    }

    fn add(&mut self, kind: LinkKind, files: impl IntoIterator<Item = FileId>) {
        self.links.extend(files.into_iter().map(|file| Link { kind, target: Target::File(file) }));
    }

    fn may_use(&mut self, folder: Vec<u8>, members: Members) {
        self.links.push(Link { kind: LinkKind::MayUse, target: Target::Folder(folder, members) });
    }

    fn place(&mut self, place: &Place, usage: &Usage) {
        let Some(path) = locate(place, self.file) else { return };
        if let Some(file) = self.around.snapshot.number_of(&path) {
            self.located.push(file_name(self.around.snapshot.numbered(file).path));
            return self.add(LinkKind::Mentions, (*usage != Usage::Read).then_some(file));
        }
        let holds_this_file = below(&path, self.file).is_some();
        match usage {
            Usage::Listed(pattern) => self.listing(&path, pattern, place.from_file),
            Usage::Extended if path.is_empty() => {}
            Usage::Extended if holds_this_file || self.around.modules.is_root(&path) => {
                self.may_use(path, Members::Data);
            }
            Usage::Extended => self.may_use(path, Members::All),
            Usage::Named if !holds_this_file => self.vague_folder(path),
            Usage::Named | Usage::Base | Usage::Read => {}
        }
    }

    /// A test that lints `src/**/*.py` is not the known consumer of the data there, but may use it.
    fn listing(&mut self, start: &[u8], pattern: &str, from_file: bool) {
        match listed_folders(start, pattern) {
            Some((folder, _)) if !folder.is_empty() => self.may_use(folder, Members::All),
            // Not so the current folder, which is more often a temporary one than the root.
            Some((root, _)) if from_file => {
                self.may_use(root, Members::Between(String::new(), fixed_end(pattern).into()));
            }
            _ => {}
        }
    }

    /// A folder that is put on `sys.path` is named too, and imports tell what is used from it.
    fn vague_folder(&mut self, path: Vec<u8>) {
        let holds_sources = self.around.modules.is_root(&path) || !path.contains(&b'/');
        self.may_use(path, if holds_sources { Members::Data } else { Members::All });
    }

    /// A string that may be a path: from the root, from this file's folder, or from somewhere else.
    fn path(&mut self, text: &str) {
        let snapshot = self.around.snapshot;
        let find = |path: Option<Vec<u8>>| snapshot.number_of(&path?);
        let (exact, beside) = (find(as_path(text)), find(follow(folder_of(self.file), text)));
        let mut files = Files::from_iter(exact.into_iter().chain(beside));
        if files.is_empty() && self.located.binary_search(&file_name_str(text).as_bytes()).is_err()
        {
            files = self.namesake(text);
        }
        for id in files {
            let file = snapshot.numbered(id);
            let is_program = is_source(file.path) || is_script(&file);
            self.add(if is_program { LinkKind::Mentions } else { LinkKind::MayUse }, [id]);
        }
    }

    /// The one file whose path resembles a text. Of several, only the data counts: a name like
    /// `models.py` says nothing.
    fn namesake(&mut self, text: &str) -> Files {
        let is_step = |part: &&str| matches!(*part, "" | "." | "..");
        let end = text.split('/').skip_while(is_step).join("/").into_bytes();
        let found: Files = self.around.namesakes.resembling(&end).take(2).collect();
        if found.len() > 1 {
            self.links.push(Link { kind: LinkKind::MayUse, target: Target::DataLike(end) });
            return Files::new();
        }
        found
    }

    /// A string that may name a module, something in one, a command or a group of plugins.
    fn module(&mut self, text: &str) {
        let Surroundings { modules, entry_points, .. } = self.around;
        let name = slashed(text);
        // The name of a file is a path, which may be mere data.
        if !self.around.namesakes.has(text) || !is_source(text.as_bytes()) {
            self.add(LinkKind::Loads, modules.longest_near(&name, self.file));
        }
        if self.runs_modules {
            self.add(
                LinkKind::Loads,
                modules.near(&[&name, &b"/__main__"[..]].concat(), self.file),
            );
        }
        for (_, module) in
            self.commands.iter().chain(&entry_points.plugins).filter(|it| it.0 == text)
        {
            self.add(LinkKind::Loads, modules.near(module, self.file));
        }
    }

    fn clue(&mut self, clue: &str) {
        let text = clue.trim_end_matches('.');
        self.path(text);
        if text.contains('/') {
            let is_folder = |path: &Vec<u8>| {
                path.contains(&b'/') && !self.around.snapshot.numbers_under(path).is_empty()
            };
            as_path(text).filter(is_folder).into_iter().for_each(|it| self.vague_folder(it));
            return;
        }
        self.module(text);
        if text.len() < clue.len() && !text.is_empty() {
            self.modules_in(&slashed(text).to_str_lossy());
        }
    }

    fn modules_in(&mut self, package: &str) {
        let folders = match package.starts_with('.') {
            true => Vec::from_iter(follow(folder_of(self.file), package)),
            false => self.around.modules.folders_named(package),
        };
        for folder in folders.into_iter().filter(|folder| !folder.is_empty()) {
            let target = Target::Folder(folder, Members::Between(String::new(), ".py".into()));
            self.links.push(Link { kind: LinkKind::Loads, target });
        }
    }
}
