//! `yarn.lock`, of Yarn 1 and of its successors.

use std::cmp::Ordering;

use rustc_hash::{FxHashMap, FxHashSet};

use super::changes::Changes;
use super::check::{hidden_overrides, objections};
use super::fields::by_rank;
use super::graph::{Graph, Need, Origin, Package, Setting};
use super::lockfile::{Lockfile, Proposal};
use super::requirements;
use crate::merge::engine::{self, Node, Rule, Rules, Side, Sides, Versions};
use crate::merge::formats::lines::Dialect;
use crate::merge::formats::lines::yarn::{split_descriptor, unquoted, write};
use crate::merge::habits::Habits;
use crate::merge::outcome::{Conflict, Outcome};
use crate::merge::pipeline::{Editable, Parsed, Unparsed};
use crate::merge::policy::MergedBy;
use crate::merge::stop::Stop;

pub struct Yarn;

impl Editable for Yarn {
    fn parse<'t>(&'t self, texts: Sides<&'t str>, _: Habits) -> Result<impl Parsed, Unparsed> {
        let data = Sides::NAMES.try_map(|side| {
            let read = Dialect::Yarn.read(texts[side]).map(|document| document.root);
            read.map_err(|error| Unparsed::from((side, error)))
        })?;
        Ok(Locks { texts, data })
    }
}

struct Locks<'t> {
    texts: Sides<&'t str>,
    data: Sides<Node<'t>>,
}

impl Locks<'_> {
    fn versions(&self) -> Versions<'_> {
        self.data.as_ref().zip(self.texts).map(|(data, text)| (!text.is_empty()).then_some(data))
    }

    /// npm and others write this file too, each in its own style.
    fn are_in_yarns_style(&self) -> bool {
        fn filled(text: &str) -> impl Iterator<Item = &str> {
            text.lines().map(str::trim_end).filter(|line| !line.is_empty())
        }
        let is_in_style =
            |side: Side| filled(&write(&self.data[side])).eq(filled(self.texts[side]));
        is_in_style(Side::Ours) && is_in_style(Side::Theirs)
    }
}

impl Parsed for Locks<'_> {
    fn accept(&self, by_line: &str) -> Option<Vec<String>> {
        let by_line = by_line.replace("\r\n", "\n");
        let merged = Dialect::Yarn.read(&by_line).ok()?.root;
        (objections(&Yarn, self.versions(), &merged, MergedBy::Line).is_empty()
            && (write(&merged) == by_line || !self.are_in_yarns_style()))
        .then(Vec::new)
    }

    fn merge(&self) -> Result<Outcome, Stop> {
        let merge = engine::merge(self.versions(), &Yarn.rules(self.versions()).exhaustive());
        if !merge.conflicts.is_empty() {
            return Err(Stop::conflicts(merge.conflicts.iter().map(Conflict::from)));
        }
        let merged = merge.root.resolve(Side::Ours).unwrap_or_default();
        let objections = objections(&Yarn, self.versions(), &merged, MergedBy::Structure);
        if !objections.is_empty() {
            return Err(Stop::conflicts(objections.into_iter().map(Conflict::in_file)));
        }
        if !self.are_in_yarns_style() {
            return Err(Stop::conflict("a side is not laid out as Yarn would write it"));
        }
        Ok(Outcome::new(write(&merged)))
    }
}

