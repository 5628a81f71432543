//! What names a list item: a declared key, or else what the items themselves suggest.

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::rules::Rule;
use super::tree::Node;

/// Fields that identify a record, best first.
const ID_FIELDS: [&str; 4] = ["id", "_id", "uuid", "guid"];
/// Fields that usually do, but that people also edit.
const NAME_FIELDS: [&str; 5] = ["key", "name", "slug", "repo", "path"];
/// `user_id` may well refer to something else, so these count only in a record's first field.
const IDENTITY_SUFFIXES: [&str; 6] = ["_id", "-id", "Id", "ID", "_name", "Name"];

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
        return subject(text).map(Cow::Borrowed);
    }
    resource_name(item).or_else(|| field_of(item, identity_fields(item).next()?).map(Cow::Borrowed))
}

/// `requests>=2` and `DEBUG=1` are about `requests` and `DEBUG`. An option, a URL or a sentence is
/// about nothing but itself.
fn subject(text: &str) -> Option<&str> {
    let (subject, _) = text.split_once(['=', '<', '>'])?;
    let subject = subject.trim_end_matches(['~', '!']).trim_end();
    let is_name = subject.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        && subject.chars().all(|c| c.is_alphanumeric() || "_-.[],".contains(c));
    is_name.then_some(subject)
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
