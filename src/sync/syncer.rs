//! Judging each branch against the base, and making and pushing the commits that some need.

use std::cell::LazyCell;

use anyhow::{Context, Result};
use itertools::Itertools;

use super::branch::{Branch, Standing};
use super::remote::{Push, Remote};
use crate::repo::{ObjectId, Repo};
use crate::runner::Trust;
use crate::text::printable;
use crate::trees::{Inputs, Merger, TreeMerge};

pub struct Syncer<'r> {
    pub remote: Remote<'r>,
    pub base: &'r str,
    pub push: bool,
}

#[derive(Clone, Copy)]
struct Tip<'a> {
    branch: &'a str,
    commit: ObjectId,
}

impl Syncer<'_> {
    /// The base may be among the branches. Its own stale files are then mended first, since
    /// they would make the server's merge of every other branch wrong.
    pub fn sync(&self, names: &[String]) -> Result<Vec<Branch>> {
        let names = names.iter().map(String::as_str).unique();
        let (base, others): (Vec<_>, Vec<_>) = names.partition(|&name| name == self.base);
        let rounds = [base, others].into_iter().filter(|names| !names.is_empty());
        rounds.map(|names| self.round(&names)).flatten_ok().collect()
    }

    fn round(&self, names: &[&str]) -> Result<Vec<Branch>> {
        let (repo, on_remote) = (self.remote.repo, self.remote.tips()?);
        let tip = |branch| on_remote.get(branch).map(|&commit| Tip { branch, commit });
        let base = tip(self.base).with_context(|| {
            let [remote, base] = [self.remote.name, self.base].map(printable);
            format!("{remote} has no branch `{base}`; give its name there, such as `main`")
        })?;
        let tips = names.iter().filter_map(|name| tip(name)).collect_vec();
        self.remote.fetch(tips.iter().chain([&base]).map(|tip| tip.commit))?;

        let merger = Merger::new(repo, Trust::Commit(base.commit));
        let inputs = tips.iter().map(|tip| Inputs::commits(tip.commit, base.commit)).collect_vec();
        let signs = LazyCell::new(|| signs_commits(repo));
        let judged = tips.iter().zip(merger.merge_all(&inputs)).map(|(&tip, merge)| {
            let judged = merge.and_then(|merge| {
                judge(tip.branch, merge, |tree| commit(repo, tree, tip, base, *signs))
            });
            judged.unwrap_or_else(|error| {
                Branch::new(tip.branch, Standing::Failed { reason: format!("{error:#}") })
            })
        });
        let mut branches = judged.collect_vec();
        if self.push {
            self.push_all(&tips, &mut branches)?;
        }
        let missing = names.iter().filter(|name| tip(name).is_none());
        branches.extend(missing.map(|name| Branch::new(name, Standing::Missing)));
        Ok(branches)
    }

    fn push_all(&self, tips: &[Tip], branches: &mut [Branch]) -> Result<()> {
        let ready = tips.iter().zip(branches).filter_map(|(tip, branch)| {
            let Standing::Ready { commit } = branch.standing else { return None };
            Some((Push { branch: tip.branch, from: Some(tip.commit), to: commit }, branch))
        });
        let (pushes, ready): (Vec<_>, Vec<_>) = ready.unzip();
        if pushes.is_empty() {
            return Ok(());
        }
        let refusals = self.remote.push(&pushes)?;
        // Servers word a lost race in many ways, so look at where the branch is.
        let now = refusals.iter().any(Option::is_some).then(|| self.remote.tips()).transpose()?;
        let has_moved = |push: &Push| {
            now.as_ref().is_some_and(|now| now.get(push.branch) != push.from.as_ref())
        };
        for ((branch, push), refusal) in ready.into_iter().zip(&pushes).zip(refusals) {
            branch.standing = match refusal {
                None => Standing::Pushed { commit: push.to },
                Some(_) if has_moved(push) => Standing::Moved,
                Some(reason) => Standing::Refused { commit: push.to, reason },
            };
        }
        Ok(())
    }
}

fn judge(
    name: &str,
    merge: TreeMerge,
    commit: impl FnOnce(ObjectId) -> Result<Option<ObjectId>>,
) -> Result<Branch> {
    let Some(tree) = merge.tree else {
        return Ok(Branch::new(name, Standing::Conflicts { conflicts: merge.conflicts }));
    };
    let needed = if merge.plain == Some(tree) { None } else { commit(tree)? };
    Ok(match needed {
        None => Branch::new(name, Standing::Fine),
        Some(commit) => {
            Branch { notices: merge.notices, ..Branch::new(name, Standing::Ready { commit }) }
        }
    })
}

/// A merge of the base, or a plain commit if the branch has the base already. None if the branch
/// has landed, so that whatever is stale is the base's own.
fn commit(
    repo: &Repo,
    tree: ObjectId,
    tip: Tip,
    base: Tip,
    sign: bool,
) -> Result<Option<ObjectId>> {
    let [own, merged] = [tip.commit, base.commit].map(|id| id.to_string());
    let fork = repo.git(["merge-base", &own, &merged]).text()?;
    let (parents, mut message) = if fork == merged {
        (vec!["-p", &own], "Update the derived files\n".to_owned())
    } else if fork == own {
        return Ok(None);
    } else {
        let subject = format!("Merge branch '{}' into {}\n", base.branch, tip.branch);
        (vec!["-p", &own, "-p", &merged], subject)
    };
    if tip.branch.starts_with("dependabot/") {
        // Or else Dependabot would give the branch up, as one that a person has taken over.
        message += "\n[dependabot skip]\n";
    }
    let git = repo.git(["commit-tree"]).args(sign.then_some("-S")).args(parents);
    Ok(Some(git.arg(tree.to_string()).stdin(message).text()?.parse()?))
}

/// `git commit-tree` does not look at this setting itself.
fn signs_commits(repo: &Repo) -> bool {
    repo.git(["config", "--type=bool", "commit.gpgSign"]).text().is_ok_and(|value| value == "true")
}
