//! Gathers TOML's flat entries into the tables that they define.
//!
//! What TOML forbids, such as a table that is defined in two ways, comes out as a repeated key.

use std::borrow::Cow;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::merge::engine::{KEY_SEPARATOR, Node, Style};
use crate::merge::formats::document::{MAX_DEPTH, ReadError};

/// An entry, with the parts of its key that lie below the table being built, if any do.
#[derive(Clone, Copy)]
struct Member<'n, 'a> {
    rest: Option<&'n str>,
    node: &'n Node<'a>,
}

/// `None` if the layout is already nested as the data is.
pub fn nest<'a>(root: &Node<'a>) -> Result<Option<Node<'a>>, ReadError> {
    (!is_nested(root)).then(|| table(members(root), 0)).transpose()
}

fn is_nested(node: &Node) -> bool {
    let children = node.children().iter();
    let arrays =
        children.clone().filter(|child| child.is_list() && child.source.style == Style::Section);
    arrays.map(|array| &array.key).all_unique()
        && children.into_iter().all(|child| !child.key.contains(KEY_SEPARATOR) && is_nested(child))
}

fn value<'a>(node: &Node<'a>, depth: usize) -> Result<Node<'a>, ReadError> {
    if is_nested(node) {
        Ok(node.clone())
    } else if node.is_map() {
        table(members(node), depth)
    } else {
        let items = node.children().iter().map(|item| value(item, depth + 1));
        items.collect::<Result<Vec<_>, _>>().map(Node::list)
    }
}

fn members<'n, 'a>(table: &'n Node<'a>) -> Vec<Member<'n, 'a>> {
    table.children().iter().map(|node| Member { rest: Some(&node.key), node }).collect()
}

fn table<'a>(members: Vec<Member<'_, 'a>>, depth: usize) -> Result<Node<'a>, ReadError> {
    let mut groups: IndexMap<&str, SmallVec<Member, 1>, FxBuildHasher> = IndexMap::default();
    for Member { rest, node } in members {
        if depth >= MAX_DEPTH {
            return Err(ReadError::too_deep(node.source.file, node.source.before_head().len()));
        }
        let key = rest.unwrap_or_default();
        let (first, rest) =
            key.split_once(KEY_SEPARATOR).map_or((key, None), |(a, b)| (a, Some(b)));
        groups.entry(first).or_default().push(Member { rest, node });
    }
    let mut nodes = Vec::with_capacity(groups.len());
    for (key, group) in groups {
        let whole = &group[0].node.key;
        let key = if whole == key { whole.clone() } else { Cow::Owned(key.into()) };
        nodes.extend(values(&group, depth + 1)?.into_iter().map(|node| node.with_key(key.clone())));
    }
    Ok(Node::map(nodes))
}

/// The value that the entries of one key define. More than one is a fault.
fn values<'a>(group: &[Member<'_, 'a>], depth: usize) -> Result<Vec<Node<'a>>, ReadError> {
    let is_section = |member: &Member| member.node.source.style == Style::Section;
    let is_array = |member: &Member| member.node.is_list();
    let (own, below): (Vec<Member>, Vec<Member>) =
        group.iter().partition(|member| member.rest.is_none());
    let may_combine = group.len() > 1 && group.iter().all(is_section);
    Ok(match own[..] {
        [only] if may_combine && only.node.is_map() => {
            vec![table([members(only.node), below].concat(), depth)?]
        }
        _ if may_combine && group[0].rest.is_none() && own.iter().all(is_array) => {
            vec![array_of_tables(group, depth)?]
        }
        _ => {
            let defined = own.iter().map(|member| value(member.node, depth));
            let implied = (!below.is_empty()).then(|| table(below, depth));
            defined.chain(implied).collect::<Result<_, _>>()?
        }
    })
}

/// An array whose headers are scattered. A header below it belongs to its latest table.
fn array_of_tables<'a>(group: &[Member<'_, 'a>], depth: usize) -> Result<Node<'a>, ReadError> {
    let mut tables: Vec<Vec<Member>> = Vec::new();
    for member in group {
        match (member.rest, tables.last_mut()) {
            (Some(_), Some(latest)) => latest.push(*member),
            _ => tables.extend(member.node.children().iter().map(members)),
        }
    }
    let tables = tables.into_iter().map(|members| table(members, depth + 1));
    tables.collect::<Result<Vec<_>, _>>().map(Node::list)
}
