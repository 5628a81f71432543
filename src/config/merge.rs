//! The `merge` section: rules that a repository declares for its own structured files.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::glob::Globs;

/// Rules for the JSON, JSON Lines, YAML and TOML drivers.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FileRules {
    /// The files that the rules apply to. `*` stops at `/`, `**` crosses it.
    pub paths: Globs,
    /// A rule for each JSON pointer, in which `*` is any one key or item.
    pub rules: BTreeMap<Pointer, DeclaredRule>,
}

impl FileRules {
    /// Whether a rule changes a value that both sides changed alike.
    pub fn bears_on_equal_sides(&self) -> bool {
        self.rules.values().any(|rule| matches!(rule, DeclaredRule::Named(NamedRule::Counter)))
    }
}

/// A JSON pointer such as `/entries/*/verdict`. The whole file is `/` or the empty string.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Pointer(String);

impl Pointer {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Pointer {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text.is_empty() || text.starts_with('/') {
            Ok(Self(text.trim_end_matches('/').into()))
        } else {
            Err(format!("the pointer `{text}` must start with a slash, as in `/{text}`"))
        }
    }
}

/// How the value at one pointer merges.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum DeclaredRule {
    Named(NamedRule),
    Detailed(DetailedRule),
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum NamedRule {
    /// A list whose order is irrelevant and in which a removal holds.
    Set,
    /// A number that becomes ours + theirs - base.
    Counter,
    /// The greater of two contested numbers, versions or instants.
    Max,
    /// The lesser of two contested numbers, versions or instants.
    Min,
    /// Ours wins whatever is contested here or below.
    Ours,
    /// Theirs wins whatever is contested here or below.
    Theirs,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DetailedRule {
    /// The fields that identify the items of a list.
    pub key: Vec<String>,
    /// Values that give way to any other when both sides changed the value.
    pub placeholder: Vec<serde_json::Value>,
    /// Keys of a mapping that change as one value.
    pub together: Vec<String>,
}

/// Serde's own untagged enums would hide which word or key is wrong.
impl<'de> Deserialize<'de> for DeclaredRule {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use serde::de::value::{MapAccessDeserializer, StrDeserializer};
        use serde::de::{Error, MapAccess, Visitor};

        struct WordOrMapping;

        impl<'de> Visitor<'de> for WordOrMapping {
            type Value = DeclaredRule;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("a rule such as `set` or `{key: [id]}`")
            }

            fn visit_str<E: Error>(self, word: &str) -> Result<DeclaredRule, E> {
                NamedRule::deserialize(StrDeserializer::new(word)).map(DeclaredRule::Named)
            }

            fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<DeclaredRule, M::Error> {
                DetailedRule::deserialize(MapAccessDeserializer::new(map))
                    .map(DeclaredRule::Detailed)
            }
        }

        deserializer.deserialize_any(WordOrMapping)
    }
}
