//! From the name of a module, written like a path, to its file.

use bstr::{BString, ByteSlice};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::config::RepoPath;
use crate::derive::census::link::FileId;
use crate::derive::census::paths::{below, folder_of, folders_above, follow, join};
use crate::repo::Snapshot;

pub type Files = SmallVec<FileId, 2>;

pub fn is_source(path: &[u8]) -> bool {
    path.ends_with(b".py")
}

pub fn is_package(snapshot: &Snapshot, folder: &[u8]) -> bool {
    !folder.is_empty() && snapshot.get(join(folder, "__init__.py")).is_some()
}

/// The outermost package around a file. Below an import root such as `src`, any folder is one.
pub fn top_package<'p>(
    snapshot: &Snapshot,
    roots: &[RepoPath],
    path: &'p [u8],
) -> Option<&'p [u8]> {
    let is_in_root =
        |folder| roots.iter().any(|it| !it.is_root() && it.as_bytes() == folder_of(folder));
    folders_above(path).filter(|&folder| is_in_root(folder) || is_package(snapshot, folder)).last()
}

/// A dotted name, written like a path.
pub fn slashed(dotted: &str) -> Vec<u8> {
    dotted.bytes().map(|byte| if byte == b'.' { b'/' } else { byte }).collect()
}

/// The path of a module without `.py` or `/__init__.py`, which is how imports spell it.
fn stem(path: &[u8]) -> Option<&[u8]> {
    Some(path.strip_suffix(b".py")?.trim_suffix(b"/__init__"))
}

/// A module's name and each shorter one: `a/b/c`, `a/b`, `a`.
fn prefixes(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    [name].into_iter().chain(folders_above(name)).filter(|prefix| !prefix.is_empty())
}

/// A file that a name means if its `base` is on `sys.path`.
#[derive(Clone, Copy)]
struct Candidate<'s> {
    base: &'s [u8],
    file: FileId,
    /// The place of `base` in [`Modules::roots`].
    root: Option<usize>,
}

pub struct Modules<'s> {
    snapshot: &'s Snapshot,
    /// The folders that are taken to be on `sys.path` for everybody. The import roots come first.
    roots: Vec<BString>,
    import_roots: usize,
    by_name: FxHashMap<&'s [u8], SmallVec<Candidate<'s>, 1>>,
}

impl<'s> Modules<'s> {
    /// Enough for [`Self::imported`] and [`Self::named`].
    pub fn in_import_roots(snapshot: &'s Snapshot, import_roots: &[RepoPath]) -> Self {
        let roots = import_roots.iter().map(|root| root.as_str().into()).collect();
        let mut modules = Self {
            snapshot,
            roots,
            import_roots: import_roots.len(),
            by_name: FxHashMap::default(),
        };
        for (at, root) in import_roots.iter().enumerate() {
            let files = snapshot.numbers_under(root.as_bytes());
            modules.by_name.reserve(files.len().min(1 << 11));
            files.for_each(|file| modules.add(file, root.len(), Some(at)));
        }
        modules
    }

    /// Also from these roots, and from any folder that is no package.
    pub fn anywhere(
        snapshot: &'s Snapshot,
        import_roots: &[RepoPath],
        roots: Vec<BString>,
    ) -> Self {
        let mut modules = Self::in_import_roots(snapshot, import_roots);
        modules.roots.extend(roots.into_iter().chain([BString::default()]));
        let packages =
            snapshot.entries().filter_map(|it| it.path.as_bytes().strip_suffix(b"/__init__.py"));
        let packages: FxHashSet<_> = packages.collect();
        for (file, entry) in snapshot.entries().enumerate() {
            for base in stem(entry.path).into_iter().flat_map(folders_above) {
                let root = modules.roots.iter().position(|root| is_same(root, base));
                if root.map_or(!packages.contains(base), |at| at >= modules.import_roots) {
                    modules.add(file, base.len(), root);
                }
            }
        }
        modules
    }

    fn add(&mut self, file: FileId, base_length: usize, root: Option<usize>) {
        let path = self.snapshot.numbered(file).path.as_bytes();
        let base = &path[..base_length];
        if let Some(name) = stem(path).and_then(|stem| below(base, stem)) {
            self.by_name.entry(name).or_default().push(Candidate { base, file, root });
        }
    }

