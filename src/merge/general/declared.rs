//! Turns the rules that `.trueup.yml` declares for a path into the engine's.

use std::cmp::Reverse;

use serde::Deserialize;

use super::Policy;
use crate::config::merge::{DeclaredRule, DetailedRule, FileRules, NamedRule, Pointer};
use crate::merge::Context;
use crate::merge::engine::{Node, Rule, Rules, Side, Value, Versions};

/// The most specific pointer comes first, since the first rule that settles a value holds.
pub struct Declared(Vec<(Pointer, DeclaredRule)>);

impl Declared {
    pub fn load(context: &Context) -> anyhow::Result<Self> {
        #[derive(Default, Deserialize)]
        struct Config {
            merge: Option<Vec<FileRules>>,
        }

        // While the configuration itself is in conflict, it cannot be read.
        if context.path == crate::config::FILE {
            return Ok(Self(Vec::new()));
        }
        let files = context.config::<Config>()?.merge.into_iter().flatten();
        let matching = files.filter(|file| file.paths.is_match(&context.path));
        let mut rules: Vec<_> = matching.flat_map(|file| file.rules).collect();
        rules.sort_by_key(|(pointer, _)| {
            let steps = || pointer.as_str().split('/');
            (Reverse(steps().count()), steps().filter(|&step| step == "*").count())
        });
        Ok(Self(rules))
    }
}

impl Policy for Declared {
    fn rules(&self, _: Versions) -> Rules<'_> {
        self.0.iter().fold(Rules::new(), |rules, (pointer, rule)| match rule {
            DeclaredRule::Named(name) => named(rules, pointer.as_str(), *name),
            DeclaredRule::Detailed(details) => detailed(rules, pointer.as_str(), details),
        })
    }
}

fn named<'r>(rules: Rules<'r>, pointer: &str, name: NamedRule) -> Rules<'r> {
    match name {
        NamedRule::Set => rules.at(pointer, Rule::Set),
        NamedRule::Counter => rules.at(pointer, Rule::Counter),
        NamedRule::Max => rules.at(pointer, Rule::Max),
        NamedRule::Min => rules.at(pointer, Rule::Min),
        NamedRule::Ours => rules.at(&format!("{pointer}/**"), Rule::Owner(Side::Ours)),
        NamedRule::Theirs => rules.at(&format!("{pointer}/**"), Rule::Owner(Side::Theirs)),
    }
}

fn detailed<'r>(rules: Rules<'r>, pointer: &str, details: &'r DetailedRule) -> Rules<'r> {
    let DetailedRule { key, placeholder, together } = details;
    let declared = [
        (!key.is_empty()).then(|| Rule::Key(key.clone())),
        (!together.is_empty()).then(|| Rule::Together(together.clone())),
        (!placeholder.is_empty())
            .then(|| Rule::Placeholders(placeholder.iter().map(node).collect())),
    ];
    declared.into_iter().flatten().fold(rules, |rules, rule| rules.at(pointer, rule))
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
