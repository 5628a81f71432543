//! The recursion: decides each entry, and records what it could not decide.

use std::mem::discriminant;

use rustc_hash::FxHashSet;

use super::children::{self, Slot};
use super::decimal::add_changes;
use super::diff3::merge_parts;
use super::governance::turners;
use super::merged::{Contested, Doubt, Merge, Merged, Resolution, SetAside, pointer};
use super::rules::{Contest, Rule, Rules};
use super::sides::{Decision, Side, Sides, decide};
use super::tree::{KEY_SEPARATOR, Node, Value, Versions, layout_model};
use crate::merge::version;

/// Merges three trees. With no base, both sides added theirs.
pub fn merge<'t>(roots: Versions<'t>, rules: &Rules) -> Merge<'t> {
    run(roots, rules, false, |merger| merger.merge_entry(None, roots, Sides::default()))
}

/// Like [`merge`], for a result that will be spliced: a change of comments or layout is a change.
pub fn merge_text<'t>(roots: Versions<'t>, rules: &Rules) -> Merge<'t> {
    run(roots, rules, true, |merger| merger.merge_entry(None, roots, Sides::default()))
}

/// Like [`merge`] for three mappings, but member by member even where a side is unchanged.
pub fn merge_members<'t>(maps: Sides<&'t Node<'t>>, rules: &Rules) -> Merge<'t> {
    let roots = maps.map(Some);
    run(roots, rules, false, |merger| {
        merger.merge_children(roots).map_or(Resolution::Conflict, Resolution::Children)
    })
}

fn run<'t>(
    versions: Versions<'t>,
    rules: &Rules,
    follows_text: bool,
    start: impl FnOnce(&mut Merger<'_, 't>) -> Resolution<'t>,
) -> Merge<'t> {
    let mut merger = Merger {
        rules,
        follows_text,
        path: vec![],
        turners: Sides::default(),
        conflicts: vec![],
        set_aside: vec![],
        bumps: vec![],
        is_binding: false,
    };
    let resolution = start(&mut merger);
    let Merger { conflicts, set_aside, bumps, is_binding, .. } = merger;
    Merge { root: Merged { versions, resolution }, conflicts, set_aside, bumps, is_binding }
}

struct Merger<'m, 't> {
    rules: &'m Rules<'m>,
    follows_text: bool,
    path: Vec<String>,
    /// The sides that have changed what the collection at `path` is.
    turners: Sides<bool>,
    conflicts: Vec<Contested<'t>>,
    set_aside: Vec<SetAside<'t>>,
    bumps: Vec<String>,
    is_binding: bool,
}

