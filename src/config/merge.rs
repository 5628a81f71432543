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
    /// A rule for each JSON pointer, in which `*` is any one key or item, `**` is any number of
    /// them, and `a|b` is either.
    pub rules: BTreeMap<Pointer, DeclaredRule>,
}

impl FileRules {
    /// Whether a rule may change a file that is the same on both sides.
    pub fn bears_on_equal_sides(&self) -> bool {
        self.rules
            .values()
            .flat_map(DeclaredRule::each)
            .any(|rule| matches!(rule, DeclaredRule::Named(NamedRule::Counter | NamedRule::Bump)))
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
    Several(Vec<DeclaredRule>),
}

impl DeclaredRule {
    /// The rule itself, or those in a list of several.
    pub fn each(&self) -> Vec<&Self> {
        match self {
            Self::Several(rules) => rules.iter().flat_map(Self::each).collect(),
            rule => vec![rule],
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum NamedRule {
    /// A list whose order is irrelevant and in which a removal holds.
    Set,
    /// A collection whose entries do not bear on each other, so that all additions are kept.
    Independent,
    /// A collection in which order matters, so that two additions at one place conflict.
    Ordered,
    /// A collection that stays sorted if both sides are.
    Sorted,
    /// A list that merges as git merges lines.
    Positional,
    /// A list of Python requirements, each known by its normalised name and its marker.
    Requirements,
    /// A value that is taken from one side, and never merged inside.
    Whole,
    /// A pointer such as `#/components/schemas/User`, which must lead to a value of the file.
    Reference,
    /// A mapping in which a number such as `minSize` is not above its `maxSize`.
    Bounds,
    /// A number that becomes ours + theirs - base.
    Counter,
    /// A version that every change raises. The lesser raise is applied to the greater version.
    Bump,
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
    /// Keys that say what a mapping is. A change of one conflicts with the other side's additions.
    pub governed_by: Vec<String>,
    /// Fields in which no two mappings, here or below, have the same value.
    pub unique: Vec<String>,
    /// Keys of which a mapping may have only one.
    pub one_of: Vec<String>,
    /// The mapping whose keys are named here: by a string, a list of them or a mapping's keys.
    /// `/../name` is a sibling.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refers_to: Option<Pointer>,
}

/// Serde's own untagged enums would hide which word or key is wrong.
impl<'de> Deserialize<'de> for DeclaredRule {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer, StrDeserializer};
        use serde::de::{Error, MapAccess, SeqAccess, Visitor};

        struct AnyForm;

        impl<'de> Visitor<'de> for AnyForm {
            type Value = DeclaredRule;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("a rule such as `set` or `{key: [id]}`")
            }

            fn visit_str<E: Error>(self, word: &str) -> Result<DeclaredRule, E> {
                NamedRule::deserialize(StrDeserializer::new(word)).map(DeclaredRule::Named)
            }

            fn visit_seq<S: SeqAccess<'de>>(self, list: S) -> Result<DeclaredRule, S::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(list)).map(DeclaredRule::Several)
            }

            fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<DeclaredRule, M::Error> {
                DetailedRule::deserialize(MapAccessDeserializer::new(map))
                    .map(DeclaredRule::Detailed)
            }
        }

        deserializer.deserialize_any(AnyForm)
    }
}
