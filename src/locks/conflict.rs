//! The three versions of a lock file that is in conflict, and the merged manifests.

use super::lock::Lock;
use super::manifests::{self, Manifest};
use crate::merge::engine::{Node, Sides};
use crate::merge::lockfiles::changes::Fork;
use crate::merge::lockfiles::graph::Package;

pub struct LockConflict<'c> {
    pub lock: Lock<'c>,
    pub texts: Sides<&'c str>,
    /// There is no base if both sides added the file.
    pub data: Sides<Option<&'c Node<'c>>>,
    pub fork: Fork<'c>,
    pub manifests: &'c [Manifest],
}

impl LockConflict<'_> {
    pub fn allows(&self, requirement: &str, package: &Package) -> Option<bool> {
        self.lock.manager.lockfile.allows(requirement, package.version)
    }

    /// The manifest in the lock file's own folder.
    pub fn own_manifest(&self) -> Option<&Manifest> {
        let path = self.lock.beside(self.lock.manager.manifests.first()?);
        self.manifests.iter().find(|manifest| manifest.path == path)
    }

    /// Whether a requirement of a manifest rules out `wanted`, and allows `found` in its place.
    pub fn manifests_prefer(&self, found: &Package, wanted: &Package) -> bool {
        let own = self.manifests.iter().filter(|it| it.path.starts_with(self.lock.folder()));
        own.flat_map(|it| manifests::requirements(&it.data, &wanted.name)).any(|requirement| {
            self.allows(requirement, wanted) == Some(false)
                && self.allows(requirement, found) == Some(true)
        })
    }
}