impl<'t> Merger<'_, 't> {
    fn decide(&self, versions: Versions) -> Decision {
        decide(versions, |a, b| match self.follows_text {
            // A block scalar or an omitted value says what it is only with its surroundings.
            true => a.source.body() == b.source.body() && (!a.children().is_empty() || a == b),
            false => a == b,
        })
    }

    fn has_rule(&self, wanted: impl Fn(&Rule) -> bool) -> bool {
        self.rules.matching(&self.path).any(wanted)
    }

    /// The root has no slot. Nearly all of a large tree is decided at once, and needs no path.
    fn merge_entry(
        &mut self,
        slot: Option<&Slot>,
        versions: Versions<'t>,
        parents: Versions<'t>,
    ) -> Resolution<'t> {
        let is_agreed = match self.decide(versions) {
            Decision::Keep(side) if self.may_hold_outdated(versions, side) => false,
            Decision::Keep(side) => return Resolution::Taken(side),
            Decision::Delete if versions.ours.is_none() => return Resolution::Taken(Side::Ours),
            Decision::Delete => return Resolution::Taken(Side::Theirs),
            decision => decision == Decision::Agreed,
        };
        let merge = |this: &mut Self| this.merge_changes(versions, parents, is_agreed);
        match slot {
            Some(slot) => self.below(&slot.name(), merge),
            None => merge(self),
        }
    }

    /// Whether `side` may have added to a collection whose kind the other side has changed.
    fn may_hold_outdated(&self, versions: Versions, side: Side) -> bool {
        self.turners[side.opposite()]
            && versions[side].is_some_and(|new| !new.children().is_empty())
            && versions.base.is_some()
            && versions[side] != versions.base
    }

    fn merge_changes(
        &mut self,
        versions: Versions<'t>,
        parents: Versions<'t>,
        is_agreed: bool,
    ) -> Resolution<'t> {
        if self.has_rule(|rule| matches!(rule, Rule::Counter))
            && let Some(sum) = count(versions)
        {
            self.is_binding = true;
            return Resolution::Computed(Box::new(sum));
        }
        if self.has_rule(|rule| matches!(rule, Rule::Bump))
            && let Ok(nodes) = versions.try_map(|node| node.ok_or(()))
            && let Ok(texts) = nodes.try_map(|node| node.scalar_text().ok_or(()))
            && texts.ours != texts.base
            && texts.theirs != texts.base
        {
            self.is_binding = true;
            return self
                .bump(nodes, texts)
                .unwrap_or_else(|| self.contest(versions, parents, None));
        }
        if is_agreed && !self.rules.counts_within(&self.path) {
            return Resolution::Taken(Side::Ours);
        }
        let is_atomic = self.has_rule(|rule| matches!(rule, Rule::Atomic));
        if !is_atomic && let Some(merged) = self.merge_inside(versions) {
            return merged;
        }
        // Mappings are equal in any order.
        let is_ordered = self.has_rule(|rule| matches!(rule, Rule::Ordered))
            && versions.ours.is_some_and(Node::is_map);
        match versions.choose().filter(|_| is_agreed || !is_ordered) {
            Some(side) => Resolution::Taken(side),
            None => {
                self.is_binding |= is_atomic;
                self.contest(versions, parents, None)
            }
        }
    }

    fn bump(&mut self, nodes: Sides<&Node>, texts: Sides<&str>) -> Option<Resolution<'t>> {
        let Sides { base, ours, theirs } = texts;
        let raised = version::add_raises(base, [ours, theirs])?;
        let place = pointer(&self.path);
        self.bumps
            .push(format!("{place}: raised to {raised}, past ours {ours} and theirs {theirs}"));
        Some(Resolution::Computed(Box::new(respelled(nodes.ours, raised))))
    }

    fn merge_inside(&mut self, versions: Versions<'t>) -> Option<Resolution<'t>> {
        let ours = versions.theirs.and(versions.ours)?;
        let kind = discriminant(&ours.value);
        if versions.into_iter().flatten().any(|node| discriminant(&node.value) != kind) {
            return None;
        }
        if ours.is_map() || ours.is_list() {
            // A new list that is empty says "none", however independent its items would be.
            let is_empty = |node: &Node| node.is_list() && node.children().is_empty();
            let says_none = versions.base.is_none() && versions.into_iter().flatten().any(is_empty);
            let may_mix = |rule: &Rule| {
                rule.frees_children() && !(says_none && matches!(rule, Rule::Independent))
            };
            let mixable = (!self.follows_text || layout_model(versions).is_some())
                && (self.path.is_empty() || !are_rival_values(versions) || self.has_rule(may_mix));
            return mixable.then(|| self.merge_children(versions))?.map(Resolution::Children);
        }
        let text = self.merge_strings(versions.try_map(|node| node.ok_or(())).ok()?)?;
        Some(Resolution::Blended(Box::new(Value::String(text.into()))))
    }

    fn merge_strings(&self, nodes: Sides<&Node>) -> Option<String> {
        let by_line = |texts: Sides<&str>| {
            texts.into_iter().all(|text| text.contains('\n')).then(|| merge_parts(texts, "\n"))?
        };
        let texts = nodes.try_map(|node| node.as_str().ok_or(())).ok()?;
        if texts.choose().is_some() {
            return None;
        }
        // The lines of a folded string are lines only in the file. In its value they are words.
        let unfolded = || {
            by_line(nodes.map(|node| node.source.body())).filter(|_| self.follows_text)?;
            merge_parts(texts, " ")
        };
        by_line(texts).or_else(unfolded)
    }

    fn merge_children(&mut self, parents: Versions<'t>) -> Option<Vec<Merged<'t>>> {
        let rules: Vec<_> = self.rules.matching(&self.path).collect();
        let slots = children::slots(parents, &rules)?;
        let above = self.turners;
        self.turners = turners(parents, &rules, above);
        let mut grouped: Vec<(&String, Option<Side>)> = Vec::new();
        for rule in rules {
            if let Rule::Together(keys) = rule {
                let winner = self.group_winner(keys, parents);
                grouped.extend(keys.iter().map(|key| (key, winner)));
            }
        }
        let merged = slots.into_iter().map(|slot| {
            let group = grouped.iter().find(|(key, _)| *key == slot.key());
            let resolution = match group {
                Some(&(_, winner)) => self.merge_grouped(&slot, winner),
                None => self.merge_slot(&slot, parents),
            };
            Merged { versions: slot.versions, resolution }
        });
        let merged = merged.collect();
        self.turners = above;
        Some(merged)
    }

    fn merge_slot(&mut self, slot: &Slot<'t>, parents: Versions<'t>) -> Resolution<'t> {
        let is_outdated = |side: Side| self.turners[side.opposite()] && slot.is_added_only_by(side);
        let is_outdated = is_outdated(Side::Ours) || is_outdated(Side::Theirs);
        let doubt = slot.doubt.or(is_outdated.then_some(Doubt::KindChanged));
        if doubt.is_none() {
            return self.merge_entry(Some(slot), slot.versions, parents);
        }
        self.is_binding |= matches!(doubt, Some(Doubt::Renamed | Doubt::NumberTaken));
        self.below(&slot.name(), |this| this.contest(slot.versions, parents, doubt))
    }

    fn group_winner(&mut self, keys: &[String], parents: Versions<'t>) -> Option<Side> {
        let member = |key: &str| parents.map(|parent| parent?.get(key));
        let values = |side| keys.iter().map(|key| member(key)[side]).collect::<Vec<_>>();
        Sides::NAMES.map(values).choose().or_else(|| {
            keys.iter().find_map(|key| self.below(key, |this| this.winner(member(key), parents)))
        })
    }

    fn merge_grouped(&mut self, slot: &Slot<'t>, winner: Option<Side>) -> Resolution<'t> {
        let versions = slot.versions;
        match winner {
            _ if versions.ours == versions.theirs => match self.decide(versions) {
                Decision::Keep(respelled) if self.follows_text => Resolution::Taken(respelled),
                _ => Resolution::Taken(winner.unwrap_or(Side::Ours)),
            },
            Some(side) if versions[side.opposite()] == versions.base => Resolution::Taken(side),
            _ => {
                self.is_binding = true;
                self.below(&slot.name(), |this| this.settle(versions, winner, None))
            }
        }
    }

    fn winner(&self, values: Versions, parents: Versions) -> Option<Side> {
        let contest = Contest { path: &self.path, values, parents };
        self.rules.matching(&self.path).find_map(|rule| rule.winner(&contest))
    }

    fn contest(
        &mut self,
        values: Versions<'t>,
        parents: Versions,
        doubt: Option<Doubt>,
    ) -> Resolution<'t> {
        self.settle(values, self.winner(values, parents), doubt)
    }

    fn settle(
        &mut self,
        values: Versions<'t>,
        winner: Option<Side>,
        doubt: Option<Doubt>,
    ) -> Resolution<'t> {
        let path = self.path.clone();
        match winner {
            Some(winner) => self.set_aside.push(SetAside { path, values, winner }),
            None => self.conflicts.push(Contested { path, values, doubt }),
        }
        winner.map_or(Resolution::Conflict, Resolution::Taken)
    }

    fn below<T>(&mut self, name: &str, work: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.path.len();
        self.path.extend(name.split(KEY_SEPARATOR).map(String::from));
        let result = work(self);
        self.path.truncate(depth);
        result
    }
}

