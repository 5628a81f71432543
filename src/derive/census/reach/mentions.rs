//! The tracked files that one file may mean by what it says.

use bstr::ByteSlice;
use itertools::Itertools;

use super::super::resolve::{Target, as_path, folder_of, follow, is_python, locate, slashed};
use super::Reason;
use super::entry_points::{EntryPoint, EntryPoints};
use super::index::{Index, Node, Nodes};
use crate::derive::python::references::{self, Place, References, Usage, fixed_end, fixed_folder};
use crate::text::{file_name, file_name_str};

pub enum Use {
    File(Node),
    Set(Set),
}

#[derive(PartialEq, Eq, Hash)]
pub enum Set {
    Folder(Vec<u8>),
    /// The files of a folder that are not Python.
    DataIn(Vec<u8>),
    /// The files of a folder whose names end in this way.
    EndingIn(Vec<u8>, String),
    /// The files that are not Python and whose path resembles this text.
    DataLike(Vec<u8>),
}

impl Set {
    pub fn files(&self, index: &Index) -> Vec<Node> {
        let is_data = |node: &Node| !is_python(index.path(*node));
        match self {
            Self::Folder(folder) => index.under(folder).collect(),
            Self::DataIn(folder) => index.under(folder).filter(is_data).collect(),
            Self::EndingIn(folder, end) => {
                index.under(folder).filter(|&it| index.path(it).ends_with(end.as_bytes())).collect()
            }
            Self::DataLike(text) => index.resembling(text).filter(is_data).collect(),
        }
    }
}

pub struct Mentions<'i, 's> {
    index: &'i Index<'s>,
    file: &'s [u8],
    /// The project's commands that this file may run.
    commands: &'i [EntryPoint],
    plugins: &'i [EntryPoint],
    runs_modules: bool,
    uses: Vec<(Reason, Use)>,
    /// The names of the files that were located exactly, and need not be guessed at.
    located: Vec<&'s [u8]>,
}

impl<'i, 's> Mentions<'i, 's> {
    pub fn new(
        index: &'i Index<'s>,
        node: Node,
        declared: &'i EntryPoints,
        runs_commands: bool,
    ) -> Self {
        Self {
            index,
            file: index.path(node),
            commands: if runs_commands { &declared.commands } else { &[] },
            plugins: &declared.plugins,
            runs_modules: false,
            uses: Vec::new(),
            located: Vec::new(),
        }
    }

    pub fn in_python(mut self, says: &References) -> Vec<(Reason, Use)> {
        self.runs_modules = says.runs_modules;
        for name in says.imports.iter().chain(says.loads.iter()) {
            match name.strip_suffix("/*") {
                Some(package) => self.modules_in(package),
                None => self.add(Reason::Imports, self.index.import(name, self.file)),
            }
        }
        says.places.iter().for_each(|place| self.place(place, &place.usage));
        self.located.sort_unstable();
        for text in says.dotted.iter().chain(says.words.iter()) {
            self.module(text);
            if self.index.has_name(text) {
                self.path(text, true);
            }
        }
        says.paths.iter().for_each(|text| self.path(text, true));
        says.clues.iter().for_each(|text| self.clue(text));
        self.uses
    }

    /// What its variables lead to in the hands of a file that imports it.
    pub fn in_exports(mut self, says: &References) -> Vec<(Reason, Use)> {
        let bases = says.places.iter().filter(|place| place.usage == Usage::Base);
        bases.for_each(|base| self.place(base, &Usage::Named));
        self.uses
    }

    pub fn in_script(mut self, text: &str) -> Vec<(Reason, Use)> {
        let mut clues = Vec::new();
        self.runs_modules = references::clues(text, |clue| clues.push(clue));
        let commands =
            text.split_whitespace().filter(|word| self.commands.iter().any(|it| it.0 == *word));
        clues.extend(commands);
        clues.into_iter().unique().for_each(|clue| self.clue(clue));
        self.uses
    }

    pub fn in_link(self, target: &str) -> Vec<(Reason, Use)> {
        let used = follow(folder_of(self.file), target).filter(|_| !target.starts_with('/'));
        let used =
            used.map(|path| self.index.file(&path).map_or(Use::Set(Set::Folder(path)), Use::File));
        Vec::from_iter(used.map(|used| (Reason::MayUse, used)))
    }

    fn add(&mut self, reason: Reason, files: impl IntoIterator<Item = Node>) {
        self.uses.extend(files.into_iter().map(|node| (reason, Use::File(node))));
    }

    fn add_set(&mut self, reason: Reason, set: Set) {
        self.uses.push((reason, Use::Set(set)));
    }

