//! How the packages of a `Cargo.lock` refer to each other.
//!
//! A reference is `name`, `name version` or `name version (source)`: as much as it takes to tell
//! the file's packages apart. So a change to one package respells the references in others.

use itertools::Itertools;

use crate::merge::engine::Node;
use crate::merge::lockfiles::graph::{Graph, Package};

pub struct Reference<'n> {
    pub name: &'n str,
    pub version: Option<&'n str>,
    source: &'n str,
}

impl<'n> Reference<'n> {
    pub fn parse(node: &'n Node<'n>) -> Self {
        let mut parts = node.as_str().unwrap_or_default().splitn(3, ' ');
        let (name, version) = (parts.next().unwrap_or_default(), parts.next());
        Self { name, version, source: parts.next().unwrap_or_default().trim_matches(['(', ')']) }
    }

    /// The index of the one package that it means.
    pub fn find(&self, graph: &Graph) -> Option<usize> {
        let package = |index: &usize| &graph.packages[*index];
        let fits = |index: &usize| self.version.is_none_or(|it| it == package(index).version);
        let candidates = graph.indices(self.name).iter().copied().filter(fits);
        let has_source = |index: &usize| address(package(index).source) == address(self.source);
        candidates.exactly_one().or_else(|all| all.filter(has_source).exactly_one()).ok()
    }
}

/// A source without its git commit.
pub fn address(source: &str) -> &str {
    source.split('#').next().unwrap_or(source)
}

/// How Cargo refers to `target`. The first format never `abbreviates`.
pub fn spelling(graph: &Graph, target: &Package, abbreviates: bool) -> String {
    let namesakes = graph.named(&target.name);
    let is_alone = || namesakes.clone().filter(|it| it.version == target.version).count() == 1;
    if abbreviates && namesakes.clone().count() == 1 {
        target.name.to_string()
    } else if target.source.is_empty() || (abbreviates && is_alone()) {
        format!("{} {}", target.name, target.version)
    } else {
        let source = if abbreviates { address(target.source) } else { target.source };
        format!("{} {} ({source})", target.name, target.version)
    }
}

pub fn abbreviates(data: &Node) -> bool {
    data.get("version").is_some() || data.get("metadata").is_none()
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
