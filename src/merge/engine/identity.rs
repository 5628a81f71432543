//! What names a list item: a declared key, or else what the items themselves suggest.

use std::borrow::Cow;
use std::net::Ipv4Addr;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::rules::Rule;
use super::tree::{Node, Value};

/// Fields that identify a record, best first.
const ID_FIELDS: [&str; 4] = ["id", "_id", "uuid", "guid"];
/// Fields that usually do, but that people also edit.
const NAME_FIELDS: [&str; 5] = ["key", "name", "slug", "repo", "path"];
/// `user_id` may well refer to something else, so these count only in a record's first field.
const IDENTITY_SUFFIXES: [&str; 6] = ["_id", "-id", "Id", "ID", "_name", "Name"];

/// A string that starts with one of these and a space is a line of a script.
#[rustfmt::skip]
const PROGRAMS: &[&str] = &[
    "apk", "apt", "apt-get", "aws", "bash", "brew", "bun", "bundle", "cargo", "cat", "cd", "chmod",
    "cmake", "composer", "cp", "curl", "deno", "docker", "dotnet", "echo", "export", "gcloud",
    "gem", "git", "go", "gradle", "helm", "kubectl", "make", "mkdir", "mv", "mvn", "node", "npm",
    "npx", "php", "pip", "pip3", "pnpm", "poetry", "pytest", "python", "python3", "rails", "rake",
    "rm", "rustup", "sed", "sh", "source", "ssh", "sudo", "tar", "terraform", "tox", "uv", "wget",
    "yarn",
];

const SUBCOMMANDS: [&str; 10] =
    ["build", "check", "ci", "dev", "exec", "install", "run", "serve", "start", "test"];

/// Patterns that leave nothing for a later route or rule.
const CATCH_ALLS: [&str; 5] = ["/*", "/**", ".*", "/(.*)", "0.0.0.0/0"];

pub type Name<'t> = Option<Cow<'t, str>>;

/// The name that a rule gives an item.
pub fn declared_name<'t>(rule: &Rule, item: &'t Node<'t>) -> Name<'t> {
    match rule {
        Rule::Identity(identify) => identify(item).map(Cow::Owned),
        Rule::Key(fields) => match fields.iter().map(|field| item.get(field)).collect_vec()[..] {
            ref values if values.iter().all(Option::is_none) => None,
            [Some(value)] => Some(text_of(value)),
            // Quoted, so that no two keys run together into one name.
            ref values => {
                let quoted = values.iter().map(|value| value.map_or("-".into(), Node::to_string));
                Some(quoted.collect_vec().join(",").into())
            }
        },
        _ => None,
    }
}

fn text_of<'t>(value: &'t Node<'t>) -> Cow<'t, str> {
    value.scalar_text().map_or_else(|| value.to_string().into(), Cow::Borrowed)
}

