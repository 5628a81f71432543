//! `package-lock.json` and `npm-shrinkwrap.json`: a picture of the `node_modules` folders.
//!
//! Format 1 nests its packages, formats 3 and 4 list them by folder, and format 2 does both.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::changes::Changes;
use super::check::hidden_overrides;
use super::fields::{by_rank, has_flag};
use super::graph::{Graph, Need, NeedKind, Origin, Package, Setting};
use super::lockfile::{Lockfile, Proposal};
use super::requirements;
use crate::merge::engine::{Node, Rule, Rules, Versions};

pub struct Npm;

const FLAGS: [&str; 4] = ["dev", "optional", "devOptional", "peer"];

impl Lockfile for Npm {
    fn rules(&self, _: Versions) -> Rules<'static> {
        Rules::new()
            .at("/**", Rule::SortedBy(npm_order))
            .at("/**", Rule::together(&["version", "resolved", "integrity"]))
            // A missing flag says as much as one that is there.
            .at("/**", Rule::together(&FLAGS))
    }

    fn graph<'n>(&self, data: &'n Node<'n>) -> Graph<'n> {
        let listed = data.children_at("packages").iter();
        let mut packages: Vec<_> = listed.map(|it| package(Cow::Borrowed(&it.key), it)).collect();
        if packages.is_empty() {
            collect_nested(data, "", &mut packages);
        }
        let mut settings: Vec<_> = Setting::among(data, &["lockfileVersion"]).collect();
        if let Some(root) = data.get("packages").and_then(|packages| packages.get("")) {
            settings.extend(Setting::among(root, &["packageExtensionsHash", "npmExtensionHash"]));
        }
        // A patch is for one version, and for every copy of it.
        settings.extend(data.children_at("packages").iter().filter_map(|entry| {
            let patch = Setting::general(entry.get("patched")?);
            Some(Setting { subject: Some(name_in(&entry.key)), ..patch })
        }));
        let mut graph = Graph::new(packages, settings).with_needs(needs);
        for index in 0..graph.packages.len() {
            if let [need] = &graph.packages[index].needs[..]
                && has_flag(graph.packages[index].entry, "link")
            {
                graph.packages[index].version = graph.target(need).map_or("", |it| it.version);
            }
        }
        graph
    }

    fn allows(&self, requirement: &str, version: &str) -> Option<bool> {
        requirements::node(requirement, version)
    }

    fn faults(&self, _: &Node, graph: &Graph) -> Vec<String> {
        let mut faults = if graph.lists_projects() { wrong_flags(graph) } else { wrong_dev(graph) };
        for package in &graph.packages {
            if let Some((owner, _)) = package.id.rsplit_once("/node_modules/")
                && !graph.named(name_in(owner)).any(|other| other.id == owner)
            {
                faults.push(format!("{package} would lie in {owner}, which would not be locked"));
            }
        }
        faults
    }

    fn doubts(&self, one: &Changes, other: &Changes, _: &Proposal) -> Vec<String> {
        hidden_overrides(self, one, other)
    }
}

/// The name of the package in a folder. Outside `node_modules`, the folder stands for it.
fn name_in(folder: &str) -> &str {
    const MODULES: &str = "node_modules/";
    folder.rsplit_once(MODULES).map_or(folder, |(_, name)| name)
}

fn package<'n>(folder: Cow<'n, str>, entry: &'n Node<'n>) -> Package<'n> {
    let name: Cow<str> = match &folder {
        Cow::Borrowed(folder) => name_in(folder).into(),
        Cow::Owned(_) => Cow::Borrowed(&entry.key),
    };
    let origin = match &*folder {
        "" => Origin::Project,
        folder if folder == name || has_flag(entry, "link") => Origin::Folder,
        _ => Origin::Download,
    };
    let source = Some(entry.text_at("resolved")).filter(|address| !address.starts_with("http"));
    let (version, source) = (entry.text_at("version"), source.unwrap_or_default());
    Package { id: folder, name, version, source, origin, needs: Vec::new(), entry }
}

fn collect_nested<'n>(parent: &'n Node<'n>, folder: &str, packages: &mut Vec<Package<'n>>) {
    for entry in parent.children_at("dependencies") {
        let below = format!("{folder}node_modules/{}", entry.key);
        collect_nested(entry, &format!("{below}/"), packages);
        packages.push(package(below.into(), entry));
    }
}

fn needs<'n>(graph: &Graph<'n>, package: &Package<'n>) -> Vec<Need<'n>> {
    let mut needs = Vec::new();
    for list in package.entry.children() {
        let kind = match &*list.key {
            "dependencies" | "requires" => NeedKind::Production,
            "devDependencies" => NeedKind::Development,
            "optionalDependencies" => NeedKind::Optional,
            "peerDependencies" => NeedKind::Peer,
            _ => continue,
        };
        for entry in list.children() {
            let Some(requirement) = entry.as_str() else { continue };
            let about_peer = || package.entry.get("peerDependenciesMeta")?.get(&entry.key);
            let is_optional =
                kind == NeedKind::Peer && about_peer().is_some_and(|it| has_flag(it, "optional"));
            let kind = if is_optional { NeedKind::OptionalPeer } else { kind };
            let target = find(graph, &package.id, &entry.key);
            needs.push(Need { kind, requirement, ..Need::new(&*entry.key, target) });
        }
    }
    if package.origin != Origin::Download {
        add_links(graph, package, &mut needs);
    }
    needs
}