/// A counter that both sides add starts from zero.
fn count<'t>(versions: Versions) -> Option<Value<'t>> {
    let number = |node: &Node| match &node.value {
        Value::Number(text) | Value::Literal(text) => Some(text.to_string()),
        _ => None,
    };
    let base = versions.base.map_or(Some("0".into()), number)?;
    let sum = add_changes(&base, &number(versions.ours?)?, &number(versions.theirs?)?)?;
    Some(respelled(versions.ours?, sum))
}

/// A scalar of the same kind as `model`.
fn respelled<'t>(model: &Node, text: String) -> Value<'t> {
    match model.value {
        Value::Number(_) => Value::Number(text.into()),
        Value::Literal(_) => Value::Literal(text.into()),
        _ => Value::String(text.into()),
    }
}

/// Whether each side has said what the whole collection is, so that a mix is what neither meant:
/// both added it, or one emptied it while the other added to it. New mappings with the same keys
/// cannot mix, since their members are rivals in turn.
fn are_rival_values(versions: Versions) -> bool {
    let Sides { base, ours: Some(ours), theirs: Some(theirs) } = versions else { return true };
    let keys = |map| Node::children(map).iter().map(|member| &member.key).collect::<FxHashSet<_>>();
    let Some(base) = base else {
        return ours != theirs && !(ours.is_map() && keys(ours) == keys(theirs));
    };
    let [old, ours, theirs] = [base, ours, theirs].map(Node::children);
    let adds = |children: &[Node]| {
        let old: FxHashSet<_> = old.iter().map(|child| (&child.key, child)).collect();
        children.iter().any(|child| !old.contains(&(&child.key, child)))
    };
    !old.is_empty() && ((ours.is_empty() && adds(theirs)) || (theirs.is_empty() && adds(ours)))
}
