//! `pnpm-lock.yaml`, formats 5 to 9.

use std::slice;

use rustc_hash::FxHashMap;

use super::npm::{is_dev, satisfies};
use super::packages::{self, field, members};
use crate::merge::engine::{Node, Rule, Rules, Versions};
use crate::merge::policy::Policy;

pub struct Pnpm;

const DEPENDENCIES: [&str; 3] = ["dependencies", "optionalDependencies", "devDependencies"];

impl Policy for Pnpm {
    fn rules(&self, _: Versions) -> Rules<'_> {
        // A missing flag says as much as one that is there.
        Rules::new()
            .at("/**", Rule::together(&["dev", "optional"]))
            .at("/packages/*/resolution", Rule::Atomic)
    }

    fn faults(&self, data: &Node) -> Vec<String> {
        let documents = if data.is_list() { data.children() } else { slice::from_ref(data) };
        documents.iter().flat_map(|document| Lock::new(document).faults()).collect()
    }
}

struct Lock<'n> {
    root: &'n Node<'n>,
    packages: FxHashMap<&'n str, &'n Node<'n>>,
    /// A package with its peers chosen. Before format 9, these are the packages.
    snapshots: &'n [Node<'n>],
    snapshot_by_key: FxHashMap<&'n str, &'n Node<'n>>,
    catalogs: FxHashMap<(&'n str, &'n str), &'n Node<'n>>,
}

impl<'n> Lock<'n> {
    fn new(root: &'n Node<'n>) -> Self {
        let snapshots =
            root.get("snapshots").or(root.get("packages")).map_or(&[][..], Node::children);
        let catalogs = members(root, "catalogs").iter().flat_map(|catalog| {
            catalog.children().iter().map(|entry| ((&*catalog.key, &*entry.key), entry))
        });
        Self {
            root,
            packages: by_key(members(root, "packages")),
            snapshots,
            snapshot_by_key: by_key(snapshots),
            catalogs: catalogs.collect(),
        }
    }

    fn faults(&self) -> Vec<String> {
        let importers =
            self.root.get("importers").map_or(slice::from_ref(self.root), Node::children);
        let mut faults = Vec::new();
        for snapshot in self.snapshots {
            let (key, package) = (&*snapshot.key, without_peers(&snapshot.key));
            if !self.packages.contains_key(key) && !self.packages.contains_key(package) {
                faults.push(packages::missing(key, package));
            }
        }
        for dependent in importers.iter().chain(self.snapshots) {
            let specifiers = by_key(members(dependent, "specifiers"));
            for list in DEPENDENCIES.iter().filter_map(|list| dependent.get(list)) {
                let is_for_production = list.key != "devDependencies" && !is_dev(dependent);
                for dependency in list.children() {
                    let specifier =
                        dependency.get("specifier").or(specifiers.get(&*dependency.key).copied());
                    let specifier = specifier.and_then(Node::scalar_text);
                    faults.extend(self.fault(dependent, dependency, specifier, is_for_production));
                }
            }
        }
        faults
    }

    fn fault(
        &self,
        dependent: &Node,
        dependency: &Node,
        specifier: Option<&str>,
        is_for_production: bool,
    ) -> Option<String> {
        let dependent =
            if matches!(&*dependent.key, "" | ".") { "the project" } else { &dependent.key };
        let name = &*dependency.key;
        let reference = dependency.scalar_text().unwrap_or_else(|| field(dependency, "version"));
        if reference.starts_with("link:") {
            return None;
        }
        let Some(found) = self.find(name, reference) else {
            return Some(packages::missing(dependent, &format!("{name} {reference}")));
        };
        match specifier {
            Some(specifier) if !self.allows(name, specifier, reference) => {
                Some(packages::unsatisfied(dependent, name, specifier))
            }
            _ => (is_for_production && is_dev(found))
                .then(|| packages::only_for_development(dependent, name)),
        }
    }

    /// Keys are `name@1.0` in format 9, `/name@1.0` in 6, `/name/1.0` in 5. An alias is a whole key.
    fn find(&self, name: &str, reference: &str) -> Option<&'n Node<'n>> {
        let keys = [("", "@"), ("/", "@"), ("/", "/")].into_iter();
        let mut keys = keys.map(|(lead, joint)| [lead, name, joint, reference].concat());
        let found = keys.find_map(|key| self.snapshot_by_key.get(&*key));
        found.or_else(|| self.snapshot_by_key.get(reference)).copied()
    }

    fn allows(&self, name: &str, specifier: &str, reference: &str) -> bool {
        let version = without_peers(reference);
        match specifier.strip_prefix("catalog:") {
            Some(catalog) => {
                let catalog = if catalog.is_empty() { "default" } else { catalog };
                self.catalogs
                    .get(&(catalog, name))
                    .is_some_and(|entry| field(entry, "version") == version)
            }
            // Format 5 puts the peers after an underscore.
            None => satisfies(version.split('_').next().unwrap_or(version), specifier),
        }
    }
}

fn by_key<'n>(entries: &'n [Node<'n>]) -> FxHashMap<&'n str, &'n Node<'n>> {
    entries.iter().map(|entry| (&*entry.key, entry)).collect()
}

fn without_peers(reference: &str) -> &str {
    reference.split('(').next().unwrap_or(reference)
}
