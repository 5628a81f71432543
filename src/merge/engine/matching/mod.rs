//! Says which children of three collections are versions of one entry.

mod aligned;
mod edits;
mod gaps;
mod likeness;
mod replacements;

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::identity::{Name, declared_name, field_of, identity_field, own_name, repeats_ids};
use super::order::{self, Order};
use super::repeats::repeated;
use super::{Node, Rule, Side, Sides, Style, Value, Versions};

type Lists<'t> = Sides<&'t [Node<'t>]>;

/// One entry of the merged collection.
#[derive(Default)]
pub struct Slot<'t> {
    pub versions: Versions<'t>,
    /// Where each side has it.
    pub places: Sides<Option<u32>>,
    pub identity: Name<'t>,
    /// The sides put different things here, which must not be blended.
    pub contested: bool,
}

impl<'t> Slot<'t> {
    pub fn node(&self) -> Option<&'t Node<'t>> {
        self.versions.ours.or(self.versions.theirs).or(self.versions.base)
    }

    pub fn key(&self) -> &'t str {
        self.node().map_or("", |node| &node.key)
    }

    /// Its step in a path: the identity, or else the position.
    pub fn name(&self) -> Cow<'_, str> {
        let place = self.places.ours.or(self.places.theirs).or(self.places.base).unwrap_or(0);
        self.identity.as_deref().map_or_else(|| place.to_string().into(), Cow::Borrowed)
    }

    pub fn is_on(&self, side: Side) -> bool {
        self.versions[side].is_some()
    }

    fn is_agreed(&self) -> bool {
        self.is_on(Side::Ours) && self.is_on(Side::Theirs)
    }

    pub fn is_everywhere(&self) -> bool {
        self.versions.into_iter().all(|version| version.is_some())
    }

    fn put(&mut self, side: Side, place: usize, node: &'t Node<'t>) {
        (self.versions[side], self.places[side]) = (Some(node), Some(place as u32));
    }
}

/// The entries in their merged order, or `None` if the sides disagree on an order that matters.
pub fn slots<'t>(parents: Versions<'t>, rules: &[&Rule]) -> Option<Vec<Slot<'t>>> {
    let lists = parents.map(|parent| parent.map_or(&[][..], Node::children));
    let declared = rules.iter().find(|rule| rule.identifies_items());
    let (mut slots, order) = if parents.ours?.is_map() {
        (by_name(lists, |member| Some(Cow::Borrowed(&member.key))), Order::ByName)
    } else if let Some(rule) = declared {
        let order = if matches!(rule, Rule::Identity(_)) { Order::ByName } else { Order::Free };
        (by_unique_name(lists, |item| declared_name(rule, item)), order)
    } else if let Some(slots) = by_suggested_identity(lists, parents.ours?.source.style) {
        (slots, Order::Meaningful)
    } else {
        return Some(aligned::slots(lists));
    };
    if rules.iter().any(|rule| matches!(rule, Rule::FirstAppearance)) {
        slots.retain(|slot| slot.is_on(Side::Ours) || slot.is_on(Side::Theirs));
        return Some(slots);
    }
    order::arrange(slots, order)
}

/// Matches the items of a list that no rule describes. `None` if only their places tell them apart.
fn by_suggested_identity(lists: Lists, style: Style) -> Option<Vec<Slot>> {
    if let Some(field) = identity_field(&[lists.base, lists.ours, lists.theirs]) {
        let mut slots = by_name(lists, |item| field_of(item, field).map(Cow::Borrowed));
        replacements::contest(&mut slots);
        return Some(slots);
    }
    // Ids that every side repeats are references, as in a log. On one side only, they are damage.
    let filled = lists.into_iter().filter(|items| !items.is_empty());
    let ids_are_references = filled.map(repeats_ids).all_equal_value().ok()?;
    if lists.into_iter().any(is_positional) {
        return None;
    }
    let mut slots = by_unique_name(lists, |item| own_name(item).filter(|_| !ids_are_references));
    edits::pair_edited_items(&mut slots);
    // A record that both sides rewrote alike needs its base, since a counter in it adds up.
    edits::pair_by_place(&mut slots, |old, new| {
        (style == Style::Documents || new.is_agreed())
            && new.node().is_some_and(|new| share_a_key(old, new))
    });
    replacements::contest(&mut slots);
    Some(slots)
}

