//! Finding tracked files by path, by name and as modules.

use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::super::resolve::{folder_of, folders_above, follow, prefixes, stem};
use crate::config::census::Census;
use crate::repo::{Entry, Mode, Snapshot};

/// A place in [`Index::files`], or past their end a hub.
pub type Node = usize;
pub type Nodes = SmallVec<Node, 2>;
/// A module's file, after the folder that its name starts from.
type Candidate<'s> = (&'s [u8], Node);

pub struct Index<'s> {
    pub files: Vec<Entry<'s>>,
    by_name: FxHashMap<&'s [u8], Nodes>,
    /// Modules by their name from each folder that could be on `sys.path`.
    modules: FxHashMap<&'s [u8], SmallVec<Candidate<'s>, 1>>,
    /// The `__init__.py` of each package.
    packages: FxHashMap<&'s [u8], Node>,
    /// The folders that are taken to be on `sys.path` for everybody.
    roots: FxHashSet<&'s [u8]>,
}

impl<'s> Index<'s> {
    pub fn new(snapshot: &'s Snapshot, settings: &'s Census) -> Self {
        let files: Vec<_> = snapshot.entries().collect();
        let paths = || files.iter().map(|file| file.path.as_bytes()).zip(0..);
        let roots = settings.import_roots.iter().chain([&settings.tests]);
        let roots: FxHashSet<_> = roots.map(|root| root.as_bytes()).chain([&b""[..]]).collect();
        let packages =
            paths().filter_map(|(path, node)| Some((path.strip_suffix(b"/__init__.py")?, node)));
        let packages: FxHashMap<_, _> = packages.collect();

        let (mut by_name, mut modules) =
            (FxHashMap::<_, Nodes>::default(), FxHashMap::<_, SmallVec<_, _>>::default());
        by_name.reserve(files.len() / 2);
        for (path, node) in paths() {
            by_name.entry(rest_after(folder_of(path), path)).or_default().push(node);
            let Some(stem) = stem(path) else { continue };
            for base in
                folders_above(stem).filter(|it| roots.contains(it) || !packages.contains_key(it))
            {
                modules.entry(rest_after(base, stem)).or_default().push((base, node));
            }
        }
        Self { files, by_name, modules, packages, roots }
    }

    pub fn path(&self, node: Node) -> &'s [u8] {
        self.files[node].path
    }

    pub fn file(&self, path: &[u8]) -> Option<Node> {
        self.files.binary_search_by(|file| file.path.as_bytes().cmp(path)).ok()
    }

    /// Every file below a folder.
    pub fn under(&self, folder: &[u8]) -> Range<Node> {
        let prefix = [folder, if folder.is_empty() { b"" } else { b"/" }].concat();
        let start = self.files.partition_point(|file| file.path.as_bytes() < prefix.as_slice());
        start..start + self.files[start..].partition_point(|file| file.path.starts_with(&prefix))
    }

    /// Where a package of this name would be under each root.
    pub fn folders_named(&self, package: &[u8]) -> impl Iterator<Item = Vec<u8>> {
        self.roots.iter().filter_map(|root| follow(root, &package.to_str_lossy()))
    }

    pub fn links(&self) -> impl Iterator<Item = Node> {
        self.files.iter().positions(|file| file.mode == Mode::Symlink)
    }

    /// Whether a node is a program in some other form than a `.py` file.
    pub fn is_script(&self, node: Node) -> bool {
        self.files.get(node).is_some_and(|file| {
            let name = rest_after(folder_of(file.path), file.path);
            let is_shell = name.ends_with(b".sh") || name.ends_with(b".bash");
            file.is_file() && is_shell || file.mode == Mode::Executable && !name.contains(&b'.')
        })
    }

    /// Whether a node is a script, or could be one by its first line.
    pub fn may_be_script(&self, node: Node) -> bool {
        let is_bare = |file: &Entry| !rest_after(folder_of(file.path), file.path).contains(&b'.');
        self.is_script(node) || self.files.get(node).is_some_and(|it| it.is_file() && is_bare(it))
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.by_name.contains_key(name.as_bytes())
    }

    /// The files whose path ends with this one, or with whose path this one ends.
    pub fn resembling(&self, text: &[u8]) -> impl Iterator<Item = Node> {
        let ends_with = |whole: &[u8], end: &[u8]| {
            whole.strip_suffix(end).is_some_and(|start| start.last().is_none_or(|&it| it == b'/'))
        };
        let namesakes = self.by_name.get(rest_after(folder_of(text), text)).into_iter().flatten();
        namesakes
            .copied()
            .filter(move |&it| ends_with(self.path(it), text) || ends_with(text, self.path(it)))
    }

    /// The `__init__.py` that Python runs just before this file.
    pub fn package_of(&self, path: &[u8]) -> Option<Node> {
        folders_above(stem(path)?).find_map(|folder| self.packages.get(folder).copied())
    }

    pub fn is_root(&self, folder: &[u8]) -> bool {
        // The set has the empty folder too, but memcmp is slow on its dangling pointer.
        folder.is_empty() || self.roots.contains(folder)
    }

    /// The files that a module's name can mean to `importer`, given the roots and its own folders.
    pub fn module(&self, name: &[u8], importer: &[u8]) -> Nodes {
        let is_near = |base: &[u8]| {
            self.is_root(base)
                || importer.strip_prefix(base).is_some_and(|rest| rest.starts_with(b"/"))
        };
        let candidates = self.modules.get(name).into_iter().flatten();
        candidates.filter(|(base, _)| is_near(base)).map(|&(_, node)| node).collect()
    }

    /// The files of a name's longest prefix that is a module.
    pub fn longest_module(&self, name: &[u8], importer: &[u8]) -> Nodes {
        prefixes(name)
            .map(|it| self.module(it, importer))
            .find(|it| !it.is_empty())
            .unwrap_or_default()
    }

    /// What an import runs. A name that is found nowhere near may come from any folder, since tests
    /// add to `sys.path`.
    pub fn import(&self, name: &str, importer: &[u8]) -> Nodes {
        if name.starts_with('.') {
            let stem = follow(folder_of(importer), name).unwrap_or_default();
            return self
                .module(&stem, importer)
                .into_iter()
                .filter(|&it| self.path(it).starts_with(&stem))
                .collect();
        }
        let near = self.longest_module(name.as_bytes(), importer);
        let far = self.modules.get(name.as_bytes()).filter(|_| near.is_empty());
        far.map_or(near, |far| far.iter().map(|&(_, node)| node).collect())
    }
}

fn rest_after<'a>(folder: &[u8], path: &'a [u8]) -> &'a [u8] {
    let rest = &path[folder.len()..];
    rest.strip_prefix(b"/").unwrap_or(rest)
}
