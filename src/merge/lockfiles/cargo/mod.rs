//! `Cargo.lock`.
//!
//! It records no requirements, only what each dependency resolved to; Cargo's default is that any
//! later compatible version will do as well. A reference names a version only if the file has
//! several, so a change to one package respells the references in others.

mod lock;

use std::borrow::Cow;
use std::sync::OnceLock;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use semver::{Version, VersionReq};

use self::lock::{Lock, Reference, is_local, label, series};
use super::packages::{self, field};
use crate::merge::engine::{Contest, Node, Rule, Rules, Side, Sides, Source, Value, Versions};
use crate::merge::policy::Policy;

/// The fields that name one download.
const RELEASE: [&str; 3] = ["version", "source", "checksum"];

#[derive(Default)]
pub struct Cargo {
    /// Noted when the rules are made.
    sides: OnceLock<Sides<Resolved>>,
}

impl Policy for Cargo {
    fn rules(&self, data: Versions) -> Rules<'_> {
        let sides =
            self.sides.get_or_init(|| data.map(|lock| lock.map(Resolved::new).unwrap_or_default()));
        let identity = packages::identity(data, |package| {
            if is_local(package) { "" } else { series(field(package, "version")) }
        });
        Rules::new()
            .at("/package", identity)
            .at("/package/*", Rule::together(&RELEASE))
            .at("/package/*", Rule::decide(|contest| by_meaning(contest, sides, Resolved::package)))
            .at(
                "/package/*/dependencies",
                Rule::identity(|item| Some(Reference::parse(item).name.into())),
            )
            .at(
                "/package/*/dependencies/*",
                Rule::decide(|contest| by_meaning(contest, sides, Resolved::reference)),
            )
    }

    fn faults(&self, data: &Node) -> Vec<String> {
        let lock = Lock::new(data);
        // Cargo's `--locked` refuses a file with a package to spare.
        let spare = lock.unneeded().map(|package| field(package, "name"));
        let mut faults =
            spare.map(|name| format!("{name} would be locked, but nothing needs it")).collect_vec();
        for package in lock.packages {
            let dependent = field(package, "name");
            let references = Reference::all_in(package).collect_vec();
            let texts = references.iter().map(|reference| reference.text);
            let repeats = texts.duplicates_with_hasher(FxBuildHasher);
            let label_of_package = label(package);
            faults.extend(repeats.map(|text| format!("{dependent} would need {text} twice")));
            faults.extend(references.iter().filter_map(|reference| {
                match lock.find(reference)[..] {
                    [] => Some(packages::missing(dependent, reference.text)),
                    [target] if !self.would_do(&label_of_package, target) => Some(format!(
                        "{dependent} would get {}, which neither side locked it with",
                        label(target)
                    )),
                    [target] => (lock.spelling(reference, target) != reference.text)
                        .then(|| format!("{dependent} refers to {}, but the versions of it that are locked would change", reference.text)),
                    _ => Some(packages::ambiguous(dependent, reference.text)),
                }
            }));
        }
        faults
    }

    /// Spells each reference as Cargo would among the merged packages.
    fn repair(&self, merged: &str, data: &Node) -> Option<String> {
        let lock = Lock::new(data);
        let (mut mended, mut copied) = (String::with_capacity(merged.len()), 0);
        for package in lock.packages {
            for reference in Reference::all_in(package) {
                let Value::String(Cow::Borrowed(text)) = reference.node.value else { continue };
                let Some(target) = self.meant(&lock, package, &reference) else { continue };
                let place = Source::range_in(merged, text);
                mended += merged.get(copied..place.start)?;
                mended += &lock.spelling(&reference, target);
                copied = place.end;
            }
        }
        Some(mended + &merged[copied..])
    }
}

impl Cargo {
    fn meant<'n>(
        &self,
        lock: &Lock<'n>,
        package: &Node,
        reference: &Reference,
    ) -> Option<&'n Node<'n>> {
        if let [target] = lock.find(reference)[..] {
            return Some(target);
        }
        let fits = |target: &&Node| match reference.version {
            Some(version) => series(version) == series(field(target, "version")),
            None => self.would_do(&label(package), target),
        };
        lock.named(reference.name).iter().copied().filter(fits).exactly_one().ok()
    }

    /// Whether a side locked the package of this [`label`] with `target`, or with an earlier
    /// compatible version.
    fn would_do(&self, dependent: &str, target: &Node) -> bool {
        let Some(sides) = self.sides.get() else { return true };
        let (name, version) = (field(target, "name"), field(target, "version"));
        let locked = [&sides.ours, &sides.theirs].map(|side| side.dependencies.get(dependent));
        locked.into_iter().flatten().flatten().filter(|(locked, _)| locked == name).any(
            |(_, locked)| {
                locked == version || is_local(target) || is_compatible_upgrade(locked, version)
            },
        )
    }
}

fn is_compatible_upgrade(from: &str, to: &str) -> bool {
    VersionReq::parse(from).is_ok_and(|caret| Version::parse(to).is_ok_and(|to| caret.matches(&to)))
}

/// A side that only respelled references has changed nothing, and gives way.
fn by_meaning(
    contest: &Contest,
    sides: &Sides<Resolved>,
    meaning: fn(&Resolved, &Node) -> Vec<String>,
) -> Option<Side> {
    contest.values.zip(sides.as_ref()).map(|(value, side)| Some(meaning(side, value?))).choose()
}

/// What the references of one version of the file resolve to.
#[derive(Default)]
struct Resolved {
    /// For each package's [`label`], the name and version of each dependency.
    dependencies: FxHashMap<String, Vec<(String, String)>>,
    /// The version that a bare name stands for.
    versions: FxHashMap<String, String>,
}

impl Resolved {
    fn new(data: &Node) -> Self {
        let lock = Lock::new(data);
        let name_and_version =
            |package: &Node| (field(package, "name").into(), field(package, "version").into());
        let mut dependencies: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for package in lock.packages {
            let targets = Reference::all_in(package).flat_map(|reference| lock.find(&reference));
            dependencies.entry(label(package)).or_default().extend(targets.map(name_and_version));
        }
        Self { dependencies, versions: lock.packages.iter().map(name_and_version).collect() }
    }

    fn reference(&self, node: &Node) -> Vec<String> {
        let Reference { name, version, .. } = Reference::parse(node);
        let version = version.or(self.versions.get(name).map(String::as_str));
        vec![name.into(), series(version.unwrap_or_default()).into()]
    }

    fn package(&self, node: &Node) -> Vec<String> {
        let references =
            Reference::all_in(node).flat_map(|reference| self.reference(reference.node));
        RELEASE.iter().map(|key| field(node, key).into()).chain(references).collect()
    }
}
