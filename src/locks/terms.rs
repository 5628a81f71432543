//! The parts of manifests that need approval: those that choose code to run, or say where the
//! user's credentials go.

use itertools::Itertools;
use serde_json::Value;

use super::builds;
use super::lock::{Lock, folder_of};
use super::managers::Program;
use super::manifests::Manifest;
use crate::merge::engine::Node;
use crate::text::file_name;

/// The keys of `pnpm-workspace.yaml` that only choose packages.
const PNPM_REQUIREMENTS: &[&str] = &[
    "allowBuilds",
    "allowedDeprecatedVersions",
    "catalog",
    "catalogs",
    "ignoredBuiltDependencies",
    "ignoredOptionalDependencies",
    "minimumReleaseAgeExclude",
    "onlyBuiltDependencies",
    "overrides",
    "packageExtensions",
    "packages",
    "patchedDependencies",
    "peerDependencyRules",
    "trustPolicyExclude",
];

/// The same for `[tool.uv]`.
const UV_REQUIREMENTS: &[&str] = &[
    "conflicts",
    "constraint-dependencies",
    "default-groups",
    "dependency-groups",
    "dev-dependencies",
    "environments",
    "exclude-dependencies",
    "exclude-newer",
    "exclude-newer-package",
    "override-dependencies",
    "package",
    "required-environments",
    "sources",
    "workspace",
];

/// In words for people, and in a fixed order.
pub fn of(lock: Lock, manifests: &[Manifest], versions: &[&Node]) -> Vec<String> {
    let program = lock.manager.program;
    let applies = |manifest: &&Manifest| {
        // Any member of a uv workspace may name an index.
        lock.path.starts_with(folder_of(&manifest.path))
            || (program == Program::Uv && manifest.path.starts_with(lock.folder()))
    };
    let terms = manifests.iter().filter(applies).flat_map(|manifest| settings(manifest, program));
    let built = (program == Program::Yarn).then(|| builds::by_yarn(lock, manifests, versions));
    terms.sorted().dedup().chain(built.into_iter().flatten()).collect()
}

fn settings(Manifest { path, data }: &Manifest, program: Program) -> Vec<String> {
    let members = |table: &Value, is_term: &dyn Fn(&str) -> bool| {
        let members = table.as_object().into_iter().flatten().filter(|(key, _)| is_term(key));
        members.map(|(key, value)| format!("{key}: {value}")).collect_vec()
    };
    match program {
        Program::Pnpm if file_name(path) == b"pnpm-workspace.yaml" => {
            members(data, &|key| !PNPM_REQUIREMENTS.contains(&key))
        }
        Program::Npm | Program::Pnpm | Program::Yarn => {
            members(data, &|key| ["packageManager", "devEngines"].contains(&key))
        }
        // These two keep a password under the name of an index, whatever its address.
        Program::Uv => members(&data["tool"]["uv"], &|key| !UV_REQUIREMENTS.contains(&key)),
        Program::Poetry => members(&data["tool"]["poetry"], &|key| key == "source"),
        Program::Composer => members(data, &|key| ["repositories", "config"].contains(&key)),
        Program::Cargo | Program::Go => Vec::new(),
    }
}
