//! Poetry and Composer record only a hash of the manifest. So where one side changed the manifest
//! and the other upgraded a package, their driver must stop. The merged manifest can often settle
//! that with no program.

use rustc_hash::FxHashSet;

use super::conflict::LockConflict;
use super::manifests;
use crate::merge::lockfiles::changes::Changes;
use crate::merge::lockfiles::graph::{Need, Package};
use crate::merge::{Context, Driver};

/// The merge by structure, if the manifest dispels the only doubt about it.
pub fn merge(conflict: &LockConflict) -> Option<Vec<u8>> {
    let hash = |changes: &Changes<'_>| changes.graph.manifest_hash.to_owned();
    let old = conflict.fork.graphs.base.manifest_hash;
    let mut ways = conflict.fork.both_ways().into_iter();
    let (editor, upgrader) = ways.find(|(one, other)| hash(one) != old && hash(other) == old)?;
    let manifest = &conflict.own_manifest()?.data;
    let is_allowed = |package: &&Package| {
        let requirements = manifests::requirements(manifest, &package.name);
        // Wherever else the manifest has the name, it may be a requirement in another form.
        requirements.len() == manifests::mentions(manifest, &package.name)
            && manifest["conflict"][&*package.name].is_null()
            && requirements.iter().all(|it| conflict.allows(it, package) == Some(true))
    };
    if old.is_empty() || !keeps_every_need(upgrader) || !upgrader.added.iter().all(is_allowed) {
        return None;
    }
    // With one hash in all three, the driver takes the manifest for unchanged.
    let texts = conflict.texts.map(|text| text.replace(old, &hash(editor)).into_bytes());
    let (driver, context) =
        (Driver::for_path(conflict.lock.path)?, Context::new(conflict.lock.path));
    Some(driver.merge(&texts.base, &texts.ours, &texts.theirs, &context).ok()?.merged)
}

/// If not, a package may have gone or changed its group although the manifest now names it.
fn keeps_every_need<'g>(changes: &Changes<'g>) -> bool {
    let key = |&(package, need): &(&'g Package<'g>, &'g Need<'g>)| {
        (&*package.name, &*need.name, need.entry.and_then(|entry| entry.get("markers")))
    };
    let kept: FxHashSet<_> = changes.new_needs.iter().map(key).collect();
    changes.dropped_needs.iter().all(|need| kept.contains(&key(need)))
        && changes.replaced().count() == changes.removed.len()
}
