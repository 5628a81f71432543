//! The `merge` attribute: which driver each path has, and which it should have.

use anyhow::Result;
use bstr::{BStr, ByteSlice};
use itertools::Itertools;

use super::attributes_file::{Line, is_general, replacement_for};
use super::pattern;
use crate::derive::Project;
use crate::merge::{DRIVERS, Driver, Family};
use crate::repo::{Git, Repo};

/// The lines for derived files that no fitting driver serves yet.
pub fn lacking_for_derived_files(project: &Project) -> Result<Vec<Line>> {
    let mut lacking = Vec::new();
    let files = derived_files(project);
    let current =
        drivers_of(project.repo, files.iter().map(|(path, _)| path.as_bytes().as_bstr()))?;
    for ((_, line), current) in files.into_iter().zip(current) {
        if gives_way(current.as_deref(), &line.driver) {
            lacking.push(line);
        }
    }
    Ok(lacking)
}

/// The lines for record files and common formats that are tracked and not served yet. Later lines
/// win, so the narrower patterns come last.
pub fn lacking_for_other_files(project: &Project) -> Result<Vec<Line>> {
    let drivers = || DRIVERS.iter().filter(|driver| driver.family != Family::Derived);
    let files = project.snapshot.entries();
    let files = files.filter(|file| file.is_file() && !project.config.is_derived(file.path));
    let served = files.filter_map(|file| {
        drivers().find_map(|driver| Some((file.path, driver, driver.pattern_for(file.path)?)))
    });
    let served: Vec<_> = served.collect();
    let current = drivers_of(project.repo, served.iter().map(|(path, ..)| *path))?;
    let lacking = served
        .iter()
        .zip(current)
        .filter(|((_, driver, _), current)| gives_way(current.as_deref(), driver));
    let lacking: Vec<_> = lacking
        .map(|(&(_, driver, pattern), _)| (driver.family, pattern))
        .unique_by(|it| it.1)
        .collect();

    // A mission grows its other record files later, and they must not fall to `*.json`.
    let has_records = lacking.iter().any(|(family, _)| *family == Family::Record);
    let lines = drivers().rev().flat_map(|&driver| {
        driver.patterns.iter().map(move |&pattern| Line { pattern: pattern.into(), driver })
    });
    let is_wanted = |line: &Line| {
        (has_records && line.driver.family == Family::Record)
            || lacking.iter().any(|(_, pattern)| *pattern == line.pattern)
    };
    Ok(lines.filter(is_wanted).collect())
}

/// A path that stands for each kind of derived file, with the line that serves it.
fn derived_files(project: &Project) -> Vec<(String, Line)> {
    let config = &project.config;
    let line = |path: &str, wildcard: &str, driver| Line {
        pattern: pattern::for_attributes(path, wildcard),
        driver: Driver::named(driver).expect("the table has every derived driver"),
    };
    let inventory = config.inventory.iter().map(|it| (it.output.as_str(), "inventory"));
    let census = config.census.iter().flat_map(|it| &it.output).map(|it| (it.as_str(), "census"));
    let routed = config.census.iter().filter(|it| project.snapshot.get(&it.router).is_some());
    let baseline = routed.map(|it| (it.baseline.as_str(), "allowlist"));
    let generated =
        config.generators.iter().filter_map(|it| Some((it.single_output()?.as_str(), "generated")));
    let outputs = inventory.chain(census).chain(baseline).chain(generated);
    let mut files: Vec<_> =
        outputs.map(|(path, driver)| (path.into(), line(path, "", driver))).collect();
    let by_pattern = config.generators.iter().flat_map(|it| it.attribute_patterns());
    files.extend(by_pattern.map(|glob| {
        (
            pattern::example(&glob),
            Line { pattern: pattern::quoted(glob), ..line("", "", "generated") },
        )
    }));
    if let Some(isolation) = &config.isolation {
        let folder = format!("{}/", isolation.allowlist.as_str());
        let folder = folder.trim_start_matches('/');
        for (example, name) in [("S1.yaml", "*.yaml"), ("seal.json", "seal.json")] {
            files.push((format!("{folder}{example}"), line(folder, name, "allowlist")));
        }
    }
    files
}

/// Whether `wanted` needs a line. A general driver of ours yields to a more exact one, and a
/// replaced one will once it is taken over. Any other driver is the user's choice.
fn gives_way(current: Option<&str>, wanted: &Driver) -> bool {
    let yields = |name| is_general(name) || replacement_for(name).is_some();
    current.is_none_or(|name| wanted.family != Family::General && yields(name))
}

/// Personal attribute files do not count, since other clones lack them.
fn drivers_of<'p>(
    repo: &Repo,
    paths: impl Iterator<Item = &'p BStr>,
) -> Result<Vec<Option<String>>> {
    look_up(repo.git(["-c", "core.attributesFile=/dev/null"]).env("GIT_ATTR_NOSYSTEM", "1"), paths)
}

/// Each path's `merge` attribute, as this git sees it.
pub fn look_up<'p>(git: Git, paths: impl Iterator<Item = &'p BStr>) -> Result<Vec<Option<String>>> {
    let input: Vec<u8> = paths.flat_map(|path| path.bytes().chain([0])).collect();
    let answers = git.args(["check-attr", "-z", "--stdin", "merge"]).stdin(input).run()?;
    let values = answers.split_str("\0").tuples().map(|(_path, _attribute, value)| value);
    Ok(values.map(|value| (value != b"unspecified").then(|| value.to_str_lossy().into())).collect())
}
