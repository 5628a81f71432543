//! Finding which sections of two versions are the same section.

use std::hash::Hash;
use std::iter;

use rustc_hash::FxHashSet;

use super::sections::{Id, Ids, Section};
use crate::merge::engine::pairing::{Candidates, Pairs, by_key};

/// The base with a side: equal bodies first, then the rest by name.
pub fn with_base(base: &[Section], side: &[Section]) -> Pairs {
    let mut pairs = Pairs::new(base.len(), side.len());
    join_equal(&mut pairs, base.iter().enumerate(), side.iter().enumerate(), |it| {
        (it.name, it.body)
    });
    join_equal(&mut pairs, base.iter().enumerate(), side.iter().enumerate(), |it| it.name);
    pairs
}

/// Ours, as the old version, with theirs: through the base, and the new ones by their bodies.
pub fn partners<'a>(sections: [&[Section<'a>]; 2], with_base: [&Pairs; 2]) -> Pairs {
    let mut pairs = Pairs::new(sections[0].len(), sections[1].len());
    for mates in iter::zip(&with_base[0].new_of, &with_base[1].new_of) {
        if let (&Some(ours), &Some(theirs)) = mates {
            pairs.join(ours, theirs);
        }
    }
    let [ours, theirs] = [0, 1].map(|side| {
        sections[side]
            .iter()
            .enumerate()
            .filter(move |&(at, _)| with_base[side].old_of[at].is_none())
    });
    join_equal(&mut pairs, ours.clone(), theirs.clone(), |it| (it.name, it.body));
    let (ours, theirs) = pairs.unpaired(ours.map(|it| it.0), theirs.map(|it| it.0));
    join_continuations(&mut pairs, sections, ours, theirs);
    pairs
}

fn join_equal<'s, 'a: 's, K: Hash + Eq, I: Iterator<Item = (usize, &'s Section<'a>)>>(
    pairs: &mut Pairs,
    olds: I,
    news: I,
    key: impl Fn(&Section<'a>) -> K,
) {
    let olds = olds.filter(|&(at, _)| pairs.new_of[at].is_none()).map(|(at, it)| (at, key(it)));
    let news = news.filter(|&(at, _)| pairs.old_of[at].is_none()).map(|(at, it)| (at, key(it)));
    by_key(olds, news).into_iter().for_each(|(old, new)| pairs.join(old, new));
}

/// Joins sections of one name where one body starts with all of the other. Comparing each with
/// each would be quadratic in a trace whose headings repeat, so the starts are looked up.
fn join_continuations<'a>(
    pairs: &mut Pairs,
    [ours, theirs]: [&[Section<'a>]; 2],
    olds: Vec<usize>,
    news: Vec<usize>,
) {
    #[derive(PartialEq, Eq, Hash)]
    enum Body {
        Is(Id),
        StartsWith(Id),
    }
    let our_names: FxHashSet<_> = olds.iter().map(|&at| ours[at].name).collect();
    let their_names: FxHashSet<_> = news.iter().map(|&at| theirs[at].name).collect();
    let mut ids = Ids::default();
    let mut keys = |section: &Section<'a>, whole: fn(Id) -> Body, start: fn(Id) -> Body| {
        let mut id = Id::default();
        let mut keys = vec![(section.name, start(id))];
        for line in section.body.split_inclusive('\n') {
            id = ids.extend(id, line);
            keys.push((section.name, start(id)));
        }
        keys.push((section.name, whole(id)));
        keys
    };
    let mut waiting = Candidates::default();
    for at in olds.into_iter().filter(|&at| their_names.contains(&ours[at].name)) {
        waiting.add(at, keys(&ours[at], Body::Is, Body::StartsWith));
    }
    for at in news.into_iter().filter(|&at| our_names.contains(&theirs[at].name)) {
        if let Some(old) = waiting.take(keys(&theirs[at], Body::StartsWith, Body::Is)) {
            pairs.join(old, at);
        }
    }
}
