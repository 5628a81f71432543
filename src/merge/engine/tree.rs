//! The format-blind tree. It borrows its text, and clones share their children.

use std::borrow::Cow;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::decimal::Decimal;
use super::sides::{Side, Sides};
use super::source::{Source, Style};

/// Joins the parts of a key that spans several levels, as TOML's `a.b` does.
pub const KEY_SEPARATOR: &str = "\u{1f}";

/// One entry as each side has it, if it does.
pub type Versions<'t> = Sides<Option<&'t Node<'t>>>;

/// A value, with its key if it lies in a mapping. Nodes are equal when their values are.
#[derive(Clone, Debug, Default)]
pub struct Node<'a> {
    /// Empty for a list item and for the root.
    pub key: Cow<'a, str>,
    pub value: Value<'a>,
    pub source: Source<'a>,
}

/// Equality is structural: key order is irrelevant, and numbers compare by value.
#[derive(Clone, Debug, Default)]
pub enum Value<'a> {
    #[default]
    Null,
    Bool(bool),
    /// A decimal number, as it was spelled.
    Number(Cow<'a, str>),
    String(Cow<'a, str>),
    /// Any other scalar, which is equal only to the same spelling: a date, an alias.
    Literal(Cow<'a, str>),
    List(Arc<Vec<Node<'a>>>),
    /// In file order, repeated keys included.
    Map(Arc<Vec<Node<'a>>>),
}

impl<'a> From<Value<'a>> for Node<'a> {
    fn from(value: Value<'a>) -> Self {
        Self { value, ..Self::default() }
    }
}

impl<'a> Node<'a> {
    pub fn string(text: impl Into<Cow<'a, str>>) -> Self {
        Value::String(text.into()).into()
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Value::List(Arc::new(items.into_iter().collect())).into()
    }

    /// A mapping of nodes that already have their keys.
    pub fn map(members: impl IntoIterator<Item = Self>) -> Self {
        Value::Map(Arc::new(members.into_iter().collect())).into()
    }

    pub fn with_key(self, key: impl Into<Cow<'a, str>>) -> Self {
        Self { key: key.into(), ..self }
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.value, Value::List(_))
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = &self.value { Some(text) } else { None }
    }

    /// The text of a string, a number or a literal.
    pub fn scalar_text(&self) -> Option<&str> {
        match &self.value {
            Value::String(text) | Value::Number(text) | Value::Literal(text) => Some(text),
            _ => None,
        }
    }

    /// The items or members; none for a scalar.
    pub fn children(&self) -> &[Self] {
        match &self.value {
            Value::List(children) | Value::Map(children) => children,
            _ => &[],
        }
    }

    /// The node itself, and all below it.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|node| pending.extend(node.children())))
    }

    pub fn children_mut(&mut self) -> Option<&mut Vec<Self>> {
        match &mut self.value {
            Value::List(children) | Value::Map(children) => Some(Arc::make_mut(children)),
            _ => None,
        }
    }

    /// The first member with this key, by linear search.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.children().iter().find(|member| member.key == key).filter(|_| self.is_map())
    }

    /// The text of the scalar at this key; empty if there is none.
    pub fn text_at(&self, key: &str) -> &str {
        self.get(key).and_then(Self::scalar_text).unwrap_or_default()
    }

    /// The items or members at this key.
    pub fn children_at(&self, key: &str) -> &[Self] {
        self.get(key).map_or(&[], Self::children)
    }
}

/// The side in whose style the children of both can be written, if there is one.
pub fn layout_model(versions: Versions) -> Option<Side> {
    let (ours, theirs) = (versions.ours?, versions.theirs?);
    // YAML has no way to write an empty block, so `[]` is no choice of style.
    let stands_for_block = |empty: &Node, block: &Node| {
        empty.children().is_empty() && block.source.style == Style::Indented
    };
    if ours.source.style == theirs.source.style || stands_for_block(theirs, ours) {
        Some(Side::Ours)
    } else {
        stands_for_block(ours, theirs).then_some(Side::Theirs)
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (&self.value, &other.value) {
            (Value::Null, Value::Null) => true,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Number(a), Value::Number(b)) => {
                a == b || Decimal::parse(a).is_some_and(|a| Some(a) == Decimal::parse(b))
            }
            (Value::String(a), Value::String(b)) | (Value::Literal(a), Value::Literal(b)) => a == b,
            (Value::List(a), Value::List(b)) => a == b,
            (Value::Map(a), Value::Map(b)) => Arc::ptr_eq(a, b) || same_members(a, b),
            _ => false,
        }
    }
}

impl Eq for Node<'_> {}

fn same_members<'a>(a: &[Node<'a>], b: &[Node<'a>]) -> bool {
    if a.len() != b.len() {
        return false;
    }
    let in_step = a.iter().zip(b).take_while(|(a, b)| a.key == b.key).count();
    let [rest_a, rest_b] = [a, b].map(|all| all[in_step..].iter().sorted_by_key(|node| &node.key));
    a[..in_step] == b[..in_step] && rest_a.zip(rest_b).all(|(a, b)| a.key == b.key && a == b)
}

impl Hash for Node<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.value {
            Value::Null => state.write_u8(2),
            Value::Bool(value) => value.hash(state),
            Value::Number(text) => Decimal::parse(text).ok_or(text).hash(state),
            Value::String(text) | Value::Literal(text) => text.hash(state),
            Value::List(items) => items.hash(state),
            Value::Map(members) => {
                let hashes = members.iter().map(|node| FxBuildHasher.hash_one((&node.key, node)));
                state.write_u64(hashes.fold(0, u64::wrapping_add));
            }
        }
    }
}

/// One line in the manner of JSON, for messages.
impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.value {
            Value::Null => f.write_str("null"),
            Value::Bool(value) => write!(f, "{value}"),
            Value::Number(text) | Value::Literal(text) => f.write_str(text),
            Value::String(text) => write!(f, "{text:?}"),
            Value::List(items) => write!(f, "[{}]", items.iter().format(", ")),
            Value::Map(members) => {
                let members = members.iter().format_with(", ", |member, f| {
                    f(&format_args!("{:?}: {member}", member.key.replace(KEY_SEPARATOR, ".")))
                });
                write!(f, "{{{members}}}")
            }
        }
    }
}
