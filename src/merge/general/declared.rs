//! Turns the rules that `.trueup.yml` and the profiles declare for a path into the engine's.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::profiles::PROFILES;
use crate::config::merge::{DeclaredRule, DetailedRule, FileRules, NamedRule, Pointer};
use crate::glob::Globs;
use crate::merge::context::Context;
use crate::merge::engine::{Node, Rule, Rules, Side, Style, Value, Versions};
use crate::merge::policy::Policy;
use crate::merge::{kinds, requirement};

/// The user's rules, and below them those of each profile.
pub struct Declared(Vec<Layer>);

type Layer = Vec<(Pointer, DeclaredRule)>;

impl Declared {
    pub fn load(context: &Context) -> anyhow::Result<Self> {
        // While the configuration itself is in conflict, it cannot be read.
        if context.path == crate::config::FILE {
            return Ok(Self(Vec::new()));
        }
        let files = match section::<FileRules>(context) {
            Err(_) if !may_declare_rules(context) => Vec::new(),
            files => files?,
        };
        let matching = files.into_iter().filter(|file| file.paths.is_match(&context.path));
        let mut rules: Layer = matching.flat_map(|file| file.rules).collect();
        // The most specific pointer comes first, since the first rule that settles a value holds.
        rules.sort_by_key(|(pointer, _)| {
            let steps = || pointer.as_str().split('/');
            (Reverse(steps().count()), steps().filter(|&step| step.starts_with('*')).count())
        });
        Ok(Self(vec![rules]))
    }

    pub fn over_profiles_of(mut self, path: &[u8]) -> Self {
        for (patterns, rules) in PROFILES {
            if patterns.iter().any(|pattern| kinds::matches(pattern, path)) {
                self.0.push(parse_profile(rules));
            }
        }
        self
    }
}

fn parse_profile(text: &str) -> Layer {
    let rules = crate::yaml::parse::<BTreeMap<_, _>>("a profile", text.as_bytes());
    rules.expect("a test reads every profile").into_iter().collect()
}

fn section<T: DeserializeOwned>(context: &Context) -> anyhow::Result<Vec<T>> {
    #[derive(Deserialize)]
    struct Config<T> {
        merge: Option<Vec<T>>,
    }

    Ok(context.config::<Option<Config<T>>>()?.and_then(|config| config.merge).unwrap_or_default())
}

/// Whether a configuration that cannot be read might hold a rule for this file.
fn may_declare_rules(context: &Context) -> bool {
    #[derive(Deserialize)]
    struct Paths {
        paths: Globs,
    }

    match section::<Paths>(context) {
        Ok(files) => files.iter().any(|file| file.paths.is_match(&context.path)),
        Err(_) => context.config_may_mention("merge"),
    }
}

impl Policy for Declared {
    fn rules(&self, data: Versions) -> Rules<'_> {
        let has_records = data.ours.is_some_and(|root| {
            root.is_list() && matches!(root.source.style, Style::Documents | Style::Lines)
        });
        let layers = self.0.iter().map(|layer| {
            let mut rules = Rules::new();
            for (pointer, rule) in layer {
                let pointer = pointer.as_str();
                rules = add(rules, pointer, rule);
                // A rule for a document must not lapse when the file gains a second one.
                if has_records && !matches!(pointer.split('/').nth(1), None | Some("*" | "**")) {
                    rules = add(rules, &format!("/*{pointer}"), rule);
                }
            }
            rules
        });
        layers.fold(Rules::new(), Rules::over)
    }
}

fn add<'r>(rules: Rules<'r>, pointer: &str, rule: &'r DeclaredRule) -> Rules<'r> {
    match rule {
        DeclaredRule::Named(name) => match named(*name) {
            owner @ Rule::Owner(_) => rules.at(&format!("{pointer}/**"), owner),
            rule => rules.at(pointer, rule),
        },
        DeclaredRule::Detailed(details) => {
            detailed(details).fold(rules, |all, it| all.at(pointer, it))
        }
        DeclaredRule::Several(several) => {
            several.iter().fold(rules, |all, it| add(all, pointer, it))
        }
    }
}

fn named<'r>(name: NamedRule) -> Rule<'r> {
    match name {
        NamedRule::Set => Rule::Set,
        NamedRule::Independent => Rule::Independent,
        NamedRule::Ordered => Rule::Ordered,
        NamedRule::Sorted => Rule::Sorted,
        NamedRule::Positional => Rule::Positional,
        NamedRule::Requirements => Rule::identity(|item| requirement::identity(item.as_str()?)),
        NamedRule::Whole => Rule::Atomic,
        NamedRule::Reference => Rule::Reference,
        NamedRule::Bounds => Rule::Bounds,
        NamedRule::Counter => Rule::Counter,
        NamedRule::Bump => Rule::Bump,
        NamedRule::Max => Rule::Max,
        NamedRule::Min => Rule::Min,
        NamedRule::Ours => Rule::Owner(Side::Ours),
        NamedRule::Theirs => Rule::Owner(Side::Theirs),
    }
}

fn detailed(details: &DetailedRule) -> impl Iterator<Item = Rule<'_>> {
    let DetailedRule { key, placeholder, together, governed_by, unique, one_of, refers_to } =
        details;
    let declared = [
        (!key.is_empty()).then(|| Rule::Key(key.clone())),
        (!together.is_empty()).then(|| Rule::Together(together.clone())),
        (!governed_by.is_empty()).then(|| Rule::GovernedBy(governed_by.clone())),
        (!unique.is_empty()).then(|| Rule::Unique(unique.clone())),
        (!one_of.is_empty()).then(|| Rule::OneOf(one_of.clone())),
        refers_to.as_ref().map(|target| Rule::RefersTo(target.as_str().into())),
        (!placeholder.is_empty())
            .then(|| Rule::Placeholders(placeholder.iter().map(node).collect())),
    ];
    declared.into_iter().flatten()
}

fn node(value: &serde_json::Value) -> Node<'_> {
    use serde_json::Value as Json;
    match value {
        Json::Null => Value::Null.into(),
        Json::Bool(value) => Value::Bool(*value).into(),
        Json::Number(number) => Value::Number(number.to_string().into()).into(),
        Json::String(text) => Node::string(text),
        Json::Array(items) => Node::list(items.iter().map(node)),
        Json::Object(members) => {
            Node::map(members.iter().map(|(key, value)| node(value).with_key(key)))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_profile_is_in_the_language_of_declared_rules() {
        for (_, text) in PROFILES {
            assert_eq!(
                parse_profile(text).len(),
                text.lines().filter(|it| it.starts_with('/')).count()
            );
        }
    }
}
