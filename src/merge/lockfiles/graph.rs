//! What every lock file comes down to: packages, what each needs, and settings.

use std::borrow::Cow;
use std::fmt;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::merge::engine::Node;

#[derive(Default)]
pub struct Graph<'n> {
    pub packages: Vec<Package<'n>>,
    pub settings: Vec<Setting<'n>>,
    /// Poetry and Composer record this in place of what the manifest requires.
    pub manifest_hash: &'n str,
    named: FxHashMap<Cow<'n, str>, SmallVec<usize, 2>>,
}

pub struct Package<'n> {
    /// What the file lists it under: npm's folder, pnpm's key, or simply its name.
    pub id: Cow<'n, str>,
    pub name: Cow<'n, str>,
    pub version: &'n str,
    /// What tells two packages of one version apart, such as a git commit.
    pub source: &'n str,
    pub origin: Origin,
    pub needs: Vec<Need<'n>>,
    pub entry: &'n Node<'n>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// A project that the file is for. Poetry, Composer, Go and the first npm and Yarn list none.
    Project,
    /// A folder of the repository that is locked only while something needs it.
    Folder,
    Download,
}

pub struct Need<'n> {
    pub name: Cow<'n, str>,
    pub kind: NeedKind,
    /// The versions that will do. Empty where the file does not say.
    pub requirement: &'n str,
    /// An index into the packages.
    pub target: Option<usize>,
    /// Differs between two versions of the file if anything about the need does.
    pub entry: Option<&'n Node<'n>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum NeedKind {
    Production,
    Development,
    Optional,
    Peer,
    OptionalPeer,
}

/// Something that steers how packages are chosen.
#[derive(PartialEq, Eq, Hash)]
pub struct Setting<'n> {
    pub name: &'n str,
    /// A text that names the packages that it bears on. `None` if that may be any.
    pub subject: Option<&'n str>,
    pub value: &'n Node<'n>,
}

impl<'n> Graph<'n> {
    pub fn new(packages: Vec<Package<'n>>, settings: Vec<Setting<'n>>) -> Self {
        let mut named: FxHashMap<_, SmallVec<usize, 2>> = FxHashMap::default();
        named.reserve(packages.len());
        for (index, package) in packages.iter().enumerate() {
            named.entry(package.name.clone()).or_default().push(index);
        }
        Self { packages, settings, manifest_hash: "", named }
    }

    /// Fills in what each package needs, once all packages can be looked up.
    pub fn with_needs(mut self, needs: impl Fn(&Self, &Package<'n>) -> Vec<Need<'n>>) -> Self {
        for index in 0..self.packages.len() {
            self.packages[index].needs = needs(&self, &self.packages[index]);
        }
        self
    }

    pub fn indices(&self, name: &str) -> &[usize] {
        self.named.get(name).map_or(&[], SmallVec::as_slice)
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Package<'n>> + Clone + use<'_, 'n> {
        self.indices(name).iter().map(|&index| &self.packages[index])
    }

    pub fn target(&self, need: &Need) -> Option<&Package<'n>> {
        need.target.map(|index| &self.packages[index])
    }

    /// Whether this release of the package is locked, at any place.
    pub fn has(&self, package: &Package) -> bool {
        self.named(&package.name).any(|other| other.is_release_of(package))
    }

    /// Every need, with the package that has it.
    pub fn needs(&self) -> impl Iterator<Item = (&Package<'n>, &Need<'n>)> {
        self.packages.iter().flat_map(|it| it.needs.iter().map(move |need| (it, need)))
    }

    pub fn lists_projects(&self) -> bool {
        self.packages.iter().any(|package| package.origin == Origin::Project)
    }

    /// For each package, whether a project gets to it along needs that `follows` accepts.
    pub fn needed_through(&self, follows: impl Fn(&Need) -> bool) -> Vec<bool> {
        self.below(|package| package.origin == Origin::Project, follows)
    }

    /// Like [`Self::needed_through`], from the packages that `starts` accepts.
    pub fn below(
        &self,
        starts: impl Fn(&Package) -> bool,
        follows: impl Fn(&Need) -> bool,
    ) -> Vec<bool> {
        let mut seen: Vec<bool> = self.packages.iter().map(starts).collect();
        let mut pending: Vec<usize> = (0..seen.len()).filter(|&index| seen[index]).collect();
        while let Some(index) = pending.pop() {
            let followed = self.packages[index].needs.iter().filter(|need| follows(need));
            let targets = followed.filter_map(|need| need.target);
            pending.extend(targets.filter(|&next| !std::mem::replace(&mut seen[next], true)));
        }
        seen
    }
}

impl<'n> Package<'n> {
    /// A download that is listed under its name.
    pub fn new(name: impl Into<Cow<'n, str>>, version: &'n str, entry: &'n Node<'n>) -> Self {
        let (name, origin) = (name.into(), Origin::Download);
        Self { id: name.clone(), name, version, source: "", origin, needs: Vec::new(), entry }
    }

    pub fn is_download(&self) -> bool {
        self.origin == Origin::Download
    }

    /// The version and source. A package of the repository stays the same whatever they are.
    pub fn release(&self) -> (&'n str, &'n str) {
        if self.is_download() { (self.version, self.source) } else { ("", "") }
    }

    pub fn is_release_of(&self, other: &Package) -> bool {
        self.name == other.name && self.release() == other.release()
    }

    /// Equal for the same package in two versions of the file.
    pub fn key(&self) -> (&str, (&'n str, &'n str)) {
        (&self.id, self.release())
    }
}

impl fmt::Display for Package<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &*self.name {
            "" | "." => f.write_str("the project"),
            name if self.is_download() => write!(f, "{name} {}", self.version),
            name => f.write_str(name),
        }
    }
}

impl<'n> Need<'n> {
    /// A need of production that is recorded without a requirement.
    pub fn new(name: impl Into<Cow<'n, str>>, target: Option<usize>) -> Self {
        Self { name: name.into(), kind: NeedKind::Production, requirement: "", target, entry: None }
    }
}

impl<'n> Setting<'n> {
    /// A member of a mapping, which may bear on any package.
    pub fn general(member: &'n Node<'n>) -> Self {
        Self { name: &member.key, subject: None, value: member }
    }

    /// The members of `node` with these keys.
    pub fn among(node: &'n Node<'n>, keys: &[&str]) -> impl Iterator<Item = Self> {
        keys.iter().filter_map(|key| node.get(key)).map(Self::general)
    }

    pub fn bears_on(&self, name: &str) -> bool {
        let is_in_name = |c: char| c.is_alphanumeric() || "-_.".contains(c);
        self.subject.is_none_or(|subject| {
            subject.match_indices(name).any(|(at, _)| {
                !subject[..at].ends_with(is_in_name)
                    && !subject[at + name.len()..].starts_with(is_in_name)
            })
        })
    }
}
