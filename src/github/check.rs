//! The job that checks what a pull request or a merge group would put on its base branch.

use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::log::Log;
use super::variable;
use crate::check::Checker;
use crate::repo::{ObjectId, Repo};
use crate::report::text::Length;
use crate::report::{github, text};
use crate::runner::Trust;

const TOKEN_VARIABLES: [&str; 2] = ["GH_TOKEN", "GITHUB_TOKEN"];
/// Where `actions/checkout` leaves a token or a key, unless told not to.
const CREDENTIAL_SETTINGS: &str = r"^http\..*extraheader$|^core\.sshcommand$";
const ONLY_THE_BASES_TOOLS: &str = "this job holds a credential, so only the base's tools may run; \
    give actions/checkout `persist-credentials: false`, and set no token in the job's `env`";

/// Whether the commit that is checked out is true. The commits before it need not be.
pub fn check(repo: &Repo, log: &mut Log) -> Result<bool> {
    let head = repo.resolve("HEAD")?;
    let base = if holds_a_credential(repo) { proposals_base()? } else { None };
    let mut checker = Checker::new(repo, Trust::Commit(base.unwrap_or(head)), &[]);
    let outcome = checker.check_commits(&[head]);

    let report = checker.report;
    log.annotate(&github::render(&report));
    if !report.is_empty() {
        log.section("What is wrong", &text::render(&report, Length::Whole))?;
    }
    match base {
        Some(_) => outcome.context(ONLY_THE_BASES_TOOLS)?,
        None => outcome?,
    }
    ensure!(
        report.unjudged_merges.is_empty(),
        "the merge cannot be judged without its history; give actions/checkout `fetch-depth: 0`"
    );
    if report.is_empty() {
        log.section("Check", "Nothing is stale or badly merged.")?;
    }
    Ok(report.is_empty())
}

fn holds_a_credential(repo: &Repo) -> bool {
    TOKEN_VARIABLES.iter().any(|name| env::var_os(name).is_some())
        || repo.git(["config", "--get-regexp", CREDENTIAL_SETTINGS]).run().is_ok()
}

/// None unless the event is a pull request or a merge group.
fn proposals_base() -> Result<Option<ObjectId>> {
    let path = variable("GITHUB_EVENT_PATH")?;
    let read = || anyhow::Ok(serde_json::from_slice(&fs::read(&path)?)?);
    let event: Value = read().with_context(|| format!("cannot read the event in {path}"))?;
    let places = ["/pull_request/base/sha", "/merge_group/base_sha"];
    let base = places.iter().find_map(|place| event.pointer(place)?.as_str());
    Ok(base.map(str::parse).transpose()?)
}