    fn candidates(&self, name: &[u8]) -> &[Candidate<'s>] {
        self.by_name.get(name).map_or(&[], |candidates| candidates)
    }

    /// `x.py` sorts before `x/__init__.py`, so the package wins, as in Python.
    fn in_root(candidates: &[Candidate], root: usize) -> Option<FileId> {
        candidates.iter().rfind(|it| it.root == Some(root)).map(|it| it.file)
    }

    fn absolute(&self, name: &[u8]) -> Option<FileId> {
        let candidates = self.candidates(name);
        (0..self.import_roots).find_map(|root| Self::in_root(candidates, root))
    }

    /// The file under an import root that has exactly the name that `importer` imports.
    pub fn imported(&self, name: &str, importer: &[u8]) -> Option<FileId> {
        if !name.starts_with('.') {
            return self.absolute(name.as_bytes());
        }
        let stem = follow(folder_of(importer), name)?;
        let mut roots = self.roots[..self.import_roots].iter().enumerate();
        roots.find_map(|(at, root)| Self::in_root(self.candidates(below(root, &stem)?), at))
    }

    /// The file under an import root of a dotted name's longest prefix, of two parts or more.
    pub fn named(&self, dotted: &str) -> Option<FileId> {
        let name = slashed(dotted);
        prefixes(&name).filter(|it| it.contains(&b'/')).find_map(|it| self.absolute(it))
    }

    /// The files that a name can mean to `importer`, from the roots and from its own folders.
    pub fn near(&self, name: &[u8], importer: &[u8]) -> Files {
        let is_near = |it: &&Candidate| it.root.is_some() || below(it.base, importer).is_some();
        self.candidates(name).iter().filter(is_near).map(|it| it.file).collect()
    }

    /// Like [`Self::near`], for a name's longest prefix that is a module.
    pub fn longest_near(&self, name: &[u8], importer: &[u8]) -> Files {
        prefixes(name)
            .map(|it| self.near(it, importer))
            .find(|it| !it.is_empty())
            .unwrap_or_default()
    }

    /// All that an import may run. A name that is found nowhere near may come from any folder,
    /// since tests add to `sys.path`.
    pub fn maybe_imported(&self, name: &str, importer: &[u8]) -> Files {
        if name.starts_with('.') {
            let stem = follow(folder_of(importer), name).unwrap_or_default();
            let from_the_top = self.candidates(&stem).iter().filter(|it| it.base.is_empty());
            return from_the_top.map(|it| it.file).collect();
        }
        match self.longest_near(name.as_bytes(), importer) {
            near if !near.is_empty() => near,
            _ => self.candidates(name.as_bytes()).iter().map(|it| it.file).collect(),
        }
    }

    /// The `__init__.py` that Python runs just before this file.
    pub fn package_of(&self, path: &[u8]) -> Option<FileId> {
        folders_above(stem(path)?).find_map(|folder| {
            let from_the_top = self.candidates(folder).iter().rfind(|it| it.base.is_empty())?;
            let path = self.snapshot.numbered(from_the_top.file).path;
            path.ends_with(b"/__init__.py").then_some(from_the_top.file)
        })
    }

    /// The folders of a package. One under an import root hides a folder of tests of its name.
    pub fn folders_named(&self, package: &str) -> Vec<Vec<u8>> {
        let under = |roots: &[BString]| -> Vec<_> {
            let folders = roots.iter().filter_map(|root| follow(root, package));
            folders.filter(|folder| !self.snapshot.numbers_under(folder).is_empty()).collect()
        };
        let (import_roots, others) = self.roots.split_at(self.import_roots);
        Some(under(import_roots)).filter(|it| !it.is_empty()).unwrap_or_else(|| under(others))
    }

    pub fn is_root(&self, folder: &[u8]) -> bool {
        self.roots.iter().any(|root| is_same(root, folder))
    }
}

/// Roots are often empty, and memcmp is slow on an empty vector's dangling pointer.
fn is_same(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len() && (a.is_empty() || a == b)
}
