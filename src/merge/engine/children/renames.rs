//! Contests the entries whose names cannot be trusted, since a side gave old values new names.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::likeness::{Lookalikes, Print};
use super::slot::{BRANCHES, Slot};
use crate::merge::engine::identity::action;
use crate::merge::engine::merged::Doubt;
use crate::merge::engine::pairing::ALIKE;
use crate::merge::engine::sides::Side;

/// An entry is gone from both sides, and one of them has its value under a new name.
///
/// ```text
/// base {deploy: X}    ours {release: X}    theirs {} or {publish: X}
/// ```
pub fn contest_renamed(slots: &mut [Slot], must_be_equal: bool) {
    let gone = Lookalikes::among(prints(slots, Side::Base, Slot::is_gone));
    if gone.is_empty() {
        return;
    }
    let mut successors = Vec::new();
    for side in BRANCHES {
        for (new, print) in prints(slots, side, |slot| !slot.is_on(Side::Base)) {
            successors.extend(gone.nearest(&print).map(|(old, overlap)| (old, (new, overlap))));
        }
    }
    for news in successors.into_iter().into_group_map().into_values() {
        // Both sides gave it the same new name.
        if news.iter().any(|&(new, overlap)| slots[new].is_on_both() && overlap >= ALIKE) {
            continue;
        }
        for (new, overlap) in news {
            let Some(node) = slots[new].node() else { continue };
            let is_filled = !node.children().is_empty();
            // Unrelated settings share a `true` or a `0`, and unrelated dependencies a version.
            let is_telling = is_filled
                || node.scalar_text().is_some_and(|text| {
                    text.contains([' ', '/']) || (!must_be_equal && text.len() > 1)
                });
            let is_equal = overlap == 1.0 && (is_filled || !node.is_map());
            if is_equal && is_telling {
                slots[new].doubt = Some(Doubt::Renamed);
            } else if is_equal || (overlap >= ALIKE && !must_be_equal) {
                slots[new].contest(Doubt::PerhapsRenamed);
            }
        }
    }
}

/// One side has moved most members of a mapping into a new one. The other's additions may belong
/// there too.
///
/// ```text
/// base {host: a}    ours {db: {host: a}}    theirs {host: a, port: 1}
/// ```
pub fn contest_left_behind(slots: &mut [Slot]) {
    let old = slots.iter().filter(|slot| slot.is_on(Side::Base)).count();
    for side in BRANCHES {
        let removed = slots.iter().filter(|slot| slot.is_on(Side::Base) && !slot.is_on(side));
        let removed: FxHashSet<_> = removed.map(Slot::key).collect();
        let holds_most = |slot: &Slot| {
            let members = slot.node().into_iter().flat_map(|node| node.children());
            2 * members.filter(|member| removed.contains(&*member.key)).count() > old
        };
        if 2 * removed.len() > old
            && slots.iter().any(|slot| slot.is_added_only_by(side) && holds_most(slot))
        {
            let added = slots.iter_mut().filter(|slot| slot.is_added_only_by(side.opposite()));
            added.for_each(|slot| slot.contest(Doubt::LeftBehind));
        }
    }
}

/// An item that lacks its list's key, or shares it, goes by its value. If one is gone from both
/// sides, any new one may be an edit of it.
pub fn contest_keyless(slots: &mut [Slot]) {
    if slots.iter().any(|slot| slot.identity.is_none() && slot.is_gone()) {
        let is_new = |slot: &Slot| BRANCHES.into_iter().any(|side| slot.is_added_only_by(side));
        let keyless = slots.iter_mut().filter(|slot| slot.identity.is_none() && is_new(slot));
        keyless.for_each(|slot| slot.contest(Doubt::PerhapsRenamed));
    }
}

/// The sides add what may be one thing in two spellings: `Content-Type` and `content_type`, `DEBUG`
/// and `DEBUG=1`, `./a:/etc/app` and `./b:/etc/app`, or one step under two names.
pub fn contest_respelled(slots: &mut [Slot]) {
    let [ours, theirs] = BRANCHES.map(|side| {
        let added = slots.iter().enumerate().filter(|(_, slot)| slot.is_added_only_by(side));
        let names = added.flat_map(|(at, slot)| {
            let name = slot.identity.as_deref().or_else(|| slot.node()?.as_str());
            let step = slot.node().filter(|item| name.is_some() && item.key.is_empty());
            let names = name.map(plain_spelling).into_iter();
            names.chain(step.and_then(action).map(String::from)).map(move |name| (name, at))
        });
        names.collect::<FxHashMap<_, _>>()
    });
    for (name, &our_slot) in &ours {
        if let Some(&their_slot) = theirs.get(name) {
            [our_slot, their_slot].into_iter().for_each(|at| slots[at].contest(Doubt::Respelled));
        }
    }
}

/// `maxage` for `max_age` or `maxAge`, `/etc` for `./a:/etc:ro`, and `/pets/*` for `/pets/{id}`.
fn plain_spelling(name: &str) -> String {
    let target = name.split(':').skip(1).find(|it| it.starts_with('/') && !it.starts_with("//"));
    let name = target.unwrap_or(name).to_lowercase().replace(['_', '-'], "");
    let is_parameter = |step: &str| name.starts_with('/') && step.starts_with(['{', ':']);
    name.split('/').map(|step| if is_parameter(step) { "*" } else { step }).join("/")
}

/// One side has made an entry look more like another one of the base, which it changed too. Then
/// the other side's edit of either may be meant for the other.
///
/// ```text
/// base [{id: 1, path: /a}, {id: 2, path: /b}]    ours [{id: 1, path: /b}, {id: 2, path: /a}]
/// ```
pub fn contest_renumbered(slots: &mut [Slot], is_guess: impl Fn(&Slot) -> bool) {
    let is_disputed = |slot: &Slot| {
        BRANCHES.into_iter().all(|side| slot.is_changed_by(side))
            && slot.is_on(Side::Base)
            && slot.versions.ours != slot.versions.theirs
    };
    for side in BRANCHES {
        let changed =
            slots.iter().positions(|it| is_guess(it) && it.is_changed_by(side)).collect_vec();
        if changed.len() < 2 || !changed.iter().any(|&at| is_disputed(&slots[at])) {
            continue;
        }
        let prints = |side| {
            changed.iter().filter_map(|&at| Some((at, print(&slots[at], side)?))).collect_vec()
        };
        let olds = Lookalikes::among(prints(Side::Base));
        for (at, print) in prints(side) {
            let own = olds.overlap(at, &print).unwrap_or(ALIKE.next_down());
            if let Some((other, _)) = olds.nearest(&print).filter(|&(_, overlap)| overlap > own) {
                for at in [at, other] {
                    if is_disputed(&slots[at]) {
                        slots[at].contest(Doubt::Renumbered);
                    }
                }
            }
        }
    }
}

fn print<'t>(slot: &Slot<'t>, side: Side) -> Option<Print<'t>> {
    let name = slot.identity.as_deref().filter(|_| slot.key().is_empty());
    Some(Print::without(slot.versions[side]?, name))
}

fn prints<'t>(
    slots: &[Slot<'t>],
    side: Side,
    is_wanted: impl Fn(&Slot<'t>) -> bool,
) -> Vec<(usize, Print<'t>)> {
    let wanted = slots.iter().enumerate().filter(|(_, slot)| is_wanted(slot));
    wanted.filter_map(|(at, slot)| Some((at, print(slot, side)?))).collect()
}