/// A link needs the folder that it leads to, and the project needs the links to its workspaces.
fn add_links<'n>(graph: &Graph<'n>, package: &Package<'n>, needs: &mut Vec<Need<'n>>) {
    if has_flag(package.entry, "link") {
        let folder = package.entry.text_at("resolved");
        needs.push(Need::new(folder, graph.indices(folder).first().copied()));
    } else if package.origin == Origin::Project && package.entry.get("workspaces").is_some() {
        let links = graph.packages.iter().enumerate().filter(|(_, link)| {
            link.origin == Origin::Folder
                && link.id.strip_prefix("node_modules/") == Some(&link.name)
        });
        needs.extend(links.map(|(index, link)| Need::new(link.name.clone(), Some(index))));
    }
}

/// As Node does: in the nearest `node_modules` that has the name.
fn find(graph: &Graph, from: &str, name: &str) -> Option<usize> {
    let depth_if_visible = |&index: &usize| {
        let owner = graph.packages[index].id.strip_suffix(name)?.strip_suffix("node_modules/")?;
        let is_visible = from.starts_with(owner) || owner.strip_suffix('/') == Some(from);
        is_visible.then_some((owner.len(), index))
    };
    graph.indices(name).iter().filter_map(depth_if_visible).max().map(|(_, index)| index)
}

/// npm sets a flag if every way to a package leads through a need of that kind.
fn wrong_flags(graph: &Graph) -> Vec<String> {
    use NeedKind::{Development, Optional, OptionalPeer, Peer};
    let without = |kinds: &[NeedKind]| graph.needed_through(|need| !kinds.contains(&need.kind));
    let (not_dev, not_optional) = (without(&[Development]), without(&[Optional, OptionalPeer]));
    let not_either = without(&[Development, Optional, OptionalPeer]);
    let not_peer = without(&[Peer, OptionalPeer]);
    let mut faults = Vec::new();
    for (index, package) in graph.packages.iter().enumerate().filter(|(_, it)| it.is_download()) {
        let (dev, optional) = (!not_dev[index], !not_optional[index]);
        let due = [dev, optional, !not_either[index] && !dev && !optional, !not_peer[index]];
        for (flag, is_due) in FLAGS.into_iter().zip(due) {
            if has_flag(package.entry, flag) != is_due {
                let verb = if is_due { "lack" } else { "wrongly have" };
                faults.push(format!("{} would {verb} the flag `{flag}`", package.id));
            }
        }
    }
    faults
}

/// Format 1 does not list the project, so flags can only be compared with each other.
fn wrong_dev(graph: &Graph) -> Vec<String> {
    let is_dev = |package: &Package| has_flag(package.entry, "dev");
    let wrong = graph.needs().filter_map(|(package, need)| {
        graph.target(need).filter(|target| is_dev(target) && !is_dev(package))
    });
    wrong.map(|package| format!("{} would wrongly have the flag `dev`", package.id)).collect()
}

/// npm writes objects last, a few keys first, and the rest as `localeCompare(…, "en")` has them.
fn npm_order(one: &Node, another: &Node) -> Ordering {
    const FIRST: [&str; 8] = [
        "name",
        "version",
        "lockfileVersion",
        "resolved",
        "integrity",
        "requires",
        "packages",
        "dependencies",
    ];
    let by_kind = one.is_map().cmp(&another.is_map()).then_with(|| by_rank(&FIRST, one, another));
    by_kind.then_with(|| collate(&one.key, &another.key))
}

/// Unicode's collation, for ASCII: punctuation, digits, then letters with lower case first.
fn collate(one: &str, another: &str) -> Ordering {
    const PUNCTUATION: &[u8] = b" _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
    let weight = |byte: u8| match PUNCTUATION.iter().position(|&mark| mark == byte) {
        Some(place) => place,
        None => PUNCTUATION.len() + usize::from(byte.to_ascii_lowercase()),
    };
    let difference = one.bytes().zip(another.bytes()).find(|(a, b)| !a.eq_ignore_ascii_case(b));
    match difference {
        Some((a, b)) => weight(a).cmp(&weight(b)),
        None => one.len().cmp(&another.len()).then_with(|| another.cmp(one)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_in_the_order_that_node_gives() {
        let names = ["@a/b", "a", "A", "a_b", "a-b", "a.b", "a/node_modules/z", "a1", "ab", "B"];
        assert!(names.is_sorted_by(|a, b| collate(a, b).is_lt()));
    }
}
