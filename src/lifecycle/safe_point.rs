//! The one decision that can cost a commit: may the tip's tree change now?
//!
//! A running rebase or cherry-pick keeps the index in memory and compares it with `HEAD` before
//! its next pick. If a hook has changed the tree in between, git stops, and
//! `git cherry-pick --continue` then skips that pick without a word.

use super::hooks::Hook;

/// What a hook can see of git.
#[derive(Clone, Debug)]
pub struct Moment {
    pub hook: Hook,
    /// The operations under way, outermost first: a rebase may run, or stop for, a cherry-pick.
    pub sequences: Vec<Sequence>,
    /// Git sets `GIT_REFLOG_ACTION` for each `git commit` that a sequence runs, except the one of
    /// `git cherry-pick --continue`.
    pub has_reflog_action: bool,
    /// `git commit` with `-a`, `-p` or paths, which no sequence runs.
    pub has_temporary_index: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sequence {
    Rebase {
        current: Option<RebaseCommand>,
        next: Option<RebaseCommand>,
        /// At a conflict or an `edit`, or making the commit with which `--continue` leaves it.
        is_stopped: bool,
    },
    /// `git am` or `git rebase --apply`.
    Patches { is_last: bool, is_rebase: bool },
    /// `git cherry-pick` or `git revert` of a range.
    Picks {
        is_last: bool,
        /// A pick is applied and not committed yet.
        awaits_commit: bool,
        /// The latest commit is none of the range's, which is therefore stopped or forgotten.
        has_outside_commit: bool,
    },
    /// A state folder that is not as git leaves it.
    Unreadable,
}

/// A command in a rebase's list. Those that touch neither the index nor `HEAD` are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RebaseCommand {
    Edit,
    /// `exec` or `break`, after which git reads the index again.
    Pause,
    Other,
}

/// Ordered so that the most cautious verdict is the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Now,
    /// Git relies on the tip's tree.
    Later,
    Unknown,
}

impl Moment {
    pub fn verdict(&self) -> Verdict {
        let verdicts = self.sequences.iter().map(|&sequence| self.verdict_in(sequence));
        verdicts.max().unwrap_or(Verdict::Now)
    }

    pub fn is_picking(&self) -> bool {
        self.sequences.iter().any(|sequence| matches!(sequence, Sequence::Picks { .. }))
    }

    fn verdict_in(&self, sequence: Sequence) -> Verdict {
        let is_safe = match sequence {
            // `git merge` is a process of its own, and whatever ran it reads the index again.
            _ if self.hook == Hook::PostMerge => true,
            _ if self.has_temporary_index => true,
            Sequence::Unreadable => return Verdict::Unknown,
            Sequence::Rebase { next: None | Some(RebaseCommand::Pause), .. } => true,
            Sequence::Rebase { current: Some(RebaseCommand::Pause), .. } => true,
            // Git is about to stop.
            Sequence::Rebase { current: Some(RebaseCommand::Edit), is_stopped: false, .. } => true,
            // The user's own commit. A pick that git commits by itself runs no pre-commit.
            Sequence::Rebase { is_stopped, .. } => {
                !self.has_reflog_action && (is_stopped || self.hook == Hook::PreCommit)
            }
            Sequence::Patches { is_last, is_rebase } => match self.hook {
                // A rebase has post-rewrite, which comes after every comparison.
                Hook::PostApplypatch | Hook::PostIndexChange => is_last && !is_rebase,
                // `git am` never runs `git commit`, so a commit is the user's own.
                _ => true,
            },
            Sequence::Picks { is_last, awaits_commit, has_outside_commit } => match self.hook {
                // `--continue` commits a pick just as a user would, and then compares the index.
                Hook::PreCommit => !awaits_commit,
                Hook::PrepareCommitMsg => is_last && (!awaits_commit || self.has_reflog_action),
                Hook::PostIndexChange => is_last && awaits_commit,
                Hook::PostCommit => is_last || has_outside_commit,
                // A range fires none of these, so it is stopped or forgotten.
                Hook::PostMerge | Hook::PostRewrite | Hook::PostApplypatch | Hook::PrePush => true,
            },
        };
        if is_safe { Verdict::Now } else { Verdict::Later }
    }
}

#[cfg(test)]
mod tests {
    use super::Hook::*;
    use super::RebaseCommand::{Edit, Other, Pause};
    use super::Verdict::*;
    use super::*;

    fn during(hook: Hook, sequences: &[Sequence]) -> Moment {
        let sequences = sequences.to_vec();
        Moment { hook, sequences, has_reflog_action: false, has_temporary_index: false }
    }

    fn run_by_git(moment: Moment) -> Moment {
        Moment { has_reflog_action: true, ..moment }
    }

    fn with_all(moment: Moment) -> Moment {
        Moment { has_temporary_index: true, ..moment }
    }

