//! The branches of a remote: where they are, and moving them forward.

use std::collections::HashMap;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use itertools::Itertools;

use crate::repo::{ObjectId, Repo};
use crate::text::printable;

const FETCH: &str =
    "fetch --quiet --no-tags --no-write-fetch-head --no-recurse-submodules --no-auto-gc --stdin";
const PUSH: &str = "push --porcelain --no-follow-tags --recurse-submodules=no";

pub struct Remote<'r> {
    pub repo: &'r Repo,
    /// A remote's name, or a URL.
    pub name: &'r str,
}

/// `to` must descend from `from`. With no `from`, the branch is new.
pub struct Push<'a> {
    pub branch: &'a str,
    pub from: Option<ObjectId>,
    pub to: ObjectId,
}

impl Remote<'_> {
    /// The tip of every branch, as it is now.
    pub fn tips(&self) -> Result<HashMap<String, ObjectId>> {
        let listed = self.repo.git(["ls-remote", "--heads", "--", self.name]).text();
        let listed = listed.with_context(|| self.cannot("list the branches of"))?;
        let tips = listed.lines().filter_map(|line| line.split_once("\trefs/heads/"));
        tips.map(|(id, name)| Ok((name.to_owned(), id.parse()?))).collect()
    }

    /// Gets these commits with their whole history, and changes no ref.
    pub fn fetch(&self, commits: impl IntoIterator<Item = ObjectId>) -> Result<()> {
        let deepen = self.repo.is_shallow().then_some("--unshallow");
        let fetch = self.repo.git(FETCH.split(' ')).args(deepen).args(["--", self.name]);
        let fetched = fetch.stdin(commits.into_iter().unique().join("\n")).run();
        fetched.map(drop).with_context(|| self.cannot("fetch from"))
    }

    /// Returns, for each push, the server's words if it did not go through.
    pub fn push(&self, pushes: &[Push]) -> Result<Vec<Option<String>>> {
        // The lease forces nothing, since each push is a fast-forward. Without it, a branch that
        // was deleted or rewound meanwhile would get its old commits back.
        let lease = |push: &Push| {
            format!("--force-with-lease=refs/heads/{}:{}", push.branch, push.from.iter().join(""))
        };
        let refspec = |push: &Push| format!("{}:refs/heads/{}", push.to, push.branch);
        let git = self.repo.git(PUSH.split(' ')).args(pushes.iter().map(lease));
        let output = git.args(["--", self.name]).args(pushes.iter().map(refspec)).output()?;

        let answers = output.stdout.to_str_lossy();
        let answers: HashMap<&str, (&str, &str)> = answers
            .lines()
            .filter_map(|line| line.splitn(3, '\t').collect_tuple())
            .map(|(flag, refspec, summary)| (refspec, (flag, summary)))
            .collect();
        let details = output.stderr.trim().as_bstr();
        let refusal = |push| match answers.get(&*refspec(push)) {
            Some(("!", summary)) => Some(format!("{summary}\n{details}")),
            Some(_) => None,
            None => Some(details.to_string()),
        };
        Ok(pushes.iter().map(refusal).collect())
    }

    fn cannot(&self, action: &str) -> String {
        format!("cannot {action} {} (check its address and your access)", printable(self.name))
    }
}
