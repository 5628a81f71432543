//! To the engine and back. A block is a mapping of its id, its text and its list of children.

use itertools::Itertools;

use super::moves::Moves;
use super::outline::Kind;
use super::versions::{BRANCHES, Id, Versions};
use crate::merge::engine::{Contest, Merged, Node, Resolution, Rule, Rules, Side, Sides, Value};

const ID: &str = "id";
const TEXT: &str = "text";
const CHILDREN: &str = "children";
const LONGEST_QUOTATION: usize = 100;

pub fn rules() -> Rules<'static> {
    Rules::new()
        .at("/**", Rule::key(&[ID]))
        .at("/**", Rule::Set)
        .at("/**", Rule::decide(more_than_trailing_space))
}

/// Space at the end of a line gives way to any other change.
fn more_than_trailing_space(contest: &Contest) -> Option<Side> {
    let texts = contest.values.map(|node| node?.scalar_text());
    texts.ours.and(texts.theirs)?;
    texts.map(|text| Some(text?.lines().map(str::trim_end).collect_vec())).choose()
}

pub fn build<'v>(versions: &Versions<'v>, moves: &Moves, side: Side, id: Id) -> Node<'v> {
    let block = versions.block(side, id).unwrap_or_else(|| versions.original(id));
    // A heading that both sides added was only lent to the base, which must favour neither's text.
    let is_new_on_both = !versions.has(side, id) && BRANCHES.iter().all(|&b| versions.has(b, id));
    // The engine merges a string by line, and takes a literal whole.
    let text = match block.kind {
        _ if is_new_on_both => Value::Null,
        Kind::Prose => Value::String(block.text.into()),
        _ => Value::Literal(block.text.into()),
    };
    // Most of a changelog is history, which the engine need not see.
    let children =
        if versions.is_untouched_release(id) { vec![] } else { moves.children(side, id) };
    let children = children.into_iter();
    Node::map([
        // Of one width, or the engine would see an alphabetical order in 10 before 9.
        Node::string(format!("{:09}", id.0)).with_key(ID),
        Node::from(text).with_key(TEXT),
        Node::list(children.map(|child| build(versions, moves, side, child))).with_key(CHILDREN),
    ])
}

/// A block of the result.
pub struct Placed<'t> {
    pub id: Id,
    pub text: Text<'t>,
    pub children: Vec<Placed<'t>>,
}

#[derive(Clone, Copy)]
pub enum Text<'t> {
    Agreed(&'t str),
    Contested(Sides<Option<&'t str>>),
}

/// Reads the engine's decisions, and puts its conflicts in a changelog's terms.
pub struct Reader<'r> {
    pub versions: &'r Versions<'r>,
    pub moves: &'r Moves<'r>,
    pub conflicts: Vec<String>,
}

impl<'t> Reader<'t> {
    /// No block if it is deleted, and one for each side if it is contested as a whole.
    pub fn read(&mut self, merged: &'t Merged<'t>, parent: Id) -> Vec<Placed<'t>> {
        let nodes = merged.versions;
        let Some(id) = nodes.into_iter().flatten().next().and_then(id_of) else { return vec![] };
        match &merged.resolution {
            Resolution::Taken(side) => {
                Vec::from_iter(nodes[*side].and_then(|node| self.take(node, parent)))
            }
            Resolution::Children(members) => Vec::from_iter(self.combine(id, members)),
            _ => {
                self.report(id, contest(nodes.map(|node| text_of(node?))));
                let sides = Sides::NAMES.zip(nodes).into_iter();
                sides.filter_map(|(side, node)| only_on(side, node?)).collect()
            }
        }
    }

    fn combine(&mut self, id: Id, members: &'t [Merged<'t>]) -> Option<Placed<'t>> {
        let member = |key| members.iter().find(|m| m.versions.ours.is_some_and(|n| n.key == key));
        let (text, list) = (member(TEXT)?, member(CHILDREN)?);
        let texts = text.versions.map(|node| node?.scalar_text());
        let text = match &text.resolution {
            Resolution::Taken(side) => Text::Agreed(texts[*side]?),
            Resolution::Computed(lines) if let Value::String(lines) = &**lines => {
                Text::Agreed(lines)
            }
            _ => {
                self.report(id, contest(texts));
                Text::Contested(texts)
            }
        };
        let children = match &list.resolution {
            Resolution::Taken(side) => self.take_all(list.versions[*side]?, id),
            Resolution::Children(items) => {
                items.iter().flat_map(|item| self.read(item, id)).collect()
            }
            _ => unreachable!("sets with distinct keys always merge"),
        };
        Some(Placed { id, text, children })
    }

    fn take(&mut self, node: &'t Node<'t>, parent: Id) -> Option<Placed<'t>> {
        let id = id_of(node)?;
        if self.versions.is_untouched_release(id) {
            return Some(self.as_in_base(id));
        }
        if let Some(reason) = self.moves.disputed.get(&id) {
            self.conflicts.push(about(self.versions, id, reason));
            let side =
                BRANCHES.into_iter().find(|&side| self.versions.parent(side, id) == Some(parent));
            return only_on(side?, node);
        }
        let children = self.take_all(node.get(CHILDREN)?, id);
        Some(Placed { id, text: Text::Agreed(text_of(node)?), children })
    }

    fn as_in_base(&self, id: Id) -> Placed<'t> {
        let children = self.versions.children(Side::Base, id).map(|child| self.as_in_base(child));
        Placed {
            id,
            text: Text::Agreed(self.versions.original(id).text),
            children: children.collect(),
        }
    }

    fn take_all(&mut self, list: &'t Node<'t>, parent: Id) -> Vec<Placed<'t>> {
        list.children().iter().filter_map(|node| self.take(node, parent)).collect()
    }

    fn report(&mut self, id: Id, contest: String) {
        self.conflicts.push(format!("{}: {contest}", self.versions.location(id)));
    }
}

fn id_of(node: &Node) -> Option<Id> {
    node.get(ID)?.as_str()?.parse().ok().map(Id)
}

fn text_of<'t>(node: &'t Node<'t>) -> Option<&'t str> {
    node.get(TEXT)?.scalar_text()
}

/// A block and all below it, as one side's part of a conflict.
fn only_on<'t>(side: Side, node: &'t Node<'t>) -> Option<Placed<'t>> {
    let mut texts = Sides::default();
    texts[side] = text_of(node);
    let children = node.get(CHILDREN)?.children().iter().filter_map(|child| only_on(side, child));
    Some(Placed { id: id_of(node)?, text: Text::Contested(texts), children: children.collect() })
}

fn contest(texts: Sides<Option<&str>>) -> String {
    let shown = texts.map(|text| text.map_or("(absent)".into(), quote));
    match BRANCHES.into_iter().find(|&side| texts[side].is_none()) {
        Some(side) => format!("{}: {side} deleted it, {} changed it", shown.base, side.opposite()),
        None => format!("ours {}, theirs {}, base {}", shown.ours, shown.theirs, shown.base),
    }
}

/// A line of a reason or a notice.
pub fn about(versions: &Versions, id: Id, message: &str) -> String {
    format!("{}: {}: {message}", versions.location(id), quote(versions.original(id).text))
}

pub fn quote(text: &str) -> String {
    let mut line = text.split_whitespace().join(" ");
    if let Some((cut, _)) = line.char_indices().nth(LONGEST_QUOTATION) {
        line.replace_range(cut.., "…");
    }
    format!("\"{line}\"")
}
