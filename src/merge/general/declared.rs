//! Turns the rules that `.trueup.yml` declares for a path into the engine's.

use std::cmp::Reverse;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::config::merge::{DeclaredRule, DetailedRule, FileRules, NamedRule, Pointer};
use crate::glob::Globs;
use crate::merge::context::Context;
use crate::merge::engine::{Node, Rule, Rules, Side, Style, Value, Versions};
use crate::merge::policy::Policy;

/// The most specific pointer comes first, since the first rule that settles a value holds.
pub struct Declared(Vec<(Pointer, DeclaredRule)>);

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
        let mut rules: Vec<_> = matching.flat_map(|file| file.rules).collect();
        rules.sort_by_key(|(pointer, _)| {
            let steps = || pointer.as_str().split('/');
            (Reverse(steps().count()), steps().filter(|&step| step == "*").count())
        });
        Ok(Self(rules))
    }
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
    struct Scope {
        paths: Globs,
    }

    match section::<Scope>(context) {
        Ok(scopes) => scopes.iter().any(|scope| scope.paths.is_match(&context.path)),
        Err(_) => context.config_may_mention("merge"),
    }
}

impl Policy for Declared {
    fn rules(&self, data: Versions) -> Rules<'_> {
        let has_records = data.ours.is_some_and(|root| {
            root.is_list() && matches!(root.source.style, Style::Documents | Style::Lines)
        });
        let mut rules = Rules::new();
        for (pointer, rule) in &self.0 {
            let pointer = pointer.as_str();
            // A rule for a document must not lapse when the file gains a second one.
            let in_each = has_records && !pointer.is_empty() && !pointer.starts_with("/*");
            for pointer in
                [pointer.into()].into_iter().chain(in_each.then(|| format!("/*{pointer}")))
            {
                rules = match rule {
                    DeclaredRule::Named(name) => named(rules, &pointer, *name),
                    DeclaredRule::Detailed(details) => detailed(rules, &pointer, details),
                };
            }
        }
        rules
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
