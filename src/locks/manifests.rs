//! The little that is read from manifests here. Resolving them is the manager's job.

use anyhow::Result;
use bstr::BString;
use serde_json::Value;

use super::lock::Lock;
use crate::derive::Project;
use crate::merge::requirement::normal_name;
use crate::text::{file_name, without_bom};
use crate::yaml;

pub struct Manifest {
    pub path: BString,
    /// Null if the file does not parse, which its manager will report if it matters.
    pub data: Value,
}

/// All that the manager may read, in the order of their paths.
pub fn read(project: &Project, lock: Lock) -> Result<Vec<Manifest>> {
    let entries: Vec<_> = lock.manifests(&project.snapshot).collect();
    project.repo.prefetch(entries.iter().map(|entry| entry.id));
    let mut reader = project.repo.reader();
    let manifests = entries.into_iter().map(|entry| {
        let data = parse(entry.path, reader.blob(entry.id)?).unwrap_or_default();
        Ok(Manifest { path: entry.path.into(), data })
    });
    manifests.collect()
}

pub fn parse(path: &[u8], bytes: &[u8]) -> Option<Value> {
    let bytes = without_bom(bytes);
    match file_name(path).rsplit(|&byte| byte == b'.').next()? {
        b"json" => serde_json::from_slice(bytes).ok(),
        b"toml" => toml::from_slice(bytes).ok(),
        _ => yaml::parse(path, bytes).ok(),
    }
}

/// The requirements on a package anywhere in a manifest: `name = "1"`, `name = {version = "1"}`,
/// or `"name>=1"` in a list.
pub fn requirements<'m>(data: &'m Value, name: &str) -> Vec<&'m str> {
    let is_named = |text: &str| normal_name(text) == normal_name(name);
    match data {
        Value::Object(members) => {
            let own = members.iter().filter(|(key, value)| {
                is_named(key.rsplit("**/").next().unwrap_or(key)) || value["package"] == name
            });
            let own = own.filter_map(|(_, value)| value.as_str().or(value["version"].as_str()));
            // `package = "name"` belongs to the requirement around it, which is counted already.
            let inner = members.iter().filter(|&(key, value)| key != "package" || *value != name);
            own.chain(inner.flat_map(|(_, value)| requirements(value, name))).collect()
        }
        Value::Array(items) => items.iter().flat_map(|item| requirements(item, name)).collect(),
        Value::String(text) => {
            let text = text.split(';').next().unwrap_or(text);
            let Some(start) = text.find(['<', '>', '=', '~', '!']) else {
                return Vec::from_iter(is_named(text.trim()).then_some("*"));
            };
            let named = text[..start].split(['[', '(', ' ']).next().is_some_and(is_named);
            Vec::from_iter(named.then(|| text[start..].trim_end_matches([')', ' '])))
        }
        _ => Vec::new(),
    }
}

/// How often the name of a package stands in a manifest.
pub fn mentions(data: &Value, name: &str) -> usize {
    let (text, is_in_name) = (data.to_string(), |c: char| c.is_alphanumeric() || "-/".contains(c));
    normal_name(&text).split(|c| !is_in_name(c)).filter(|word| normal_name(name) == *word).count()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_requirement_is_found_in_each_spelling() {
        let manifest = json!({
            "dependencies": ["Py_Yaml[c] (>=5,<6) ; os_name == 'nt'", "py-yaml-env>=1"],
            "dev": {"py-yaml": "^1", "renamed": {"package": "py-yaml", "version": "2"}},
        });
        assert_eq!(requirements(&manifest, "py-yaml"), [">=5,<6", "^1", "2"]);
        assert_eq!(mentions(&manifest, "py-yaml"), 3);
    }
}