impl Lockfile for Yarn {
    fn rules(&self, _: Versions) -> Rules<'static> {
        Rules::new()
            .at("/packages/*", Rule::SortedBy(field_order))
            .at("/packages/*/*", Rule::SortedBy(|a, b| unquoted(&a.key).cmp(unquoted(&b.key))))
    }

    fn graph<'n>(&self, data: &'n Node<'n>) -> Graph<'n> {
        let entries = data.children_at("packages");
        let packages = entries.iter().map(|entry| {
            let (name, place) = split_descriptor(&entry.key);
            let is_workspace = place.starts_with("workspace:");
            let source = match place.split(':').next() {
                Some("npm" | "http" | "https") if !place.contains("#commit=") => "",
                // What a folder holds shows only in its checksum.
                Some("file") => entry.text_at("checksum"),
                _ => place,
            };
            let origin = if is_workspace { Origin::Project } else { Origin::Download };
            let package = Package::new(name, unquoted(entry.text_at("version")), entry);
            Package { id: (*entry.key).into(), source, origin, ..package }
        });
        let indices: FxHashMap<_, _> = entries.iter().map(|it| &*it.key).zip(0..).collect();
        let served = data.children_at("descriptors").iter();
        let served = served.filter_map(|it| Some((request(&it.key), *indices.get(it.as_str()?)?)));
        let served: FxHashMap<_, usize> = served.collect();
        let settings = Setting::among(data, &["__metadata"]).collect();
        Graph::new(packages.collect(), settings).with_needs(|_, package| {
            let lists =
                ["dependencies", "optionalDependencies"].map(|it| package.entry.children_at(it));
            let needs = lists.into_iter().flatten().map(|entry| {
                let (name, range) = (unquoted(&entry.key), unquoted(entry.as_str().unwrap_or("")));
                let requirement = range.trim_prefix("npm:");
                let target = served.get(&(name, requirement)).copied();
                let requirement = if requirement.contains('@') { range } else { requirement };
                Need { requirement, ..Need::new(name, target) }
            });
            needs.collect()
        })
    }

    fn allows(&self, requirement: &str, version: &str) -> Option<bool> {
        requirements::node(requirement, version)
    }

    /// Yarn 1 lists no project, so the sides have these faults for its direct dependencies.
    fn faults(&self, data: &Node, graph: &Graph) -> Vec<String> {
        let needs: FxHashSet<_> = requests(graph).collect();
        let ids: FxHashSet<_> = graph.packages.iter().map(|package| &*package.id).collect();
        let (mut faults, mut seen) = (Vec::new(), FxHashSet::default());
        for descriptor in data.children_at("descriptors") {
            let fault = match &*descriptor.key {
                key if !seen.insert(key) => "would be locked twice",
                _ if !ids.contains(descriptor.as_str().unwrap_or("")) => "would lose its package",
                key if !needs.contains(&request(key)) => "would be locked, but nothing needs it",
                _ => continue,
            };
            faults.push(format!("{} {fault}", descriptor.key));
        }
        let served = data.children_at("descriptors").iter().filter_map(Node::as_str).collect();
        let spare = ids.difference(&served);
        faults.extend(spare.map(|id| format!("{id} would be locked, but nothing needs it")));
        faults
    }

    fn doubts(&self, one: &Changes, other: &Changes, proposal: &Proposal) -> Vec<String> {
        [hidden_overrides(self, one, other), hidden_resolutions(one, other, proposal)].concat()
    }
}

/// A resolution to the version that is locked already shows only as a new descriptor that no
/// package asks for.
fn hidden_resolutions(one: &Changes, other: &Changes, proposal: &Proposal) -> Vec<String> {
    let descriptors = |side: Side| {
        let all = proposal.versions[side].into_iter().flat_map(|it| it.children_at("descriptors"));
        all.map(|descriptor| request(&descriptor.key))
    };
    let known: FxHashSet<_> = descriptors(other.side).chain(requests(one.graph)).collect();
    let own = descriptors(one.side).filter(|request| !known.contains(request));
    let old: FxHashSet<_> = descriptors(Side::Base).collect();
    let names: FxHashSet<_> = own.filter(|it| !old.contains(it)).map(|(name, _)| name).collect();
    let escaping = other.added.iter().filter(|it| names.contains(&*it.name) && !one.graph.has(it));
    let (side, other) = (one.side, other.side);
    escaping.map(|it| format!("{side} may have a new resolution for the {it} of {other}")).collect()
}

/// What the packages ask for.
fn requests<'g>(graph: &'g Graph<'g>) -> impl Iterator<Item = (&'g str, &'g str)> {
    graph.needs().map(|(_, need)| (&*need.name, need.requirement.trim_prefix("npm:")))
}

/// A descriptor as a package's list of dependencies has it, whichever way the range is spelled.
fn request(descriptor: &str) -> (&str, &str) {
    let (name, range) = split_descriptor(descriptor);
    (name, range.split("::").next().unwrap_or(range).trim_prefix("npm:"))
}

fn field_order(one: &Node, another: &Node) -> Ordering {
    const FIRST: [&str; 10] = [
        "name",
        "version",
        "uid",
        "resolved",
        "integrity",
        "resolution",
        "dependencies",
        "peerDependencies",
        "dependenciesMeta",
        "peerDependenciesMeta",
    ];
    by_rank(&FIRST, one, another).then_with(|| one.key.cmp(&another.key))
}
