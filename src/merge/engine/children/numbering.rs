//! Contests the entries to which the two sides gave one number: two migrations numbered 7.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::slot::{BRANCHES, Lists, Slot};
use crate::merge::engine::merged::Doubt;
use crate::merge::engine::sides::Side;
use crate::merge::engine::tree::Node;

/// A field, and its number.
type Numbered<'t> = (&'t str, &'t str);

pub fn contest_taken_numbers<'t>(slots: &mut [Slot<'t>], lists: Lists<'t>, is_map: bool) {
    let given = |side| {
        // Most numbers in a mapping are settings, which may well come to be equal.
        let counts = |slot: &Slot| slot.is_on(side) && !(is_map && slot.is_on(Side::Base));
        let changed =
            slots.iter().enumerate().filter(|(_, it)| counts(it) && it.is_changed_by(side));
        changed.flat_map(|(at, slot)| new_numbers(slot, side).map(move |it| (it, at))).collect_vec()
    };
    let ours: FxHashMap<_, _> = given(Side::Ours).into_iter().collect();
    let theirs = if ours.is_empty() { Vec::new() } else { given(Side::Theirs) };
    let mut is_numbering = FxHashMap::default();
    for (numbered @ (field, _), their_slot) in theirs {
        if let Some(&our_slot) = ours.get(&numbered)
            && *is_numbering.entry(field).or_insert_with(|| numbers_entries(field, lists, is_map))
        {
            [our_slot, their_slot].into_iter().for_each(|at| slots[at].contest(Doubt::NumberTaken));
        }
    }
}

/// The numbers that only `side`'s version has.
fn new_numbers<'t>(slot: &Slot<'t>, side: Side) -> impl Iterator<Item = Numbered<'t>> + use<'t> {
    let others = [Side::Base, side.opposite()].into_iter().filter_map(|side| slot.versions[side]);
    let old: FxHashSet<_> = others.flat_map(numbers).collect();
    slot.versions[side].into_iter().flat_map(numbers).filter(move |number| !old.contains(number))
}

/// Whether most entries of each side have the field, and no two of a side have one number in it.
/// A mapping must also count up in even steps in the base, as a table of codes does.
fn numbers_entries(field: &str, lists: Lists, is_map: bool) -> bool {
    let found = lists.map(|entries| {
        let all = entries.iter().flat_map(numbers);
        all.filter(|&(name, _)| name == field).map(|(_, number)| number).collect_vec()
    });
    let counts_up = || {
        let integers = found.base.iter().filter_map(|number| number.parse::<i64>().ok()).sorted();
        let steps = integers.tuple_windows().map(|(a, b)| a.abs_diff(b)).collect_vec();
        (steps.len() > 1 && steps.iter().all_equal()) || (!field.is_empty() && steps == [1])
    };
    BRANCHES.into_iter().all(|side| 2 * found[side].len() > lists[side].len())
        && found.as_ref().into_iter().all(|numbers| numbers.iter().all_unique())
        && (!is_map || counts_up())
}

/// The fields of an entry that hold numbers. A member that is a number has a field with no name.
fn numbers<'t>(entry: &'t Node<'t>) -> impl Iterator<Item = Numbered<'t>> {
    let record = unwrapped(entry);
    let name = if std::ptr::eq(record, entry) { "" } else { &*record.key };
    let fields = if record.is_map() { record.children() } else { &[] };
    let fields = fields.iter().map(|field| (&*field.key, unwrapped(field)));
    fields.chain([(name, record)]).filter_map(|(name, value)| {
        let number = value.as_str().and_then(file_number).or(value.scalar_text())?;
        let digits = number.trim_prefix('-');
        let is_digit =
            |byte: u8| byte.is_ascii_digit() || (byte == b'.' && value.as_str().is_none());
        (!digits.is_empty() && digits.bytes().all(is_digit)).then_some((name, number))
    })
}

/// The number that starts a file's name: `db/0007_users.sql`, `07-users.sql`, `V7__users.sql`.
fn file_number(path: &str) -> Option<&str> {
    let name = path.rsplit('/').next()?.trim_prefix('V');
    let (number, rest) = name.split_at(name.find(|c: char| !c.is_ascii_digit())?);
    // After a dash, more digits make a date.
    let is_title =
        rest.starts_with('_') || rest.strip_prefix('-')?.starts_with(char::is_alphabetic);
    is_title.then_some(number)
}

/// What lies in mappings of one key, such as `{changeSet: …}` or `{"$numberLong": "7"}`.
fn unwrapped<'t>(node: &'t Node<'t>) -> &'t Node<'t> {
    match node.children() {
        [only] if node.is_map() => unwrapped(only),
        _ => node,
    }
}
