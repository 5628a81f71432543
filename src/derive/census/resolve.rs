//! From what a Python file says to the tracked paths that it means.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use crate::config::RepoPath;
use crate::derive::python::references::Place;
use crate::repo::Snapshot;

pub fn is_python(path: &[u8]) -> bool {
    path.ends_with(b".py")
}

/// The folders that hold a path, from the nearest to the root, which is empty.
pub fn folders_above(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    memchr::memrchr_iter(b'/', path).map(|end| &path[..end]).chain([&path[..0]])
}

pub fn folder_of(path: &[u8]) -> &[u8] {
    &path[..path.rfind_byte(b'/').unwrap_or(0)]
}

/// `relative` taken from `start`, unless that leaves the working tree.
pub fn follow(start: &[u8], relative: &str) -> Option<Vec<u8>> {
    let mut path = Vec::with_capacity(start.len() + relative.len() + 1);
    path.extend_from_slice(start);
    for part in relative.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match part {
            ".." if path.is_empty() => return None,
            ".." => path.truncate(folder_of(&path).len()),
            _ if path.is_empty() => path.extend_from_slice(part.as_bytes()),
            _ => path.extend("/".bytes().chain(part.bytes())),
        }
    }
    Some(path)
}

/// The path that a string would be from the root.
pub fn as_path(text: &str) -> Option<Vec<u8>> {
    follow(b"", text).filter(|path| !text.starts_with('/') && !path.is_empty())
}

/// The path of a place that `file` names.
pub fn locate(place: &Place, file: &[u8]) -> Option<Vec<u8>> {
    follow(if place.from_file { file } else { b"" }, &place.path)
}

/// The path of a module without `.py` or `/__init__.py`, which is how imports spell it.
pub fn stem(path: &[u8]) -> Option<&[u8]> {
    let stem = path.strip_suffix(b".py")?;
    Some(stem.strip_suffix(b"/__init__").unwrap_or(stem))
}

/// A module's name and each shorter one: `a/b/c`, `a/b`, `a`.
pub fn prefixes(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    [name].into_iter().chain(folders_above(name)).filter(|prefix| !prefix.is_empty())
}

/// A tracked file, or a folder that stands for each tracked file in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target<'s> {
    File(&'s [u8]),
    Folder(&'s [u8]),
}

impl<'s> Target<'s> {
    pub fn at(snapshot: &'s Snapshot, path: &[u8]) -> Option<Self> {
        let folder =
            || Some(Self::Folder(&snapshot.under(path).next()?.path.as_bytes()[..path.len()]));
        snapshot.get(path).map(|file| Self::File(file.path)).or_else(folder)
    }

    /// What a mere string names. A top-level folder's name is too common a word to count.
    pub fn named_by(snapshot: &'s Snapshot, path: &[u8]) -> Option<Self> {
        Self::at(snapshot, path).filter(|it| matches!(it, Self::File(_)) || path.contains(&b'/'))
    }

    pub fn files(self, snapshot: &'s Snapshot) -> impl Iterator<Item = &'s [u8]> {
        let (file, folder) = match self {
            Self::File(path) => (Some(path), None),
            Self::Folder(path) => (None, Some(snapshot.under(path))),
        };
        file.into_iter().chain(folder.into_iter().flatten().map(|file| file.path.as_bytes()))
    }

    pub fn covers(self, path: &[u8]) -> bool {
        match self {
            Self::File(file) => file == path,
            Self::Folder(folder) => folders_above(path).any(|above| above == folder),
        }
    }
}

/// The modules under the import roots.
pub struct Importable<'s> {
    roots: &'s [RepoPath],
    /// For each root, the files by their names from it.
    by_name: Vec<FxHashMap<&'s [u8], &'s [u8]>>,
}

impl<'s> Importable<'s> {
    pub fn new(snapshot: &'s Snapshot, roots: &'s [RepoPath]) -> Self {
        let under = |root: &RepoPath| {
            let files = snapshot.under(root);
            let mut by_name = FxHashMap::default();
            by_name.reserve(files.len().min(1 << 12));
            // `x.py` sorts before `x/__init__.py`, so the package wins, as in Python.
            by_name.extend(files.filter_map(|file| {
                Some((below(root, stem(file.path.as_bytes())?)?, file.path.as_bytes()))
            }));
            by_name
        };
        Self { roots, by_name: roots.iter().map(under).collect() }
    }

    /// The file of a module that `importer` imports.
    pub fn import(&self, name: &str, importer: &[u8]) -> Option<&'s [u8]> {
        if !name.starts_with('.') {
            return self.absolute(name.as_bytes());
        }
        let stem = follow(folder_of(importer), name)?;
        let mut roots = self.roots.iter().zip(&self.by_name);
        roots.find_map(|(root, by_name)| by_name.get(below(root, &stem)?).copied())
    }

    /// The file of a dotted name's longest prefix, of two parts or more, that is a module.
    pub fn dotted(&self, text: &str) -> Option<&'s [u8]> {
        let name = slashed(text);
        prefixes(&name).filter(|it| it.contains(&b'/')).find_map(|it| self.absolute(it))
    }

    fn absolute(&self, name: &[u8]) -> Option<&'s [u8]> {
        self.by_name.iter().find_map(|by_name| by_name.get(name).copied())
    }
}

/// A dotted name, written like a path.
pub fn slashed(dotted: &str) -> Vec<u8> {
    dotted.bytes().map(|byte| if byte == b'.' { b'/' } else { byte }).collect()
}

fn below<'a>(root: &RepoPath, path: &'a [u8]) -> Option<&'a [u8]> {
    if root.is_root() { Some(path) } else { path.strip_prefix(root.as_bytes())?.strip_prefix(b"/") }
}
