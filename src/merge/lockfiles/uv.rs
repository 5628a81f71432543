//! `uv.lock`. It records the requirements of the repository's own packages, but of no others.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::changes::Changes;
use super::fields::{by_key, by_name_and_version, by_rank, package_identity, repeated_names};
use super::graph::{Graph, Need, Origin, Package, Setting};
use super::lockfile::{Lockfile, Proposal};
use super::requirements;
use crate::merge::engine::{Node, Rule, Rules, Versions};

pub struct Uv;

/// The kinds of source that are a folder of the repository.
pub const FOLDERS: [&str; 3] = ["editable", "virtual", "directory"];

impl Lockfile for Uv {
    fn rules(&self, data: Versions) -> Rules<'static> {
        const TABLES: [&str; 3] = ["optional-dependencies", "dev-dependencies", "metadata"];
        let mut rules = Rules::new()
            .at("/package", package_identity(repeated_names(data), |it| it.text_at("version")))
            .at("/package", Rule::SortedBy(by_name_and_version))
            .at("/package/*", Rule::together(&["version", "source", "sdist", "wheels"]))
            .at(
                "/package/*",
                Rule::SortedBy(|a, b| match a.is_map() && b.is_map() {
                    true if a.key != "source" && b.key != "source" => by_rank(&TABLES, a, b),
                    _ => Ordering::Equal,
                }),
            )
            .at("/manifest/members", Rule::SortedBy(|a, b| a.as_str().cmp(&b.as_str())));
        let tables = ["optional-dependencies", "dev-dependencies", "metadata/requires-dev"];
        let tables = tables.map(|table| format!("/package/*/{table}"));
        let lists = ["/package/*/dependencies", "/package/*/metadata/requires-dist"];
        let lists = lists.into_iter().chain(["/manifest/constraints", "/manifest/overrides"]);
        for list in lists.map(String::from).chain(tables.iter().map(|it| format!("{it}/*"))) {
            // One name may stand in a list once for each marker.
            let identity =
                |it: &Node| Some(["name", "marker"].map(|key| it.text_at(key)).join(" "));
            rules = rules.at(&list, Rule::identity(identity)).at(&list, Rule::SortedBy(list_order));
        }
        tables.iter().fold(rules, |rules, table| rules.at(table, Rule::SortedBy(by_key)))
    }

    fn graph<'n>(&self, data: &'n Node<'n>) -> Graph<'n> {
        let manifest = data.get("manifest");
        let workspace = manifest.map_or(&[][..], |manifest| manifest.children_at("members"));
        let workspace: FxHashSet<_> = workspace.iter().filter_map(Node::as_str).collect();
        let packages = data.children_at("package").iter().map(|entry| {
            let package = Package::new(entry.text_at("name"), entry.text_at("version"), entry);
            let (kind, source) = source(entry);
            let origin = match FOLDERS.contains(&kind) {
                true if source == "." || workspace.contains(&*package.name) => Origin::Project,
                true => Origin::Folder,
                false => Origin::Download,
            };
            Package { source, origin, ..package }
        });
        let root =
            manifest.map(|it| Package { origin: Origin::Project, ..Package::new("", "", it) });
        Graph::new(packages.chain(root).collect(), settings(data)).with_needs(needs)
    }

    fn allows(&self, requirement: &str, version: &str) -> Option<bool> {
        requirements::python(requirement, version)
    }

    fn faults(&self, _: &Node, graph: &Graph) -> Vec<String> {
        let mut faults = Vec::new();
        for (package, need) in graph.needs() {
            let (Some(entry), Some(target)) = (need.entry, graph.target(need)) else { continue };
            // Only the extras that something asks for are locked.
            let locked = target.entry.children_at("optional-dependencies");
            let extras = entry.children_at("extra").iter().filter_map(Node::as_str);
            for extra in extras.filter(|&extra| locked.iter().all(|list| list.key != extra)) {
                let name = &need.name;
                faults.push(format!("{package} needs {name}[{extra}], which would not be locked"));
            }
            if entry.get("version").is_some() && graph.indices(&need.name).len() == 1 {
                faults.push(format!("{package} refers to {target}, but its versions would change"));
            }
        }
        for package in graph.packages.iter().filter(|package| !package.is_download()) {
            for entry in requirements_of(package.entry) {
                let (name, specifier) = (entry.text_at("name"), entry.text_at("specifier"));
                let refuses = |it: &Package| self.allows(specifier, it.version) == Some(false);
                if graph.named(name).all(refuses)
                    && let Some(found) = graph.named(name).next()
                {
                    let found = found.version;
                    faults
                        .push(format!("{package} needs {name} {specifier}, but would get {found}"));
                }
            }
        }
        faults
    }

    fn doubts(&self, one: &Changes, other: &Changes, proposal: &Proposal) -> Vec<String> {
        let replaced: FxHashSet<_> = one.replaced().map(|old| &*old.name).collect();
        let unbounded = other.new_needs.iter().filter(|(package, need)| {
            let is_agreed = || other.graph.target(need).is_some_and(|it| proposal.graph.has(it));
            package.is_download() && replaced.contains(&*need.name) && !is_agreed()
        });
        let describe = |(package, need): &(&Package, &Need)| {
            let (side, name, other) = (one.side, &need.name, other.side);
            format!(
                "{side} changed the version of {name}, which the {package} of {other} may forbid"
            )
        };
        unbounded.map(describe).chain(wrongly_pruned(one, other, proposal.graph)).collect()
    }
}

