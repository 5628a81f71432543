//! Lock files, against a model of Cargo's own writer. Each kind's cases are in `goldens/*/lock-*`.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use trueup::merge::{Context, Driver};

/// A package's name and major version.
type Series = (char, u8);

#[derive(Clone, Debug, Default, PartialEq)]
struct Lock {
    minor_versions: BTreeMap<Series, u8>,
    /// What each member of the workspace depends on.
    members: BTreeMap<String, BTreeSet<Series>>,
}

impl Lock {
    /// As Cargo writes it: sorted, and with a version only where a name is not enough.
    fn write(&self) -> String {
        let version = |series: &Series| format!("{}.{}.0", series.1, self.minor_versions[series]);
        let reference = |series: &Series| match self
            .minor_versions
            .keys()
            .filter(|other| other.0 == series.0)
            .count()
        {
            1 => format!(" \"{}\",\n", series.0),
            _ => format!(" \"{} {}\",\n", series.0, version(series)),
        };
        let mut text = String::from("# This file is generated.\nversion = 4\n");
        for series in self.minor_versions.keys() {
            let (name, version) = (series.0, version(series));
            text += &format!("\n[[package]]\nname = \"{name}\"\nversion = \"{version}\"\n");
            text += &format!(
                "source = \"registry+https://example.com\"\nchecksum = \"{name}{version}\"\n"
            );
        }
        for (name, dependencies) in &self.members {
            let dependencies: String = dependencies.iter().map(reference).collect();
            text += &format!("\n[[package]]\nname = \"{name}\"\nversion = \"0.1.0\"\n");
            text += &format!("dependencies = [\n{dependencies}]\n");
        }
        text
    }

    /// Makes a member depend on a package, unless it has one of that name already.
    fn depend(&mut self, member: &str, series: Series) {
        let dependencies = self.members.entry(member.into()).or_default();
        if dependencies.iter().all(|other| other.0 != series.0) {
            dependencies.insert(series);
            self.minor_versions.entry(series).or_insert(0);
        }
    }
}

/// In any order: where git's line merge is clean and sound, its order stands.
fn packages(lock: &str) -> Vec<&str> {
    let mut packages: Vec<&str> = lock.trim_end().split("\n\n").collect();
    packages.sort();
    packages
}

#[test]
fn independent_changes_give_the_packages_that_cargo_would_write() {
    let driver = Driver::named("toml").unwrap();
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let mut base = Lock::default();
        for name in 'a'..='d' {
            base.depend(rng.choice(["zbase", "zcore"]).unwrap(), (name, 9));
        }
        let mut expected = base.clone();
        // Each side has a new member, and upgrades packages of its own.
        let [ours, theirs] =
            [("zours", ['a', 'b']), ("ztheirs", ['c', 'd'])].map(|(member, upgradable)| {
                let mut side = base.clone();
                for _ in 0..3 {
                    let series = (rng.char('a'..='f'), rng.u8(8..=10));
                    [&mut side, &mut expected]
                        .into_iter()
                        .for_each(|lock| lock.depend(member, series));
                }
                for name in upgradable.into_iter().filter(|_| rng.bool()) {
                    [&mut side, &mut expected]
                        .into_iter()
                        .for_each(|lock| _ = lock.minor_versions.insert((name, 9), 1));
                }
                side
            });
        let adds_rival_series = ['e', 'f'].into_iter().any(|name| {
            let [ours, theirs] = [&ours, &theirs].map(|side| {
                Vec::from_iter(side.minor_versions.keys().filter(|series| series.0 == name))
            });
            ours.len() == 1 && theirs.len() == 1 && ours != theirs
        });
        let [base, ours, theirs] = [base, ours, theirs].map(|lock| lock.write());
        let context = Context::new("Cargo.lock");
        match driver.merge(base.as_bytes(), ours.as_bytes(), theirs.as_bytes(), &context) {
            Ok(outcome) => {
                let merged = String::from_utf8(outcome.merged).unwrap();
                assert_eq!(packages(&merged), packages(&expected.write()), "seed {seed}");
            }
            Err(error) => {
                assert!(adds_rival_series, "seed {seed}: {error}\n{base}\n{ours}\n{theirs}");
                assert!(error.reason.contains("`trueup solve`"));
            }
        }
    }
}
