//! `composer.lock`. Its `content-hash` needs no rule: two new ones conflict.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::changes::Changes;
use super::check::{dropped_by_both, hidden_requirements};
use super::fields::by_name_and_version;
use super::graph::{Graph, Need, Package, Setting};
use super::lockfile::{Lockfile, Proposal};
use super::requirements;
use crate::merge::engine::{Node, Rule, Rules, Versions};

pub struct Composer;

impl Lockfile for Composer {
    fn rules(&self, _: Versions) -> Rules<'static> {
        ["/packages", "/packages-dev"].iter().fold(Rules::new(), |rules, list| {
            let rules = rules.at(list, Rule::key(&["name"]));
            // An entry is a copy of one release's metadata, so two of them do not mix.
            rules
                .at(list, Rule::SortedBy(by_name_and_version))
                .at(&format!("{list}/*"), Rule::Atomic)
        })
    }

    /// The packages of production come first.
    fn graph<'n>(&self, data: &'n Node<'n>) -> Graph<'n> {
        let entries = data.children_at("packages").iter().chain(data.children_at("packages-dev"));
        let packages = entries.clone().map(|entry| {
            let origin = entry.get("source").or(entry.get("dist"));
            let name = entry.text_at("name").to_lowercase();
            let source = origin.map_or("", |origin| origin.text_at("reference"));
            Package { source, ..Package::new(name, entry.text_at("version"), entry) }
        });
        let mut stand_ins = FxHashMap::default();
        for (index, entry) in entries.enumerate() {
            for name in ["replace", "provide"].iter().flat_map(|key| entry.children_at(key)) {
                stand_ins.entry(name.key.to_lowercase()).or_insert(index);
            }
        }
        let settings = Setting::among(data, &["minimum-stability", "platform-overrides"]);
        let mut graph =
            Graph::new(packages.collect(), settings.collect()).with_needs(|graph, it| {
                // A name with no vendor is the platform's, such as `php` or `ext-json`.
                let required =
                    it.entry.children_at("require").iter().filter(|it| it.key.contains('/'));
                let needs = required.map(|entry| {
                    let name = entry.key.to_lowercase();
                    let own = graph.indices(&name).first().copied();
                    let requirement = own.and(entry.as_str()).unwrap_or_default();
                    let target = own.or_else(|| stand_ins.get(&name).copied());
                    Need { requirement, ..Need::new(name, target) }
                });
                needs.collect()
            });
        graph.manifest_hash = data.text_at("content-hash");
        graph
    }

    fn allows(&self, requirement: &str, version: &str) -> Option<bool> {
        requirements::composer(requirement, version)
    }

    fn faults(&self, data: &Node, graph: &Graph) -> Vec<String> {
        let twice = graph.packages.iter().map(|package| &package.name).duplicates();
        let mut faults = twice.map(|name| format!("{name} would be locked twice")).collect_vec();
        let production = data.children_at("packages").len();
        for package in &graph.packages[..production] {
            for need in package.needs.iter().filter(|need| need.target >= Some(production)) {
                let name = &need.name;
                faults.push(format!("{package} needs {name}, which would be for development only"));
            }
        }
        for package in &graph.packages {
            let replaced = package.entry.children_at("replace").iter().map(|it| (it, None));
            let excluded = package.entry.children_at("conflict").iter().map(|it| (it, it.as_str()));
            for (entry, versions) in replaced.chain(excluded) {
                let is_meant = |it: &&Package| {
                    versions.is_none_or(|versions| self.allows(versions, it.version) != Some(false))
                };
                let rivals = graph.named(&entry.key).filter(is_meant);
                faults
                    .extend(rivals.map(|it| format!("{package} cannot be installed beside {it}")));
            }
        }
        faults
    }

    fn doubts(&self, one: &Changes, other: &Changes, proposal: &Proposal) -> Vec<String> {
        let mut doubts = dropped_by_both(one, other, proposal.graph);
        doubts.extend(hidden_requirements(proposal.fork.graphs.base, one, other));
        doubts
    }
}
