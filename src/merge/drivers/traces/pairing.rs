//! Finding which sections of two versions are the same section.

use std::hash::Hash;
use std::iter;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::sections::{Id, Ids, Section};

/// Pairs between the sections of two versions, by index.
pub struct Pairs {
    /// For each section on the left, its mate on the right.
    pub of_left: Vec<Option<usize>>,
    pub of_right: Vec<Option<usize>>,
}

type Indexed<'s, 'a> = (usize, &'s Section<'a>);

impl Pairs {
    fn none(left: &[Section], right: &[Section]) -> Self {
        Self { of_left: vec![None; left.len()], of_right: vec![None; right.len()] }
    }

    /// A side, on the left, with the base: equal bodies first, then the rest by name.
    pub fn with_base(side: &[Section], base: &[Section]) -> Self {
        let mut pairs = Self::none(side, base);
        let (side, base) = (side.iter().enumerate(), base.iter().enumerate());
        pairs.join_equal(side.clone(), base.clone(), |section| (section.name, section.body));
        pairs.join_equal(side, base, |section| section.name);
        pairs
    }

    /// Theirs, on the left, with ours: through the base, and the new ones by their bodies.
    pub fn partners<'a>(
        (theirs, theirs_to_base): (&[Section<'a>], &Pairs),
        (ours, ours_to_base): (&[Section<'a>], &Pairs),
    ) -> Self {
        let mut pairs = Self::none(theirs, ours);
        for mates in iter::zip(&theirs_to_base.of_right, &ours_to_base.of_right) {
            if let (&Some(left), &Some(right)) = mates {
                pairs.join(left, right);
            }
        }
        let new_in_theirs = unpaired(theirs.iter().enumerate(), &theirs_to_base.of_left);
        let new_in_ours = unpaired(ours.iter().enumerate(), &ours_to_base.of_left);
        let (left, right) = (new_in_theirs.into_iter(), new_in_ours.into_iter());
        pairs.join_equal(left.clone(), right.clone(), |section| (section.name, section.body));
        pairs.join_continuations(unpaired(left, &pairs.of_left), unpaired(right, &pairs.of_right));
        pairs
    }

    fn join(&mut self, left: usize, right: usize) {
        self.of_left[left] = Some(right);
        self.of_right[right] = Some(left);
    }

    fn join_equal<'s, 'a: 's, K: Hash + Eq>(
        &mut self,
        left: impl Iterator<Item = Indexed<'s, 'a>>,
        right: impl Iterator<Item = Indexed<'s, 'a>>,
        key: impl Fn(&Section<'a>) -> K,
    ) {
        let right = unpaired(right, &self.of_right).into_iter();
        let mut waiting = Waiting::new(right.map(|(index, section)| (index, [key(section)])));
        for (index, section) in unpaired(left, &self.of_left) {
            self.join_first_free(index, [key(section)], &mut waiting);
        }
    }

    /// Joins sections of one name where one body starts with all of the other. Comparing each with
    /// each would be quadratic in a trace whose headings repeat, so the starts are looked up.
    fn join_continuations<'a>(&mut self, left: Vec<Indexed<'_, 'a>>, right: Vec<Indexed<'_, 'a>>) {
        #[derive(PartialEq, Eq, Hash)]
        enum Body {
            Is(Id),
            StartsWith(Id),
        }
        let names = |sections: &[Indexed]| sections.iter().map(|(_, it)| it.name).collect();
        let (left_names, right_names): (FxHashSet<_>, FxHashSet<_>) = (names(&left), names(&right));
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
        let right = right.into_iter().filter(|(_, section)| left_names.contains(&section.name));
        let mut waiting =
            Waiting::new(right.map(|(index, it)| (index, keys(it, Body::Is, Body::StartsWith))));
        for (index, section) in left.into_iter().filter(|(_, it)| right_names.contains(&it.name)) {
            self.join_first_free(index, keys(section, Body::StartsWith, Body::Is), &mut waiting);
        }
    }

    fn join_first_free<K: Hash + Eq>(
        &mut self,
        left: usize,
        keys: impl IntoIterator<Item = K>,
        waiting: &mut Waiting<K>,
    ) {
        let is_free = |right: usize| self.of_right[right].is_none();
        if let Some(right) = keys.into_iter().filter_map(|key| waiting.first(&key, is_free)).min() {
            self.join(left, right);
        }
    }
}

fn unpaired<'s, 'a>(
    sections: impl Iterator<Item = Indexed<'s, 'a>>,
    mates: &[Option<usize>],
) -> Vec<Indexed<'s, 'a>> {
    sections.filter(|&(index, _)| mates[index].is_none()).collect()
}

/// The candidates under each key, the earliest last.
struct Waiting<K>(FxHashMap<K, SmallVec<usize, 1>>);

impl<K: Hash + Eq> Waiting<K> {
    fn new(
        candidates: impl DoubleEndedIterator<Item = (usize, impl IntoIterator<Item = K>)>,
    ) -> Self {
        let mut waiting = Self(FxHashMap::default());
        for (index, keys) in candidates.rev() {
            keys.into_iter().for_each(|key| waiting.0.entry(key).or_default().push(index));
        }
        waiting
    }

    fn first(&mut self, key: &K, is_free: impl Fn(usize) -> bool) -> Option<usize> {
        let queue = self.0.get_mut(key)?;
        while !is_free(*queue.last()?) {
            queue.pop();
        }
        queue.last().copied()
    }
}
