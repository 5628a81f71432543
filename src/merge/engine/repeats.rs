//! Finds what a collection holds twice: the usual damage of a merge by line.
//!
//! The findings leave list positions out, so that those of two files can be compared.

use std::borrow::Cow;
use std::hash::Hash;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::identity::{declared_name, field_of, has_id, identity_fields, own_name};
use super::merged::pointer;
use super::rules::{Rule, Rules};
use super::tree::Node;

/// Up to this size, a search beats a hash table.
const SMALL: usize = 16;

/// Repeated keys of mappings, and repeated identities of list items.
pub fn repeated_identities(root: &Node, rules: &Rules) -> Vec<String> {
    find(root, |node, path| {
        let children = node.children().iter();
        let message = |what: &str, name: Cow<str>| format!("the {what} {name:?} is repeated");
        if node.is_map() {
            let keys = repeated(children.map(|member| &*member.key));
            keys.into_iter().map(|key| message("key", key.into())).collect()
        } else if let Some(rule) = rules.matching(path).find(|rule| rule.identifies_items()) {
            let names = repeated(children.map(|item| declared_name(rule, item).ok_or(item)));
            let shown =
                names.into_iter().map(|name| name.unwrap_or_else(|item| item.to_string().into()));
            shown.map(|name| message("item", name)).collect()
        } else if let Some(field) = identity_fields(&node.children()[0]).next() {
            let names = repeated(children.filter_map(|item| field_of(item, field)));
            names.into_iter().map(|name| message(field, name.into())).collect()
        } else if rules.matching(path).any(|rule| matches!(rule, Rule::Positional)) {
            Vec::new()
        } else {
            // One string twice is harmless, or meant. Two values for one subject are neither.
            let children = children.filter(|item| !item.is_map() || has_id(item));
            let named = children.filter_map(|item| Some((own_name(item)?, item.as_str())));
            let named = named.enumerate().unique_by(|(at, (_, text))| text.ok_or(*at));
            let names = repeated(named.map(|(_, (name, _))| name));
            names.into_iter().map(|name| message("item", name)).collect()
        }
    })
}

/// What `inspect` says about each collection that is not empty.
fn find<'t>(
    root: &'t Node<'t>,
    inspect: impl Fn(&'t Node<'t>, &[&str]) -> Vec<String>,
) -> Vec<String> {
    let (mut findings, mut path) = (Vec::new(), Vec::new());
    let mut pending = vec![(0, None, root)];
    while let Some((depth, step, node)) = pending.pop() {
        path.truncate(depth);
        path.extend(step);
        if node.children().len() > 1 {
            let found = inspect(node, &path).into_iter();
            findings.extend(found.map(|finding| format!("{}: {finding}", pointer(&path))));
        }
        let inner = node.children().iter().rev().filter(|child| !child.children().is_empty());
        let step = |child: &'t Node| Some(if node.is_map() { &*child.key } else { "*" });
        pending.extend(inner.map(|child| (path.len(), step(child), child)));
    }
    findings
}

fn repeated<T: Clone + Eq + Hash>(all: impl Iterator<Item = T>) -> Vec<T> {
    let all: SmallVec<T, SMALL> = all.collect();
    if all.len() <= SMALL {
        let again = all.iter().enumerate().filter(|&(at, one)| all[..at].contains(one));
        return again.map(|(_, one)| one.clone()).collect();
    }
    let mut seen = FxHashSet::with_capacity_and_hasher(all.len(), Default::default());
    all.iter().filter(|&one| !seen.insert(one)).cloned().collect()
}