/// The kind of a package's source, and its address or path.
fn source<'n>(package: &'n Node<'n>) -> (&'n str, &'n str) {
    let first = package.children_at("source").first();
    first.map_or(("", ""), |it| (&it.key, it.as_str().unwrap_or_default()))
}

fn list_order(one: &Node, another: &Node) -> Ordering {
    let [one, another] = [one, another].map(|it| (it.text_at("name"), it.get("marker").is_some()));
    one.cmp(&another)
}

fn settings<'n>(data: &'n Node<'n>) -> Vec<Setting<'n>> {
    let is_setting = |it: &&Node| !["package", "manifest", "revision"].contains(&&*it.key);
    let mut settings: Vec<_> =
        data.children().iter().filter(is_setting).map(Setting::general).collect();
    for list in data.children_at("manifest") {
        match &*list.key {
            "members" | "requirements" | "dependency-groups" => {}
            name @ ("constraints" | "overrides") => {
                let about =
                    |value: &'n Node| Setting { name, subject: Some(value.text_at("name")), value };
                settings.extend(list.children().iter().map(about));
            }
            _ => settings.push(Setting::general(list)),
        }
    }
    settings
}

/// The items of some lists, and of every list in some tables.
fn items<'n>(
    node: &'n Node<'n>,
    lists: &[&str],
    tables: &[&str],
) -> impl Iterator<Item = &'n Node<'n>> {
    let grouped = tables.iter().flat_map(|table| node.children_at(table)).flat_map(Node::children);
    lists.iter().flat_map(|list| node.children_at(list)).chain(grouped)
}

/// What a package of the repository requires, or the workspace as a whole.
fn requirements_of<'n>(entry: &'n Node<'n>) -> impl Iterator<Item = &'n Node<'n>> {
    let lists = &["requires-dist", "requirements", "constraints", "overrides"];
    items(entry.get("metadata").unwrap_or(entry), lists, &["requires-dev", "dependency-groups"])
}

fn needs<'n>(graph: &Graph<'n>, package: &Package<'n>) -> Vec<Need<'n>> {
    let tables = &["optional-dependencies", "dev-dependencies", "dependency-groups"];
    let needs = items(package.entry, &["dependencies", "requirements"], tables).map(|entry| {
        // uv gives a version and a source only where the name is not enough.
        let fits = |index: &usize| {
            let found = graph.packages[*index].entry;
            let agrees = |key| entry.get(key).is_none_or(|value| found.get(key) == Some(value));
            agrees("version") && agrees("source")
        };
        let name = entry.text_at("name");
        let target = graph.indices(name).iter().copied().filter(fits).exactly_one().ok();
        Need { entry: Some(entry), ..Need::new(name, target) }
    });
    needs.collect()
}

/// uv leaves out the wheels and dependencies of platforms on which a package is never installed.
/// So an entry is right only if a side wrote it for the same platforms, or for all.
fn wrongly_pruned(one: &Changes, other: &Changes, merged: &Graph) -> Vec<String> {
    let sides = [one.graph, other.graph].map(|graph| (graph, markers(graph)));
    let is_vouched = |package: &Package, markers: &Markers| {
        sides.iter().any(|(side, all)| {
            side.indices(&package.name).iter().any(|&index| {
                (all[index].is_none() || all[index] == *markers)
                    && side.packages[index].entry == package.entry
            })
        })
    };
    let is_portable = |package: &Package| {
        let is_pure = |wheel: &Node| {
            ["url", "path"].iter().any(|key| wheel.text_at(key).ends_with("-none-any.whl"))
        };
        package.needs.is_empty() && package.entry.children_at("wheels").iter().any(is_pure)
    };
    let doubtful = merged.packages.iter().zip(markers(merged)).filter(|(package, markers)| {
        let is_suspect = || {
            markers.is_some() || one.names.contains(&*package.name) || {
                sides.iter().any(|(side, all)| {
                    side.indices(&package.name).iter().any(|&it| all[it].is_some())
                })
            }
        };
        package.is_download()
            && is_suspect()
            && !is_portable(package)
            && !is_vouched(package, markers)
    });
    doubtful
        .map(|(it, _)| {
            format!("neither side locked {it} for the platforms and extras that would need it")
        })
        .collect()
}

/// The markers on the ways to a package. `None` if there is a way without any.
type Markers<'n> = Option<BTreeSet<&'n str>>;

fn markers<'n>(graph: &Graph<'n>) -> Vec<Markers<'n>> {
    let marker = |need: &Need<'n>| need.entry?.get("marker")?.as_str();
    let always =
        graph.needed_through(|need| need.entry.is_none_or(|it| it.get("marker").is_none()));
    let mut all: Vec<Markers> = always.iter().map(|always| (!always).then(BTreeSet::new)).collect();
    let mut pending: Vec<usize> = (0..all.len()).collect();
    while let Some(index) = pending.pop() {
        for need in &graph.packages[index].needs {
            let Some(target) = need.target.filter(|&target| !always[target]) else { continue };
            let inherited = all[index].iter().flatten().copied().chain(marker(need)).collect_vec();
            let own = all[target].get_or_insert_default();
            let before = own.len();
            own.extend(inherited);
            pending.extend((own.len() > before).then_some(target));
        }
    }
    all
}
