//! Python's requirements, as PEP 508 writes them.

use std::borrow::Cow;

use itertools::Itertools;

/// A package's name as PEP 503 compares it: `Foo._bar` is `foo-bar`.
pub fn normal_name(name: &str) -> Cow<'_, str> {
    if !name.contains(|c: char| c.is_uppercase() || "_.".contains(c)) && !name.contains("--") {
        return name.into();
    }
    name.split(['-', '_', '.']).filter(|part| !part.is_empty()).join("-").to_lowercase().into()
}

/// What two requirements for the same thing share: the normalised name and the marker.
///
/// `PyYAML[x] >= 6; os_name == 'nt'` gives `pyyaml;os_name=="nt"`. A path or a URL gives `None`.
pub fn identity(requirement: &str) -> Option<String> {
    let requirement = requirement.trim();
    let in_name = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    let (name, rest) =
        requirement.split_at(requirement.find(|c| !in_name(c)).unwrap_or(requirement.len()));
    let rest = rest.trim_start();
    let is_named = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && rest.chars().next().is_none_or(|next| "[(<>=!~;@".contains(next));
    // A URL may hold a semicolon, so after one the marker's is set off by a space.
    let start = if rest.contains('@') {
        rest.find(" ;").or_else(|| rest.find("; "))
    } else {
        rest.find(';')
    };
    let marker: String = start.map_or("", |at| &rest[at..]).split_whitespace().collect();
    is_named.then(|| normal_name(name).into_owned() + &marker.replace('\'', "\""))
}