/// A field that every item has, with a value that is unique in each of the lists.
pub fn identity_field<'t>(lists: &[&'t [Node<'t>]]) -> Option<&'t str> {
    let first = lists.iter().find_map(|items| items.first())?;
    identity_fields(first).find(|field| lists.iter().all(|items| is_key_of(field, items)))
}

/// Whether every item has an `id`, and some have the same.
pub fn repeats_ids(items: &[Node]) -> bool {
    items.iter().all(|item| field_of(item, "id").is_some()) && !is_key_of("id", items)
}

fn is_key_of(field: &str, items: &[Node]) -> bool {
    let mut seen = FxHashSet::with_capacity_and_hasher(items.len(), Default::default());
    items.iter().all(|item| field_of(item, field).is_some_and(|name| seen.insert(name)))
}

pub fn identity_fields<'t>(item: &'t Node<'t>) -> impl Iterator<Item = &'t str> {
    let first = item.children().first().map(|member| &*member.key);
    let suffixed = first.filter(|key| IDENTITY_SUFFIXES.iter().any(|suffix| key.ends_with(suffix)));
    let fields = ID_FIELDS.into_iter().chain(suffixed).chain(NAME_FIELDS);
    fields.filter(move |field| field_of(item, field).is_some())
}

pub fn field_of<'t>(item: &'t Node<'t>, field: &str) -> Option<&'t str> {
    item.get(field)?.scalar_text()
}

/// The name of an item in a list that has no identity field. It need not be unique.
pub fn own_name<'t>(item: &'t Node<'t>) -> Name<'t> {
    if let Some(text) = item.as_str() {
        return subject(text);
    }
    resource_name(item).or_else(|| field_of(item, identity_fields(item).next()?).map(Cow::Borrowed))
}

/// Whether an item says what it is. A `path` may only say what it applies to, as a route's does.
pub fn has_name(item: &Node) -> bool {
    has_id(item) || identity_fields(item).any(|field| field != "path")
}

pub fn is_catch_all(item: &Node) -> bool {
    item.descendants().filter_map(Node::as_str).any(|text| CATCH_ALLS.contains(&text))
}

/// What a step does, whatever it is called.
pub fn action<'t>(item: &'t Node<'t>) -> Option<&'t str> {
    field_of(item, "run").or_else(|| field_of(item, "uses"))
}

/// Whether a list could not hold the item twice.
pub fn has_id(item: &Node) -> bool {
    resource_name(item).is_some() || ID_FIELDS.iter().any(|field| field_of(item, field).is_some())
}

/// `PyYAML[c]>=6`, `DEBUG=1`, `left-pad@1.3` and `node:22` are about `pyyaml`, `debug`, `left-pad`
/// and `node`. An option, a URL or a sentence is about nothing but itself.
fn subject(text: &str) -> Name<'_> {
    // `127.0.0.1:80:8080` is about the port, as `80:8080` is.
    let is_bound =
        |(host, ports): &(&str, &str)| ports.contains(':') && host.parse::<Ipv4Addr>().is_ok();
    let text = text.split_once(':').filter(is_bound).map_or(text, |(_, ports)| ports);
    let in_name = |c: char| c.is_alphanumeric() || "_-./".contains(c);
    let (name, rest) = text.split_at(
        text.trim_prefix('@').find(|c| !in_name(c))? + usize::from(text.starts_with('@')),
    );
    let rest = rest.strip_prefix('[').and_then(|it| it.split_once(']')).map_or(rest, |it| it.1);
    let is_version = |text: &str| {
        text.trim_start_matches(['v', '^', '~']).starts_with(|c: char| c.is_ascii_digit())
    };
    let has_value = rest.trim_start_matches([' ', '~', '!']).starts_with(['=', '<', '>'])
        || rest.starts_with(" @ ")
        || rest.strip_prefix(['@', ':']).is_some_and(is_version);
    (has_value && name.starts_with(|c: char| c.is_alphanumeric() || "_@".contains(c)))
        .then(|| name.to_lowercase().replace('_', "-").into())
}

/// Whether items get their meaning from their place: numbers, repeats, a command line, a script.
pub fn is_positional(items: &[Node]) -> bool {
    !items.iter().all(|item| item.is_map() || is_word(item))
        || items.iter().filter_map(Node::as_str).any(is_for_a_shell)
        || starts_a_program(items)
        || !items.iter().all_unique_with_hasher(FxBuildHasher)
}

/// A string, or a YAML alias, tagged value, date or `on`, which people use as one.
fn is_word(item: &Node) -> bool {
    match &item.value {
        Value::Literal(text) => {
            text.replace('_', "").parse::<f64>().is_err() && !text.starts_with('0')
        }
        value => matches!(value, Value::String(_)),
    }
}

/// `[npm, start]` and `[node, app.js]` do. `[python, go]` does not.
fn starts_a_program(items: &[Node]) -> bool {
    let word = |at: usize| items.get(at).and_then(Node::as_str);
    word(0).zip(word(1)).is_some_and(|(program, next)| {
        PROGRAMS.contains(&program) && (SUBCOMMANDS.contains(&next) || next.contains(['.', '/']))
    })
}

fn is_for_a_shell(text: &str) -> bool {
    text.starts_with('-')
        || text.split_once(' ').is_some_and(|(first, rest)| {
            let is_syntax = |word: &str| {
                matches!(word, "|" | "&&")
                    || (word.starts_with('-') && word.ends_with(char::is_alphanumeric))
            };
            first.starts_with("./")
                || PROGRAMS.contains(&first)
                || (first.starts_with(char::is_lowercase) && rest.split(' ').any(is_syntax))
        })
}

/// `Service:web` for a Kubernetes object, or `Service:shop:web` with a namespace.
fn resource_name<'t>(item: &'t Node<'t>) -> Name<'t> {
    let (kind, metadata) = (field_of(item, "kind")?, item.get("metadata")?);
    let parts = [Some(kind), field_of(metadata, "namespace"), Some(field_of(metadata, "name")?)];
    Some(parts.into_iter().flatten().join(":").into())
}

/// Whether two records have the same identity, if both have one of the same kind.
pub fn are_namesakes(a: &Node, b: &Node) -> Option<bool> {
    let by_field = |field| Some(field_of(b, field)? == field_of(a, field)?);
    let as_resources = resource_name(a).zip(resource_name(b)).map(|(a, b)| a == b);
    as_resources.or_else(|| identity_fields(a).find_map(by_field))
}
