//! What the engine returns: a tree of decisions, with conflicts and set-aside values as data.

use std::fmt;
use std::mem::discriminant;

use super::sides::{Side, Sides};
use super::tree::{KEY_SEPARATOR, Node, Value, Versions};
use crate::merge::outcome;
use crate::text::{printable, shortened};

const LONGEST_SHOWN_VALUE: usize = 120;

pub struct Merge<'t> {
    pub root: Merged<'t>,
    pub conflicts: Vec<Contested<'t>>,
    pub set_aside: Vec<SetAside<'t>>,
    /// What `bump` made of which versions.
    pub bumps: Vec<String>,
    /// Whether a rule or a sure doubt decided something, so that no other result is right.
    pub is_binding: bool,
}

impl Merge<'_> {
    pub fn notices(&self) -> Vec<String> {
        self.set_aside.iter().map(ToString::to_string).chain(self.bumps.clone()).collect()
    }
}

/// One entry: its versions, and what became of them.
pub struct Merged<'t> {
    pub versions: Versions<'t>,
    pub resolution: Resolution<'t>,
}

pub enum Resolution<'t> {
    /// That side's value as a whole. If the side lacks the entry, it is deleted.
    Taken(Side),
    /// A scalar that a rule made of both sides' changes.
    Computed(Box<Value<'t>>),
    /// A string that was merged by line.
    Blended(Box<Value<'t>>),
    Children(Vec<Merged<'t>>),
    Conflict,
}

impl<'t> Merged<'t> {
    /// The merged data, with `side` taken at every conflict. `None` if it is deleted.
    pub fn resolve(&self, side: Side) -> Option<Node<'t>> {
        let ours = self.versions.ours;
        let made = match &self.resolution {
            Resolution::Taken(winner) => return self.versions[*winner].cloned(),
            Resolution::Conflict => return self.versions[side].cloned(),
            Resolution::Computed(value) | Resolution::Blended(value) => {
                Node::from(Value::clone(value))
            }
            Resolution::Children(children) => {
                let children = children.iter().filter_map(|child| child.resolve(side));
                if ours?.is_map() { Node::map(children) } else { Node::list(children) }
            }
        };
        Some(made.with_key(&*ours?.key))
    }

    /// Whether ours resolves to `node`. While the children are in one order, none is copied.
    pub fn resolves_to(&self, node: &Node) -> bool {
        let is_in_step = |children: &[Self]| {
            let (mut nodes, is_list) = (node.children().iter(), node.is_list());
            let mut kept = children.iter().filter_map(|child| Some((child, child.kept()?)));
            self.versions
                .ours
                .is_some_and(|ours| discriminant(&ours.value) == discriminant(&node.value))
                && kept.all(|(child, kept)| {
                    nodes.next().is_some_and(|node| {
                        (is_list || node.key == kept.key) && child.resolves_to(node)
                    })
                })
                && nodes.next().is_none()
        };
        match &self.resolution {
            Resolution::Taken(side) => self.versions[*side] == Some(node),
            Resolution::Children(children) if is_in_step(children) => true,
            _ => self.resolve(Side::Ours).as_ref() == Some(node),
        }
    }

    /// The version that gives the entry its key, unless it is deleted.
    fn kept(&self) -> Option<&'t Node<'t>> {
        match self.resolution {
            Resolution::Taken(side) => self.versions[side],
            _ => self.versions.ours,
        }
    }
}

/// Why an entry is contested, though the sides may not both have changed it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    /// The sides put different things here, or changed neighbours in a positional list.
    Replaced,
    /// It is new, and nothing says where it goes among the other side's changes.
    Unplaced,
    AddedAtTwoPlaces,
    /// It is new, and has the value of an entry that is gone from both sides.
    Renamed,
    /// The same, where the values are only alike, or common ones such as `true`.
    PerhapsRenamed,
    Respelled,
    /// It is new in a mapping that the other side has made another kind of thing.
    KindChanged,
    /// It is new in a mapping whose members the other side has moved a level down.
    LeftBehind,
    Renumbered,
    NumberTaken,
}

impl Doubt {
    fn remark(self) -> &'static str {
        match self {
            Self::Replaced => "",
            Self::Unplaced => "; the other side also changes this place, and order may matter",
            Self::AddedAtTwoPlaces => "; the other side adds it elsewhere",
            Self::Renamed | Self::PerhapsRenamed => {
                "; it looks like a new name for an entry that the other side removed"
            }
            Self::Respelled => "; the other side adds what may be the same in another spelling",
            Self::KindChanged => "; the other side changed a key that it may depend on",
            Self::LeftBehind => "; the other side moved its neighbours a level down",
            Self::Renumbered => "; one side seems to have renumbered these entries",
            Self::NumberTaken => "; the other side gives its number to another entry",
        }
    }
}

/// Shown as `/dependencies/react: ours "19.1", theirs "18.3", base "18.2"`.
pub struct Contested<'t> {
    pub path: Vec<String>,
    pub values: Versions<'t>,
    pub doubt: Option<Doubt>,
}

impl From<&Contested<'_>> for outcome::Conflict {
    fn from(conflict: &Contested) -> Self {
        let Sides { base, ours, theirs } = conflict.values.map(show);
        let remark = conflict.doubt.map_or("", Doubt::remark);
        let detail = format!("ours {ours}, theirs {theirs}, base {base}{remark}");
        Self::new(pointer(&conflict.path), detail)
    }
}

/// A change that lost to a rule. Shown as `/owner: kept ours "a", set aside theirs "b"`.
pub struct SetAside<'t> {
    pub path: Vec<String>,
    pub values: Versions<'t>,
    pub winner: Side,
}

impl fmt::Display for SetAside<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (winner, loser) = (self.winner, self.winner.opposite());
        let (kept, lost) = (show(self.values[winner]), show(self.values[loser]));
        write!(f, "{}: kept {winner} {kept}, set aside {loser} {lost}", pointer(&self.path))
    }
}

/// A path as a JSON pointer, for messages.
pub fn pointer(path: &[impl AsRef<str>]) -> String {
    let escape =
        |step: &str| step.replace('~', "~0").replace('/', "~1").replace(KEY_SEPARATOR, "/");
    let steps: Vec<_> = path.iter().map(|step| escape(step.as_ref())).collect();
    printable(format!("/{}", steps.join("/")))
}

fn show(value: Option<&Node>) -> String {
    printable(shortened(value.map_or("(absent)".into(), Node::to_string), LONGEST_SHOWN_VALUE))
}
