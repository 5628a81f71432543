//! Pull requests, through the `gh` program that GitHub's runners have.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use itertools::Itertools;
use serde::Deserialize;

/// `gh` fills this in from `GH_REPO`.
const PULLS: &str = "repos/{owner}/{repo}/pulls";

#[derive(Deserialize)]
struct PullRequest {
    head: End,
    base: End,
}

#[derive(Deserialize)]
struct End {
    #[serde(rename = "ref")]
    branch: String,
    /// None if it was a fork that is deleted.
    repo: Option<Repository>,
}

#[derive(Deserialize, PartialEq)]
struct Repository {
    id: u64,
}

/// The branches of the open pull requests into `base`, less those of forks.
pub fn open_branches(base: &str) -> Result<Vec<String>> {
    let base = format!("base={base}");
    let query = ["state=open", "per_page=100", &base];
    let pages = api(&["--method=GET", "--paginate", "--slurp"], query)
        .context("cannot list the pull requests (the token needs `pull-requests: read`)")?;
    let pages: Vec<Vec<PullRequest>> =
        serde_json::from_slice(&pages).context("cannot read gh's list of pull requests")?;
    let own = pages.into_iter().flatten().filter(|pull| pull.head.repo == pull.base.repo);
    Ok(own.map(|pull| pull.head.branch).unique().collect())
}

pub fn open_pull_request(base: &str, head: &str, title: &str, body: &str) -> Result<()> {
    let fields = [("base", base), ("head", head), ("title", title), ("body", body)];
    let opened = api(&["--method=POST"], fields.map(|(key, value)| format!("{key}={value}")));
    opened.map(drop).context(
        "cannot open a pull request (the token needs `pull-requests: write`, and for the \
         workflow's own token the repository must allow Actions to create pull requests)",
    )
}

fn api(options: &[&str], fields: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Vec<u8>> {
    // Unlike `--field`, this never takes a value for the name of a file to read.
    let fields = fields.into_iter().map(|field| format!("--raw-field={}", field.as_ref()));
    let mut gh = Command::new("gh");
    gh.args(["api", PULLS]).args(options).args(fields).stdin(Stdio::null());
    let output = gh.output().context("cannot start gh (install GitHub's CLI on this runner)")?;
    ensure!(output.status.success(), "{}", output.stderr.trim().as_bstr());
    Ok(output.stdout)
}
