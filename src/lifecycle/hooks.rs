//! The git hooks that trueup needs. `install` sets up exactly these.

use std::env;

use super::idle_mark;

/// One of git's hooks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hook {
    PreCommit,
    PrepareCommitMsg,
    PostCommit,
    PostMerge,
    PostRewrite,
    PostApplypatch,
    PostIndexChange,
    PrePush,
}

impl Hook {
    pub const ALL: [Self; 8] = [
        Self::PreCommit,
        Self::PrepareCommitMsg,
        Self::PostCommit,
        Self::PostMerge,
        Self::PostRewrite,
        Self::PostApplypatch,
        Self::PostIndexChange,
        Self::PrePush,
    ];

    /// Git's name for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::PreCommit => "pre-commit",
            Self::PrepareCommitMsg => "prepare-commit-msg",
            Self::PostCommit => "post-commit",
            Self::PostMerge => "post-merge",
            Self::PostRewrite => "post-rewrite",
            Self::PostApplypatch => "post-applypatch",
            Self::PostIndexChange => "post-index-change",
            Self::PrePush => "pre-push",
        }
    }

    pub fn binary(self) -> &'static str {
        match self {
            Self::PreCommit => "trueup-pre-commit",
            _ => "trueup-settle",
        }
    }

    /// The argument that the binary takes before git's own.
    pub fn argument(self) -> Option<&'static str> {
        (self != Self::PreCommit).then(|| self.name())
    }

    /// A shell condition that starts no process. While it is false, the binary has nothing to do.
    pub fn guard(self) -> Option<&'static str> {
        // Hooks start at the top of the working tree, with `GIT_DIR` set unless it is `.git`.
        match self {
            Self::PrepareCommitMsg => Some(idle_mark::MESSAGE_GUARD),
            Self::PostCommit => Some(idle_mark::GUARD),
            Self::PostIndexChange => Some(concat!(
                r#"test -d "${GIT_DIR:-.git}/sequencer" || "#,
                r#"test -e "${GIT_DIR:-.git}/rebase-apply/applying""#
            )),
            _ => None,
        }
    }

    /// Whether the binary's failure should stop git. For the others it must be ignored.
    pub fn may_stop_git(self) -> bool {
        matches!(self, Self::PreCommit | Self::PrePush)
    }
}

/// Our own git commands set this too, so that the hooks that they fire do not recurse.
pub fn hooks_are_turned_off() -> bool {
    env::var_os("TRUEUP").is_some_and(|value| value == "0")
}