    fn rebase(current: RebaseCommand, next: Option<RebaseCommand>) -> Sequence {
        Sequence::Rebase { current: Some(current), next, is_stopped: false }
    }

    fn stopped(current: RebaseCommand, next: Option<RebaseCommand>) -> Sequence {
        Sequence::Rebase { current: Some(current), next, is_stopped: true }
    }

    #[test]
    #[rustfmt::skip]
    fn the_tip_changes_only_where_git_no_longer_relies_on_it() {
        let more = Some(Other);
        let patches = |is_last| Sequence::Patches { is_last, is_rebase: false };
        let rebased_patch = Sequence::Patches { is_last: true, is_rebase: true };
        let picks = |is_last| Sequence::Picks { is_last, awaits_commit: false, has_outside_commit: false };
        let resolved = |is_last| Sequence::Picks { is_last, awaits_commit: true, has_outside_commit: false };
        let beside_range = Sequence::Picks { is_last: false, awaits_commit: false, has_outside_commit: true };
        let table = [
            ("a plain commit", during(PostCommit, &[]), Now),
            ("a pick before another", during(PostCommit, &[rebase(Other, more)]), Later),
            ("the last pick", during(PostCommit, &[rebase(Other, None)]), Now),
            ("a pick before exec", during(PostCommit, &[rebase(Other, Some(Pause))]), Now),
            ("a pick before an edit", during(PostCommit, &[rebase(Other, Some(Edit))]), Later),
            ("a commit inside exec", run_by_git(during(PostCommit, &[rebase(Pause, more)])), Now),
            ("a clean edit", during(PostCommit, &[rebase(Edit, more)]), Now),
            ("a reword", run_by_git(during(PreCommit, &[rebase(Other, more)])), Later),
            ("the last reword", run_by_git(during(PreCommit, &[rebase(Other, None)])), Now),
            ("a fixup's rewrite", during(PostRewrite, &[rebase(Other, more)]), Later),
            ("the end of a rebase", run_by_git(during(PostRewrite, &[rebase(Other, None)])), Now),
            ("an octopus in a rebase", during(PostMerge, &[rebase(Other, more)]), Now),
            ("--continue from an edit", run_by_git(during(PostCommit, &[stopped(Edit, more)])), Later),
            ("--continue at the end", run_by_git(during(PostCommit, &[stopped(Other, None)])), Now),
            ("a user's commit at a stop", during(PostCommit, &[stopped(Other, more)]), Now),
            ("a user's pre-commit", during(PreCommit, &[rebase(Other, more)]), Now),
            ("a patch before another", during(PostApplypatch, &[patches(false)]), Later),
            ("the last patch", during(PostApplypatch, &[patches(true)]), Now),
            ("the last patch of a rebase", during(PostApplypatch, &[rebased_patch]), Later),
            ("the end of that rebase", during(PostRewrite, &[rebased_patch]), Now),
            ("resolving the last patch", during(PostIndexChange, &[patches(true)]), Now),
            ("resolving an earlier patch", during(PostIndexChange, &[patches(false)]), Later),
            ("a user's commit for a patch", during(PreCommit, &[patches(false)]), Now),
            ("a cherry-pick before another", during(PostCommit, &[picks(false)]), Later),
            ("the last cherry-pick", during(PostCommit, &[picks(true)]), Now),
            ("perhaps --continue", during(PreCommit, &[resolved(false)]), Later),
            ("perhaps the last --continue", during(PreCommit, &[resolved(true)]), Later),
            ("its message", during(PrepareCommitMsg, &[resolved(true)]), Later),
            ("the last of cherry-pick -e", run_by_git(during(PrepareCommitMsg, &[resolved(true)])), Now),
            ("commit -a for a pick", with_all(during(PreCommit, &[resolved(true)])), Now),
            ("a commit between picks", during(PreCommit, &[picks(false)]), Now),
            ("resolving the last pick", during(PostIndexChange, &[resolved(true)]), Now),
            ("resolving an earlier pick", during(PostIndexChange, &[resolved(false)]), Later),
            ("applying the last pick", during(PostIndexChange, &[picks(true)]), Later),
            ("a range inside exec", during(PostCommit, &[rebase(Pause, more), picks(false)]), Later),
            ("its end", during(PostCommit, &[rebase(Pause, more), picks(true)]), Now),
            ("a rebase after a forgotten range", during(PostRewrite, &[rebase(Other, None), picks(false)]), Now),
            ("a commit beside a forgotten range", during(PostCommit, &[beside_range]), Now),
            ("a rebase's pick beside it", during(PostCommit, &[rebase(Other, more), beside_range]), Later),
            ("the last patch beside it", during(PostApplypatch, &[patches(true), picks(false)]), Now),
            ("a strange state", during(PostCommit, &[Sequence::Unreadable, picks(true)]), Unknown),
        ];
        for (name, moment, verdict) in table {
            assert_eq!(moment.verdict(), verdict, "{name}");
        }
    }
}
