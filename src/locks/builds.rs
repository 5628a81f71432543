//! The packages that a manager cannot lock without running their code.

use std::path::{Component, Path};

use bstr::{BString, ByteSlice};
use itertools::Itertools;
use serde_json::Value;

use super::lock::Lock;
use super::managers::Program;
use super::manifests::Manifest;
use crate::merge::engine::Node;
use crate::merge::formats::lines::yarn::split_descriptor;
use crate::merge::lockfiles::uv;

pub fn are_possible(program: Program) -> bool {
    [Program::Yarn, Program::Uv, Program::Poetry].contains(&program)
}

/// Yarn runs the scripts of a dependency from git in order to pack it, whatever it is told.
pub fn by_yarn(lock: Lock, manifests: &[Manifest], versions: &[&Node]) -> Vec<String> {
    let lists = ["dependencies", "devDependencies", "optionalDependencies", "resolutions"];
    let own = manifests.iter().filter(|manifest| manifest.path.starts_with(lock.folder()));
    let wanted = own.flat_map(|it| lists.map(|list| it.data[list].as_object())).flatten().flatten();
    let wanted = wanted.filter_map(|(_, range)| range.as_str());
    let locked = versions.iter().flat_map(|data| data.children_at("packages"));
    let locked = locked.map(|package| split_descriptor(&package.key).1);
    wanted
        .chain(locked)
        .filter(|it| !is_ready_made(it))
        .map(|it| format!("building {it}"))
        .sorted()
        .dedup()
        .collect()
}

fn is_ready_made(range: &str) -> bool {
    match range.split_once(':') {
        None => !range.contains('/') || range.starts_with('.'),
        Some(("workspace" | "catalog" | "link" | "portal" | "file", _)) => true,
        Some(("npm", rest)) => {
            // After `::` stands the address of an archive, if the registry has it in an odd place.
            let rest = rest.split("::").next().unwrap_or(rest);
            let aliased = split_descriptor(rest).1;
            !(if aliased.is_empty() { rest } else { aliased }).contains([':', '/'])
        }
        Some(("patch", rest)) => split_descriptor(rest).1.starts_with("npm%3A"),
        Some(("http" | "https", address)) => {
            let file = address.split(['#', '?']).next().unwrap_or(address);
            file.ends_with(".tgz") && !address.contains(".git#") && !address.contains("commit=")
        }
        Some(_) => false,
    }
}

/// The Python downloads that have no wheel, each with all that says what it holds.
pub fn python_downloads(versions: &[&Node]) -> Vec<String> {
    let has_wheel = |package: &Node| {
        let mut files = package.children_at("files").iter();
        package.get("wheels").is_some() || files.any(|it| it.text_at("file").ends_with(".whl"))
    };
    let packages = versions.iter().flat_map(|data| data.children_at("package"));
    let packages = packages.filter(|package| !has_wheel(package) && folder(package).is_none());
    let describe = |package: &Node| {
        let source = package.get("source").map(|source| format!(" from {source}"));
        let [name, version] = ["name", "version"].map(|key| package.text_at(key));
        format!("building {name} {version}{}", source.unwrap_or_default())
    };
    packages.map(describe).sorted().dedup().collect()
}

/// The folders of the repository's Python projects whose metadata only their build backend knows.
pub fn python_folders(lock: Lock, manifests: &[Manifest], versions: &[&Node]) -> Vec<BString> {
    let packages = versions.iter().flat_map(|data| data.children_at("package"));
    let is_static = |folder: &BString| {
        let path = [folder, &b"pyproject.toml"[..]].concat();
        let manifest = manifests.iter().find(|manifest| manifest.path == path);
        manifest.is_some_and(|manifest| has_static_metadata(&manifest.data, lock.manager.program))
    };
    let folders = packages.filter_map(|package| below(lock.folder(), folder(package)?));
    folders.sorted().dedup().filter(|folder| !is_static(folder)).collect()
}

/// The relative path of a Python package that is a folder, in the words of uv or of Poetry.
fn folder<'n>(package: &'n Node<'n>) -> Option<&'n str> {
    let source = package.get("source")?;
    let by_uv = uv::FOLDERS.iter().find_map(|kind| source.get(kind)?.as_str());
    by_uv.or_else(|| (source.text_at("type") == "directory").then(|| source.text_at("url")))
}

fn has_static_metadata(manifest: &Value, program: Program) -> bool {
    let dynamic = manifest["project"]["dynamic"].as_array().into_iter().flatten();
    let mut dynamic = dynamic.filter_map(Value::as_str);
    let is_read = |key| ["version", "dependencies", "optional-dependencies"].contains(&key);
    (program == Program::Poetry && manifest["tool"]["poetry"].is_object())
        || (manifest["project"].is_object()
            && !dynamic.any(is_read)
            && manifest["build-system"]["backend-path"].is_null())
}

/// The folder that a relative path leads to, unless that is outside the tree.
fn below(folder: &[u8], relative: &str) -> Option<BString> {
    let mut steps = folder.split_str("/").filter(|step| !step.is_empty()).collect_vec();
    for step in Path::new(relative).components() {
        match step {
            Component::Normal(name) => steps.push(name.as_encoded_bytes()),
            Component::ParentDir => _ = steps.pop()?,
            Component::CurDir => {}
            _ => return None,
        }
    }
    Some(steps.into_iter().flat_map(|step| [step, b"/"]).flatten().copied().collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_yarn_would_build_needs_approval() {
        let ready = [
            "^1",
            "npm:1.0.0::__archiveUrl=https%3A",
            "npm:@a/b@^1",
            "workspace:*",
            "https://example.com/a/-/a-1.tgz#00",
        ];
        assert_eq!(ready.map(is_ready_made), [true; 5]);
        let built =
            ["a/b", "github:a/b", "exec:./a.js", "npm:a@git+ssh://b", "https://example.com/a.git"];
        assert_eq!(built.map(is_ready_made), [false; 5]);
    }
}