fn share_a_key(a: &Node, b: &Node) -> bool {
    let keys: FxHashSet<_> = a.children().iter().map(|member| &member.key).collect();
    a.is_map() && b.is_map() && b.children().iter().any(|member| keys.contains(&member.key))
}

/// Whether items get their meaning from their place: numbers, repeats, a command line.
fn is_positional(items: &[Node]) -> bool {
    items.iter().any(|item| !(item.is_map() || is_word(item)))
        || items.windows(2).any(|pair| takes_value(&pair[0]) && !is_option(&pair[1]))
        || !repeated(items.iter()).is_empty()
}

/// A string, or a YAML alias, tagged value or `on`, which people use as one.
fn is_word(item: &Node) -> bool {
    match &item.value {
        Value::Literal(text) => text.starts_with(|c: char| c.is_alphabetic() || "*!".contains(c)),
        value => matches!(value, Value::String(_)),
    }
}

fn is_option(item: &Node) -> bool {
    item.as_str().is_some_and(|text| text.starts_with('-'))
}

/// Whether the next item of a command line may belong to this one.
fn takes_value(item: &Node) -> bool {
    is_option(item) && item.as_str().is_some_and(|text| !text.contains('='))
}

/// Like [`by_name`], but a name that some side repeats identifies nothing.
fn by_unique_name<'t>(
    lists: Lists<'t>,
    name_of: impl Fn(&'t Node<'t>) -> Name<'t>,
) -> Vec<Slot<'t>> {
    let mut repeated = FxHashSet::default();
    for items in lists {
        let mut seen = FxHashSet::default();
        repeated.extend(items.iter().filter_map(&name_of).filter_map(|name| seen.replace(name)));
    }
    by_name(lists, |item| name_of(item).filter(|name| !repeated.contains(name)))
}

/// Matches by name, and nameless items by value. Repeats pair up in order. Slots come in order of
/// first appearance.
fn by_name<'t>(lists: Lists<'t>, name_of: impl Fn(&'t Node<'t>) -> Name<'t>) -> Vec<Slot<'t>> {
    /// The slots of one identity, and how many of them each side has filled.
    #[derive(Default)]
    struct Namesakes {
        slots: smallvec::SmallVec<u32, 2>,
        filled: Sides<u32>,
    }

    let expected = lists.ours.len() + lists.theirs.len().saturating_sub(lists.base.len());
    let mut slots: Vec<Slot> = Vec::with_capacity(expected);
    // As far as the sides are in step, no table is needed.
    slots.extend((0..).map_while(|place: u32| {
        let versions = lists.map(|items| items.get(place as usize));
        let mut names = versions.into_iter().map(|node| node.map(|node| name_of(node).ok_or(node)));
        let identity = names.all_equal_value().ok()??.ok();
        Some(Slot {
            versions,
            places: Sides::NAMES.map(|_| Some(place)),
            identity,
            contested: false,
        })
    }));
    let in_step = slots.len();
    let mut known: FxHashMap<Result<Cow<str>, &Node>, Namesakes> = FxHashMap::default();
    known.reserve(expected - in_step);
    for side in Sides::NAMES {
        for (place, node) in lists[side].iter().enumerate().skip(in_step) {
            let identity = name_of(node);
            let namesakes = known.entry(identity.clone().ok_or(node)).or_default();
            let nth = namesakes.filled[side] as usize;
            namesakes.filled[side] += 1;
            if nth == namesakes.slots.len() {
                namesakes.slots.push(slots.len() as u32);
                slots.push(Slot { identity, ..Slot::default() });
            }
            slots[namesakes.slots[nth] as usize].put(side, place, node);
        }
    }
    slots
}

/// The indices of the slots that `side` has, in its order.
pub fn sequence(slots: &[Slot], side: Side) -> Vec<usize> {
    let mut sequence = vec![0; slots.iter().filter(|slot| slot.is_on(side)).count()];
    for (index, slot) in slots.iter().enumerate() {
        if let Some(place) = slot.places[side] {
            sequence[place as usize] = index;
        }
    }
    sequence
}
