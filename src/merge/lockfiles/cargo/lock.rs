//! The packages of one `Cargo.lock`, and the way in which they refer to each other.

use std::ptr;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::merge::engine::Node;
use crate::merge::lockfiles::packages::{by_name, field, members};

/// `name`, `name version` or `name version (source)`: as much as it takes to tell packages apart.
pub struct Reference<'n> {
    pub node: &'n Node<'n>,
    pub text: &'n str,
    pub name: &'n str,
    pub version: Option<&'n str>,
    source: Option<&'n str>,
}

impl<'n> Reference<'n> {
    pub fn parse(node: &'n Node<'n>) -> Self {
        let text = node.as_str().unwrap_or_default();
        let mut parts = text.splitn(3, ' ');
        let (name, version) = (parts.next().unwrap_or_default(), parts.next());
        let source = parts.next().map(|source| source.trim_matches(['(', ')']));
        Self { node, text, name, version, source }
    }

    pub fn all_in(package: &'n Node<'n>) -> impl Iterator<Item = Self> {
        members(package, "dependencies").iter().map(Self::parse)
    }
}

pub struct Lock<'n> {
    pub packages: &'n [Node<'n>],
    named: FxHashMap<&'n str, Vec<&'n Node<'n>>>,
    /// The first format spells every reference in full.
    abbreviates: bool,
}

impl<'n> Lock<'n> {
    pub fn new(data: &'n Node<'n>) -> Self {
        let packages = members(data, "package");
        let abbreviates = data.get("version").is_some() || data.get("metadata").is_none();
        Self { packages, named: by_name(packages), abbreviates }
    }

    pub fn named(&self, name: &str) -> &[&'n Node<'n>] {
        self.named.get(name).map_or(&[], Vec::as_slice)
    }

    /// The packages that a reference may mean. In a sound file there is one.
    pub fn find(&self, reference: &Reference) -> SmallVec<&'n Node<'n>, 2> {
        let mut found = SmallVec::from(self.named(reference.name));
        let Some(version) = reference.version else { return found };
        found.retain(|package| field(package, "version") == version);
        if found.len() > 1 {
            // A reference leaves out a git source's commit, and has no source for a local package.
            let source = reference.source.unwrap_or_default().split('#').next();
            found.retain(|package| field(package, "source").split('#').next() == source);
        }
        found
    }

    /// The downloads that no package refers to.
    pub fn unneeded(&self) -> impl Iterator<Item = &'n Node<'n>> {
        let references = self.packages.iter().flat_map(Reference::all_in);
        let needed: FxHashSet<_> =
            references.flat_map(|reference| self.find(&reference)).map(ptr::from_ref).collect();
        let downloads = self.packages.iter().filter(|package| !is_local(package));
        downloads.filter(move |&package| !needed.contains(&ptr::from_ref(package)))
    }

    /// How Cargo would write a reference that means `target`.
    pub fn spelling(&self, reference: &Reference, target: &Node) -> String {
        let (name, version) = (reference.name, field(target, "version"));
        match reference.source {
            _ if self.abbreviates && self.named(name).len() == 1 => name.into(),
            Some(source) => format!("{name} {version} ({source})"),
            None => format!("{name} {version}"),
        }
    }
}

/// A member of the workspace, or a dependency by path.
pub fn is_local(package: &Node) -> bool {
    package.get("source").is_none()
}

/// A local package stays the same when its version is raised. Any other has new requirements then.
pub fn label(package: &Node) -> String {
    let name = field(package, "name");
    if is_local(package) { name.into() } else { format!("{name} {}", field(package, "version")) }
}

/// A version up to its first number that is not zero. Cargo locks one package of each series.
pub fn series(version: &str) -> &str {
    let zeros = version.len() - version.trim_start_matches("0.").len();
    &version[..version[zeros..].find('.').map_or(version.len(), |dot| zeros + dot)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_series_ends_at_the_first_number_that_is_not_zero() {
        let versions = ["1.2.3", "0.10.1+zlib", "0.0.7", "10.0.0", ""];
        assert_eq!(versions.map(series), ["1", "0.10", "0.0.7", "10", ""]);
    }
}
