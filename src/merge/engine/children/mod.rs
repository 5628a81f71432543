//! Says which children of three collections are versions of one entry.

mod aligned;
mod arrangement;
mod edits;
mod likeness;
mod numbering;
mod placement;
mod renames;
mod replacements;
mod slot;

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use self::arrangement::{Order, arrange};
use self::slot::Lists;
pub use self::slot::Slot;
use super::identity::{
    Name, declared_name, field_of, has_id, has_name, identity_field, is_catch_all, is_positional,
    own_name, repeats_ids,
};
use super::pairing;
use super::rules::Rule;
use super::sides::Side;
use super::source::Style;
use super::tree::{Node, Versions};

/// Fewer keys than this may be in order by chance.
const KEYS_SORTED_ON_PURPOSE: usize = 4;

/// The entries in their merged order, or `None` if the sides disagree on an order that matters.
pub fn slots<'t>(parents: Versions<'t>, rules: &[&Rule]) -> Option<Vec<Slot<'t>>> {
    let lists = parents.map(|parent| parent.map_or(&[][..], Node::children));
    let says = |wanted: fn(&Rule) -> bool| rules.iter().any(|rule| wanted(rule));
    let is_independent = says(|rule| matches!(rule, Rule::Independent));
    let is_ordered = says(|rule| matches!(rule, Rule::Ordered));
    let (is_map, style) = (parents.ours?.is_map(), parents.ours?.source.style);
    let is_log = !is_map && style == Style::Lines;
    let declared = rules.iter().find(|rule| rule.identifies_items());

    let mut slots = if is_map {
        by_name(lists, |member| Some(Cow::Borrowed(&member.key)))
    } else if let Some(rule) = declared {
        by_unique_name(lists, |item| declared_name(rule, item))
    } else if says(|rule| matches!(rule, Rule::Positional)) {
        return Some(aligned::slots(lists, false));
    } else if let Some(slots) = by_suggested_identity(lists, style) {
        slots
    } else {
        return Some(aligned::slots(lists, (is_log || is_independent) && !is_ordered));
    };
    if says(|rule| matches!(rule, Rule::FirstAppearance)) {
        slots.retain(|slot| !slot.is_gone());
        return Some(slots);
    }

    let is_guessed = !is_map && declared.is_none();
    if declared.is_none() {
        renames::contest_renamed(&mut slots, is_independent);
        renames::contest_respelled(&mut slots);
        renames::contest_renumbered(&mut slots, |slot| {
            let is_numbered =
                || !is_independent && slot.key().ends_with(|c: char| c.is_ascii_digit());
            slot.identity.is_some()
                && (!is_map || is_numbered())
                && slot.node().is_some_and(Node::is_map)
        });
    }
    if matches!(declared, Some(Rule::Key(_))) {
        renames::contest_keyless(&mut slots);
    }
    if !is_independent && !matches!(declared, Some(Rule::Set | Rule::Identity(_))) {
        numbering::contest_taken_numbers(&mut slots, lists, is_map);
    }
    if is_map && !is_independent {
        renames::contest_left_behind(&mut slots);
    }
    if is_ordered {
        placement::contest_doubled(&mut slots, |_| false);
        placement::contest_unplaced(&mut slots, |_| true);
    } else if is_guessed && !is_log {
        placement::contest_doubled(&mut slots, |it| {
            is_independent || it.node().is_some_and(has_id)
        });
        if !is_independent {
            placement::contest_moved_and_replaced(&mut slots);
        }
        // A list in which nothing shifts may be a tuple, whose neighbours belong together.
        let may_be_tuple = !is_independent
            && lists.map(<[Node]>::len).into_iter().all_equal()
            && (slots.iter().filter(|slot| slot.is_on(Side::Base) && slot.is_on_both()))
                .all(|slot| slot.places.into_iter().all_equal());
        placement::contest_unplaced(&mut slots, |slot| {
            (may_be_tuple && slot.identity.is_none()) || needs_place(slot, is_independent)
        });
    }

    let is_sorted =
        says(|rule| matches!(rule, Rule::Sorted | Rule::SortedBy(_) | Rule::Identity(_)))
            || (is_map && lists.base.len() >= KEYS_SORTED_ON_PURPOSE);
    let order = match is_sorted {
        _ if is_ordered || (is_guessed && !is_independent) => Order::Meaningful,
        true => Order::ByName,
        false => Order::Free,
    };
    arrange(slots, order, rules)
}

/// Whether an item's meaning may depend on its neighbours: a nameless rule, one that matches
/// everything, or a pattern that takes back earlier ones.
fn needs_place(slot: &Slot, is_independent: bool) -> bool {
    slot.node().is_some_and(|item| match item.as_str() {
        Some(text) => text.starts_with('!'),
        None => {
            let is_named = slot.identity.is_some() && has_name(item);
            item.is_map() && !is_independent && (!is_named || is_catch_all(item))
        }
    })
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
    if style != Style::Documents {
        edits::contest_retargeted(&mut slots);
    }
    // A record that both sides rewrote alike needs its base, since a counter in it adds up.
    edits::pair_by_place(&mut slots, |old, new| {
        (style == Style::Documents || new.is_on_both())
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