    fn place(&mut self, place: &Place, usage: &Usage) {
        let Some(path) = locate(place, self.file) else { return };
        if let Some(node) = self.index.file(&path) {
            self.located.push(file_name(self.index.path(node)));
            let reason = if *usage == Usage::Read { Reason::Reads } else { Reason::Names };
            return self.add(reason, [node]);
        }
        let holds_this_file = Target::Folder(&path).covers(self.file);
        match usage {
            Usage::Listed(pattern) => self.listing(&path, pattern, place.from_file),
            Usage::Extended if path.is_empty() => {}
            Usage::Extended if holds_this_file || self.index.is_root(&path) => {
                self.add_set(Reason::MayUse, Set::DataIn(path));
            }
            Usage::Extended => self.add_set(Reason::MayUse, Set::Folder(path)),
            Usage::Named if !holds_this_file => self.vague_folder(path),
            Usage::Named | Usage::Base | Usage::Read => {}
        }
    }

    /// A test that lints `src/**/*.py` must not pass for the known consumer of all the data there.
    fn listing(&mut self, start: &[u8], pattern: &str, from_file: bool) {
        let Some(folder) = follow(start, fixed_folder(pattern)) else { return };
        let end = fixed_end(pattern);
        if !folder.is_empty() {
            self.add_set(Reason::Lists, Set::EndingIn(folder.clone(), end.into()));
            self.add_set(Reason::MayUse, Set::Folder(folder));
        } else if from_file {
            // Not so the current folder, which is more often a temporary one than the root.
            self.add_set(Reason::MayUse, Set::EndingIn(folder, end.into()));
        }
    }

    /// A folder that is put on `sys.path` is named too, and imports tell what is used from it.
    fn vague_folder(&mut self, path: Vec<u8>) {
        let is_source = self.index.is_root(&path) || !path.contains(&b'/');
        self.add_set(Reason::MayUse, if is_source { Set::DataIn(path) } else { Set::Folder(path) });
    }

    /// A string that may be a path: from the root, from this file's folder, or from somewhere else.
    fn path(&mut self, text: &str, is_whole_string: bool) {
        let exact = as_path(text);
        let named = exact.as_ref().and_then(|path| self.index.file(path));
        let beside = follow(folder_of(self.file), text).and_then(|path| self.index.file(&path));
        let name = file_name_str(text);
        let mut guesses = Nodes::from_iter(beside);
        if named.is_none()
            && beside.is_none()
            && self.located.binary_search(&name.as_bytes()).is_err()
        {
            guesses = self.guess(text);
        }
        for node in named.into_iter().chain(guesses) {
            let is_sure = is_whole_string && named == Some(node) || self.index.is_script(node);
            self.add(
                if is_sure || is_python(self.index.path(node)) {
                    Reason::Names
                } else {
                    Reason::MayUse
                },
                [node],
            );
        }
        match exact.filter(|path| path.contains(&b'/') && !self.index.under(path).is_empty()) {
            Some(folder) if is_whole_string => self.add_set(Reason::Names, Set::Folder(folder)),
            Some(folder) => self.vague_folder(folder),
            None => {}
        }
    }

    /// The one file whose path resembles a text. Of several, only the data counts: a name like
    /// `models.py` says nothing.
    fn guess(&mut self, text: &str) -> Nodes {
        let is_step = |part: &&str| matches!(*part, "" | "." | "..");
        let end = text.split('/').skip_while(is_step).join("/").into_bytes();
        let found: Nodes = self.index.resembling(&end).take(2).collect();
        if found.len() > 1 {
            self.add_set(Reason::MayUse, Set::DataLike(end));
            return Nodes::new();
        }
        found
    }

    /// A string that may name a module, something in one, a command or a group of plugins.
    fn module(&mut self, text: &str) {
        let name = slashed(text);
        self.add(Reason::Names, self.index.longest_module(&name, self.file));
        if self.runs_modules {
            self.add(
                Reason::Names,
                self.index.module(&[&name, &b"/__main__"[..]].concat(), self.file),
            );
        }
        for (_, module) in self.commands.iter().chain(self.plugins).filter(|it| it.0 == text) {
            self.add(Reason::Names, self.index.module(module, self.file));
        }
    }

    fn clue(&mut self, clue: &str) {
        let text = clue.trim_end_matches('.');
        self.path(text, false);
        if !text.contains('/') {
            self.module(text);
        }
        if text.len() < clue.len() && !text.is_empty() && !text.contains('/') {
            self.modules_in(&slashed(text).to_str_lossy());
        }
    }

    fn modules_in(&mut self, package: &str) {
        let is_relative = package.starts_with('.');
        let folders = if is_relative {
            Vec::from_iter(follow(folder_of(self.file), package))
        } else {
            self.index.folders_named(package.as_bytes()).collect()
        };
        for folder in folders.into_iter().filter(|folder| !folder.is_empty()) {
            self.add_set(Reason::Imports, Set::EndingIn(folder, ".py".into()));
        }
    }
}
