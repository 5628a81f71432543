//! The engine's merge of the entries, which a driver may amend before it is written.

use crate::merge::engine::{
    self, Contested, KEY_SEPARATOR, Merged, Node, Resolution, Rules, SetAside, Side, Sides,
    Versions,
};
use crate::merge::outcome::{self, Outcome};
use crate::merge::{hunks::Hunks, stop::Stop};

pub struct MergedEntries<'t> {
    entries: Vec<Merged<'t>>,
    reasons: Vec<outcome::Conflict>,
    notices: Vec<String>,
}

impl<'t> MergedEntries<'t> {
    pub fn new(entries: &'t Sides<Node<'t>>, rules: &Rules) -> Self {
        let merge = engine::merge_members(entries.as_ref(), rules);
        let Resolution::Children(entries) = merge.root.resolution else {
            unreachable!("mappings always merge member by member");
        };
        let mut this = Self { entries, reasons: Vec::new(), notices: Vec::new() };
        for Contested { path, values, doubt } in merge.conflicts {
            let fields = differences(path, values);
            this.reasons
                .extend(fields.map(|(path, values)| (&Contested { path, values, doubt }).into()));
        }
        for SetAside { path, values, winner } in merge.set_aside {
            this.notices.extend(set_aside(path, values, winner));
        }
        this
    }

    pub fn entries(&self) -> &[Merged<'t>] {
        &self.entries
    }

    /// Gives entries to the side that `winner` names, even against a change that nobody contested.
    pub fn overrule(&mut self, winner: impl Fn(&str, Versions) -> Option<Side>) {
        for Merged { versions, resolution } in &mut self.entries {
            if let Resolution::Taken(taken) = resolution
                && let Some(winner) = winner(key(*versions), *versions)
                && winner != *taken
            {
                *taken = winner;
                self.notices.extend(set_aside(path(*versions), *versions, winner));
            }
        }
    }

    /// Turns each entry for which `objection` has a reason into a conflict.
    pub fn object(&mut self, objection: impl Fn(&Merged<'t>) -> Option<String>) {
        for entry in &mut self.entries {
            if let Some(reason) = objection(entry) {
                let place = format!("/{}", path(entry.versions).join("/"));
                self.reasons.push(outcome::Conflict::new(place, reason));
                entry.resolution = Resolution::Conflict;
            }
        }
    }

    /// The merged entries, with `side` taken at each conflict.
    pub fn resolve(&self, side: Side) -> Node<'t> {
        let mut members = Vec::with_capacity(self.entries.len());
        members.extend(self.entries.iter().filter_map(|entry| entry.resolve(side)));
        Node::map(members)
    }

    /// Refuses the result for a fault that lies in no one entry.
    pub fn refuse(&mut self, reason: impl Into<String>) {
        self.reasons.push(outcome::Conflict::in_file(reason));
    }

    /// With conflicts, the file is written once for each side, and markers go where those differ.
    /// So taking one side throughout leaves a file in which all else is merged.
    pub fn write(self, write: impl Fn(Node<'t>) -> String) -> Result<Outcome, Stop> {
        if self.reasons.is_empty() {
            return Ok(Outcome::new(write(self.resolve(Side::Ours))).with_notices(self.notices));
        }
        let files = Sides::NAMES.map(|side| write(self.resolve(side)));
        let hunks = Hunks::differences(files.as_ref().map(String::as_bytes));
        Err(Stop::conflicts(self.reasons).with_notes(&self.notices).with_hunks(hunks))
    }
}

/// The side that has the entry, if the other lacks it.
pub fn only_holder(versions: Versions) -> Option<Side> {
    versions.ours.map(|_| Side::Ours).xor(versions.theirs.map(|_| Side::Theirs))
}

fn key(versions: Versions<'_>) -> &str {
    versions.into_iter().flatten().next().map_or("", |entry| &entry.key)
}

fn path(versions: Versions) -> Vec<String> {
    key(versions).split(KEY_SEPARATOR).map(String::from).collect()
}

fn set_aside(path: Vec<String>, values: Versions, winner: Side) -> impl Iterator<Item = String> {
    differences(path, values)
        .map(move |(path, values)| SetAside { path, values, winner }.to_string())
}

/// Where ours and theirs differ. Two objects that count as single values are still reported by field.
fn differences(
    path: Vec<String>,
    values: Versions,
) -> impl Iterator<Item = (Vec<String>, Versions)> {
    let mut found = Vec::new();
    if [values.ours, values.theirs].iter().all(|value| value.is_some_and(Node::is_map)) {
        let mut fields = indexmap::IndexMap::<&str, Versions>::new();
        for side in [Side::Ours, Side::Theirs, Side::Base] {
            for member in values[side].into_iter().filter(|it| it.is_map()).flat_map(Node::children)
            {
                fields.entry(&member.key).or_default()[side] = Some(member);
            }
        }
        found.extend(fields.into_iter().map(|(key, it)| ([&path[..], &[key.into()]].concat(), it)));
    } else {
        found.push((path, values));
    }
    found.into_iter().filter(|(_, values)| values.ours != values.theirs)
}
