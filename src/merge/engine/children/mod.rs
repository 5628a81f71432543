//! Says which children of three collections are versions of one entry.

mod aligned;
mod arrangement;
mod edits;
mod likeness;
mod replacements;
mod slot;

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use self::arrangement::{Order, arrange};
use self::slot::Lists;
pub use self::slot::Slot;
use super::identity::{Name, declared_name, field_of, identity_field, own_name, repeats_ids};
use super::pairing;
use super::rules::Rule;
use super::sides::Side;
use super::source::Style;
use super::tree::{Node, Versions};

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
    arrange(slots, order, rules)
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
    if lists.into_iter().any(aligned::is_positional) {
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

/// Pairs by name, and nameless items by value.
fn by_name<'t>(lists: Lists<'t>, name_of: impl Fn(&'t Node<'t>) -> Name<'t>) -> Vec<Slot<'t>> {
    let rows = pairing::rows(lists, |item| name_of(item).ok_or(item));
    let slots = rows.into_iter().map(|places| Slot::new(lists, places));
    slots.map(|slot| Slot { identity: slot.node().and_then(&name_of), ..slot }).collect()
}
