//! `Cargo.lock`.
//!
//! It records no requirements, only what each dependency resolved to. Cargo's default is that any
//! later version of the same series will do as well.

pub mod references;

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use self::references::{Reference, abbreviates, address, series, spelling};
use super::changes::Changes;
use super::fields::{by_name_and_version, package_identity, repeated_names};
use super::graph::{Graph, Need, Origin, Package, Setting};
use super::lockfile::{Lockfile, Proposal};
use super::requirements;
use crate::merge::engine::{Contest, Node, Rule, Rules, Side, Sides, Versions};
use crate::merge::policy::MergedBy;

pub struct Cargo;

/// The fields that name one download.
const RELEASE: [&str; 3] = ["version", "source", "checksum"];

impl Lockfile for Cargo {
    fn rules(&self, data: Versions) -> Rules<'static> {
        let repeated = repeated_names(data);
        let bare = Arc::new(data.map(|lock| {
            let packages = lock.map_or(&[][..], |lock| lock.children_at("package")).iter();
            let fields = packages.map(|it| (it.text_at("name"), it.text_at("version")));
            let fields = fields.filter(|(name, _)| repeated.contains(*name));
            BareNames(fields.map(|(name, version)| (name.into(), series(version).into())).collect())
        }));
        let by_meaning = |meaning: fn(&BareNames, &Node) -> Vec<String>| {
            let bare = Arc::clone(&bare);
            Rule::decide(move |contest| unless_respelled(contest, &bare, meaning))
        };
        let own_series: for<'n> fn(&'n Node<'n>) -> &'n str =
            |it| if it.get("source").is_some() { series(it.text_at("version")) } else { "" };
        Rules::new()
            .at("/package", package_identity(repeated, own_series))
            .at("/package", Rule::SortedBy(by_name_and_version))
            .at("/package/*", Rule::together(&RELEASE))
            .at("/package/*", by_meaning(BareNames::package))
            .at(
                "/package/*/dependencies",
                Rule::identity(|it| Some(Reference::parse(it).name.into())),
            )
            .at("/package/*/dependencies", Rule::SortedBy(|a, b| a.as_str().cmp(&b.as_str())))
            .at("/package/*/dependencies/*", by_meaning(BareNames::reference))
            .at("/metadata", Rule::SortedBy(super::fields::by_key))
    }

    fn graph<'n>(&self, data: &'n Node<'n>) -> Graph<'n> {
        let packages = data.children_at("package").iter().chain(data.get("root")).map(|entry| {
            let source = entry.text_at("source");
            let origin = if source.is_empty() { Origin::Project } else { Origin::Download };
            let package = Package::new(entry.text_at("name"), entry.text_at("version"), entry);
            Package { source, origin, ..package }
        });
        let unused = data.get("patch").map_or(&[][..], |patch| patch.children_at("unused")).iter();
        let settings = unused.map(|value| Setting {
            name: "patch",
            subject: Some(value.text_at("name")),
            value,
        });
        Graph::new(packages.collect(), settings.collect()).with_needs(|graph, package| {
            let references = package.entry.children_at("dependencies").iter().map(Reference::parse);
            references.map(|reference| Need::new(reference.name, reference.find(graph))).collect()
        })
    }

    fn allows(&self, requirement: &str, version: &str) -> Option<bool> {
        requirements::cargo(requirement, version)
    }

    fn faults(&self, data: &Node, graph: &Graph) -> Vec<String> {
        let mut faults = Vec::new();
        for package in &graph.packages {
            let written = package.entry.children_at("dependencies").iter().filter_map(Node::as_str);
            let repeats = written.clone().duplicates_with_hasher(FxBuildHasher);
            faults.extend(repeats.map(|text| format!("{package} would need {text} twice")));
            for (text, need) in written.zip(&package.needs) {
                if let Some(target) = graph.target(need)
                    && (text != need.name || graph.indices(text).len() > 1)
                    && text != spelling(graph, target, abbreviates(data))
                {
                    faults
                        .push(format!("{package} refers to {text}, but its versions would change"));
                }
            }
        }
        let downloads = || graph.packages.iter().filter(|package| package.is_download());
        let slots = downloads().map(|it| (&*it.name, series(it.version), address(it.source)));
        let rivals = slots.duplicates_with_hasher(FxBuildHasher);
        faults.extend(
            rivals.map(|(name, series, _)| format!("{name} {series} would be locked twice")),
        );
        let commits = downloads().map(|it| it.source).filter(|it| it.starts_with("git+")).unique();
        let split = commits.map(address).duplicates();
        faults.extend(split.map(|address| format!("{address} would be locked at two commits")));
        faults
    }

    fn doubts(&self, one: &Changes, other: &Changes, proposal: &Proposal) -> Vec<String> {
        let Proposal { graph, fork, merged_by, .. } = proposal;
        let is_suspect = |(package, need): &(&Package, &Need)| {
            one.names.contains(&*package.name)
                && (other.names.contains(&*need.name) || other.names.contains(&*package.name))
        };
        let doubtful = graph.needs().filter(is_suspect).filter_map(|(package, need)| {
            let target = graph.target(need)?;
            let sides = [fork.graphs.ours, fork.graphs.theirs];
            (!sides.iter().any(|side| vouches(side, package, target, *merged_by)))
                .then(|| format!("{package} would get {target}, which neither side locked it with"))
        });
        doubtful.collect()
    }

    /// Spells each reference as Cargo would among the merged packages.
    fn repair(&self, data: Versions, text: &str, merged: &Node) -> Option<String> {
        let (graph, sides) =
            (self.graph(merged), [self.graph(data.ours?), self.graph(data.theirs?)]);
        let (mut mended, mut copied) = (String::with_capacity(text.len()), 0);
        for package in &graph.packages {
            for (node, need) in package.entry.children_at("dependencies").iter().zip(&package.needs)
            {
                let fits = |target: &&Package| match Reference::parse(node).version {
                    Some(version) => series(version) == series(target.version),
                    None => {
                        sides.iter().any(|it| vouches(it, package, target, MergedBy::Structure))
                    }
                };
                let meant = || graph.named(&need.name).filter(fits).exactly_one().ok();
                let Some(target) = graph.target(need).or_else(meant) else { continue };
                let place = text.substr_range(node.as_str()?)?;
                mended += text.get(copied..place.start)?;
                mended += &spelling(&graph, target, abbreviates(merged));
                copied = place.end;
            }
        }
        Some(mended + &text[copied..])
    }
}

