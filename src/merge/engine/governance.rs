//! Finds the side that made a mapping another kind of thing. What the other side adds to it, at any
//! depth, was written for the old kind.
//!
//! ```text
//! base {swagger: 2, paths: {}}    ours {openapi: 3, paths: {}}    theirs {swagger: 2, paths: {/a: …}}
//! ```

use super::rules::Rule;
use super::sides::Sides;
use super::tree::{Node, Versions};

/// The sides that have changed what a collection is, here or `above`.
pub fn turners(parents: Versions, rules: &[&Rule], above: Sides<bool>) -> Sides<bool> {
    let mut turners = above;
    for rule in rules {
        match rule {
            Rule::Independent => return Sides::default(),
            Rule::GovernedBy(keys) => {
                for key in keys {
                    let values = parents.map(|parent| parent?.get(key));
                    if let Some(old) = values.base.filter(|old| !old.is_map())
                        && values.ours != values.theirs
                        && let Some(side) = values.choose()
                    {
                        turners[side] |=
                            !values[side].is_some_and(|new| is_other_version(old, new));
                    }
                }
            }
            _ => {}
        }
    }
    turners
}

/// As `cache@v4` is of `cache@v3`, and `redis:8` of `redis:7`.
fn is_other_version(old: &Node, new: &Node) -> bool {
    fn name<'t>(node: &'t Node) -> Option<&'t str> {
        let text = node.as_str().filter(|text| !text.contains(' '))?;
        let text = text.split_once('@').map_or(text, |(name, _)| name);
        Some(text.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).map_or(text, |it| it.0))
    }
    name(old).is_some_and(|old| Some(old) == name(new))
}
