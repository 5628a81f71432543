//! What each manager leaves unrecorded, and how a lock file can go against it.
//!
//! A fault that a side had already does not count, so these rules need not know every exception.

use itertools::Itertools;
use serde_json::Value;

use crate::locks::managers::{Manager, Program};
use crate::locks::manifests::{mentions, requirements};
use crate::merge::engine::Node;
use crate::merge::lockfiles::check::is_unmet;
use crate::merge::lockfiles::graph::{Graph, Package};
use crate::merge::lockfiles::pnpm::project_document;

const OVERRIDES: &str = "/overrides";
const RESOLUTIONS: &str = "/resolutions";
/// The resolutions, and then the direct dependencies.
const YARN: [&str; 4] = [RESOLUTIONS, "/dependencies", "/devDependencies", "/optionalDependencies"];

/// Where a manifest holds requirements that the lock file need not record.
pub fn sections(program: Program) -> &'static [&'static str] {
    match program {
        Program::Npm => &[OVERRIDES],
        Program::Yarn => &YARN,
        Program::Pnpm => &["/catalog", "/catalogs"],
        Program::Uv => &["/tool/uv/constraint-dependencies", "/tool/uv/override-dependencies"],
        Program::Cargo => &[
            "/dependencies",
            "/dev-dependencies",
            "/build-dependencies",
            "/target",
            "/workspace/dependencies",
        ],
        Program::Poetry | Program::Composer | Program::Go => &[],
    }
}

pub struct Locked<'l> {
    pub manager: &'static Manager,
    pub data: &'l Node<'l>,
    pub graph: &'l Graph<'l>,
}

impl Locked<'_> {
    /// `asked` maps each of a manifest's [`sections`] to what it holds. Each fault continues a
    /// sentence that starts with the manifest's path.
    pub fn faults(&self, asked: &Value) -> Vec<String> {
        match self.manager.program {
            Program::Npm => self.overrides(&asked[OVERRIDES]),
            Program::Yarn => {
                [self.overrides(&asked[RESOLUTIONS]), self.descriptors(asked)].concat()
            }
            Program::Pnpm => self.catalogs(asked),
            Program::Uv => self.constraints(asked),
            Program::Cargo => self.ruled_out(asked, Copies::One),
            Program::Poetry | Program::Composer | Program::Go => Vec::new(),
        }
    }

    fn downloads(&self) -> impl Iterator<Item = &Package<'_>> {
        self.graph.packages.iter().filter(|package| package.is_download())
    }

    fn ruled_out(&self, asked: &Value, copies: Copies) -> Vec<String> {
        let mut faults = Vec::new();
        for package in self.downloads() {
            let name = &*package.name;
            for range in requirements(asked, name) {
                let fails =
                    |it: &Package| self.manager.lockfile.allows(range, it.version) == Some(false);
                if fails(package) && (copies == Copies::All || self.graph.named(name).all(fails)) {
                    faults.push(format!("asks for {name} {range}, but {package} is locked"));
                }
            }
        }
        faults
    }

    /// A package that escapes an override, or that rests on one that is gone.
    fn overrides(&self, overrides: &Value) -> Vec<String> {
        let resting = self.graph.needs().filter(|(_, need)| {
            is_unmet(self.manager.lockfile, self.graph, need)
                && mentions(overrides, &need.name) == 0
        });
        let resting = resting.map(|(user, need)| {
            format!("overrides no {}, but {user} does not get its {}", need.name, need.requirement)
        });
        self.ruled_out(overrides, Copies::All).into_iter().chain(resting).collect()
    }

    /// In Yarn 1, a direct dependency shares its entry with any package that asks for the same.
    fn descriptors(&self, asked: &Value) -> Vec<String> {
        let direct = YARN[1..].iter().filter_map(|&list| asked[list].as_object()).flatten();
        let direct = direct.filter_map(|(name, range)| Some(format!("{name}@{}", range.as_str()?)));
        let missing = direct
            .filter(|it| self.data.get("descriptors").is_some_and(|all| all.get(it).is_none()));
        missing.map(|descriptor| format!("asks for {descriptor}, which is not locked")).collect()
    }

    /// pnpm records an entry of a catalog only while it is in use.
    fn catalogs(&self, asked: &Value) -> Vec<String> {
        let mut faults = Vec::new();
        for catalog in project_document(self.data).children_at("catalogs") {
            let default = asked.get("/catalog").filter(|_| catalog.key == "default");
            let entries = default.unwrap_or(&asked["/catalogs"][&*catalog.key]);
            for entry in catalog.children() {
                let (name, locked) = (&*entry.key, entry.text_at("specifier"));
                if entries[name] != locked {
                    faults.push(format!("no longer has {name} {locked} in its catalog"));
                }
            }
        }
        faults
    }

    /// uv records the constraints on a package only while it is locked, and then even if they are met.
    fn constraints(&self, asked: &Value) -> Vec<String> {
        let differs = |name: &&str| {
            let recorded = self.graph.settings.iter().filter(|it| it.subject == Some(*name));
            terms(requirements(asked, name))
                != terms(recorded.map(|it| it.value.text_at("specifier")))
        };
        let names = self.downloads().map(|package| &*package.name).filter(differs);
        names
            .map(|name| format!("has other constraints on {name} than it was locked under"))
            .collect()
    }
}

/// How many of a package's locked versions must meet a requirement.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Copies {
    One,
    All,
}

/// `>= 1, <2` and `*` give `<2` and `>=1`.
fn terms<'t>(specifiers: impl IntoIterator<Item = &'t str>) -> Vec<String> {
    let terms = specifiers.into_iter().flat_map(|it| it.split(',')).map(|it| it.replace(' ', ""));
    terms.filter(|term| !["", "*"].contains(&term.as_str())).sorted().dedup().collect()
}