/// Whether a side locked `package` with `target`, or with an earlier version that it can replace.
fn vouches(side: &Graph, package: &Package, target: &Package, merged_by: MergedBy) -> bool {
    // One side turns a feature on and the other upgrades. That is nearly always right, so it is no
    // reason to stop a merge that git would let pass.
    let is_upgraded = |old: &Package| merged_by == MergedBy::Line && is_compatible(old, package);
    let mut dependents =
        side.named(&package.name).filter(|old| old.is_release_of(package) || is_upgraded(old));
    dependents.any(|dependent| {
        let needs = dependent.needs.iter().filter(|need| need.name == target.name);
        needs.filter_map(|need| side.target(need)).any(|old| {
            let stays_in_step = package.version == target.version;
            is_compatible(old, target) && (stays_in_step || !are_in_step(dependent, old))
        })
    })
}

fn is_compatible(old: &Package, new: &Package) -> bool {
    old.version == new.version
        || !new.is_download()
        || requirements::cargo(old.version, new.version) == Some(true)
}

/// Crates such as `serde` and `serde_derive` are released together, and pin each other.
fn are_in_step(one: &Package, another: &Package) -> bool {
    let family = |package: &Package| package.name.split(['-', '_']).next().map(String::from);
    one.is_download() && one.version == another.version && family(one) == family(another)
}

/// A side that only respelled references has changed nothing, and gives way.
fn unless_respelled(
    contest: &Contest,
    bare: &Sides<BareNames>,
    meaning: fn(&BareNames, &Node) -> Vec<String>,
) -> Option<Side> {
    contest.values.zip(bare.as_ref()).map(|(value, bare)| Some(meaning(bare, value?))).choose()
}

/// The series that a name alone stands for in one version of the file, if another has several.
struct BareNames(FxHashMap<String, String>);

impl BareNames {
    fn reference(&self, node: &Node) -> Vec<String> {
        let Reference { name, version, .. } = Reference::parse(node);
        let series = version.map(series).or(self.0.get(name).map(String::as_str));
        vec![name.into(), series.unwrap_or_default().into()]
    }

    fn package(&self, node: &Node) -> Vec<String> {
        let references = node.children_at("dependencies").iter().flat_map(|it| self.reference(it));
        RELEASE.iter().map(|key| node.text_at(key).into()).chain(references).collect()
    }
}
