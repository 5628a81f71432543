//! The three versions of anything, and the one decision between them.

use std::fmt;
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Base,
    Ours,
    Theirs,
}

impl Side {
    /// The other branch.
    pub fn opposite(self) -> Self {
        if self == Self::Ours { Self::Theirs } else { Self::Ours }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Base => "base",
            Self::Ours => "ours",
            Self::Theirs => "theirs",
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sides<T> {
    pub base: T,
    pub ours: T,
    pub theirs: T,
}

impl Sides<Side> {
    pub const NAMES: Self = Self::new(Side::Base, Side::Ours, Side::Theirs);
}

impl<T> Sides<T> {
    pub const fn new(base: T, ours: T, theirs: T) -> Self {
        Self { base, ours, theirs }
    }

    pub fn as_ref(&self) -> Sides<&T> {
        Sides::new(&self.base, &self.ours, &self.theirs)
    }

    pub fn map<U>(self, mut f: impl FnMut(T) -> U) -> Sides<U> {
        Sides::new(f(self.base), f(self.ours), f(self.theirs))
    }

    pub fn try_map<U, E>(self, mut f: impl FnMut(T) -> Result<U, E>) -> Result<Sides<U>, E> {
        Ok(Sides::new(f(self.base)?, f(self.ours)?, f(self.theirs)?))
    }

    pub fn zip<U>(self, other: Sides<U>) -> Sides<(T, U)> {
        Sides::new((self.base, other.base), (self.ours, other.ours), (self.theirs, other.theirs))
    }

    /// The three-way choice: the side to take, or `None` if both made different changes.
    pub fn choose(&self) -> Option<Side>
    where
        T: PartialEq,
    {
        if self.theirs == self.base || self.ours == self.theirs {
            Some(Side::Ours)
        } else {
            (self.ours == self.base).then_some(Side::Theirs)
        }
    }

    /// The three-way choice for a matter of taste, where ours may win a tie.
    pub fn choose_or_ours(&self) -> Side
    where
        T: PartialEq,
    {
        self.choose().unwrap_or(Side::Ours)
    }
}

/// What becomes of one item, by which sides changed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    /// No other side changed or added it.
    Keep(Side),
    /// Both sides changed or added it, in the same way.
    Agreed,
    Delete,
    EditedAndDeleted {
        editor: Side,
    },
    /// Both sides changed or added it, in different ways.
    BothChanged,
}

/// Keep, delete or conflict, for an item that is missing from the versions that are `None`.
pub fn decide<T>(versions: Sides<Option<T>>, same: impl Fn(&T, &T) -> bool) -> Decision {
    let is_same = |a: Side, b: Side| match (&versions[a], &versions[b]) {
        (Some(a), Some(b)) => same(a, b),
        (a, b) => a.is_none() && b.is_none(),
    };
    let untouched = [Side::Theirs, Side::Ours].into_iter().find(|&side| is_same(Side::Base, side));
    match (untouched.map(Side::opposite), &versions.ours, &versions.theirs) {
        (Some(side), ..) if versions[side].is_some() => Decision::Keep(side),
        (Some(_), ..) | (_, None, None) => Decision::Delete,
        (_, Some(_), None) => Decision::EditedAndDeleted { editor: Side::Ours },
        (_, None, Some(_)) => Decision::EditedAndDeleted { editor: Side::Theirs },
        _ if is_same(Side::Ours, Side::Theirs) => Decision::Agreed,
        _ => Decision::BothChanged,
    }
}

impl<T> IntoIterator for Sides<T> {
    type Item = T;
    type IntoIter = std::array::IntoIter<T, 3>;

    fn into_iter(self) -> Self::IntoIter {
        [self.base, self.ours, self.theirs].into_iter()
    }
}

impl<T> Index<Side> for Sides<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        match side {
            Side::Base => &self.base,
            Side::Ours => &self.ours,
            Side::Theirs => &self.theirs,
        }
    }
}

impl<T> IndexMut<Side> for Sides<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        match side {
            Side::Base => &mut self.base,
            Side::Ours => &mut self.ours,
            Side::Theirs => &mut self.theirs,
        }
    }
}
