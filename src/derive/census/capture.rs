//! Runtime capture: what the tests are seen to open goes into the runtime file.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};

use super::python::{self, audit};
use super::suite::Suite;
use crate::config::FILE;
use crate::config::census::Census;
use crate::derive::Project;
use crate::derive::python::Cache;
use crate::text::printable;

pub struct Captured {
    /// The new contents of the runtime file.
    pub contents: Vec<u8>,
    /// How the command failed, if it did.
    pub failure: Option<String>,
}

pub fn run(project: &Project, settings: &Census) -> Result<Captured> {
    let Some(command) = &settings.capture else {
        bail!(
            "{FILE} has no `census.capture`; set it to the command that runs the tests, such as `python3 -m pytest`, and stage it"
        );
    };
    let (mut suite, Project { repo, snapshot, .. }) = (Suite::load(project, settings)?, project);
    let roles =
        python::roles(repo, &Cache::new(repo), settings, snapshot, &suite.test_files(snapshot))?;
    let observed = audit::observe(project, settings, &roles, command)?;
    let failure = (!observed.status.success())
        .then(|| format!("`{}` failed ({})", printable(&command.program), observed.status));
    ensure!(
        !observed.opens.is_empty(),
        "{}no test opened a tracked, watched file, so nothing was changed; check `census.watch` in {FILE}, and that the tests use this working tree and not an installed copy",
        failure.map(|failure| failure + " and ").unwrap_or_default()
    );
    let is_runnable =
        |file: &str| snapshot.number_of(file.as_bytes()).is_some_and(|id| roles[id].is_runnable());
    let complete = fully_observed(&observed, is_runnable);
    suite.runtime.opens.retain(|file, _| !complete.contains(file));
    for (file, paths) in &observed.opens {
        suite.runtime.opens.entry(file.clone()).or_default().extend(paths.iter().cloned());
    }
    Ok(Captured { contents: suite.runtime.render()?, failure })
}

/// The files that have shown all that they open, so that their old entries can go. A test that
/// fails may have stopped before it opened the rest.
fn fully_observed(
    observed: &audit::Observed,
    is_runnable: impl Fn(&str) -> bool,
) -> BTreeSet<&String> {
    let audit::Observed { loaded, ran, failed, .. } = observed;
    if !observed.status.success() {
        return ran.difference(failed).filter(|_| observed.ran_to_the_end).collect();
    }
    // A file that pytest only collected has not shown what its tests open.
    loaded.iter().filter(|file| ran.is_empty() || !is_runnable(file)).chain(ran).collect()
}
