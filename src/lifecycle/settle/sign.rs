//! Having git sign a commit, with whatever program the user has set up.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use gix::objs::CommitRef;

use super::commit::Commit;
use crate::repo::{Git, Repo};
use crate::signals::Deferral;

/// `unsigned` with a signature, and otherwise the same to the byte.
pub fn sign(repo: &Repo, unsigned: &Commit, key: &str) -> Result<Commit> {
    let key_option = format!("-S{key}");
    let parsed = CommitRef::from_bytes(&unsigned.0, repo.hash_kind())?;
    let signed = if parsed.extra_headers.is_empty() {
        rebuild(repo, &parsed, &key_option)
    } else {
        amend_elsewhere(repo, unsigned, &parsed, &key_option)
    };
    let signed = signed.context("cannot sign the new commit")?;
    ensure!(
        signed.is_signed() && signed.unsigned() == *unsigned,
        "git cannot sign the new commit without changing it"
    );
    Ok(signed)
}

fn rebuild(repo: &Repo, commit: &CommitRef, key_option: &str) -> Result<Commit> {
    let mut git = as_creators_of(commit, repo.git::<&str>([]))?.args(["commit-tree", key_option]);
    for parent in commit.parents() {
        git = git.arg("-p").arg(parent.to_string());
    }
    let id = git.arg(commit.tree().to_string()).stdin(commit.message.to_vec()).text()?;
    Commit::read(repo, id.parse()?)
}

/// Only `git commit --amend` keeps a header such as `mergetag`, and git refuses it during a merge.
/// So it runs in a scratch repository that borrows this one's objects and signing settings.
fn amend_elsewhere(
    repo: &Repo,
    unsigned: &Commit,
    commit: &CommitRef,
    key_option: &str,
) -> Result<Commit> {
    let id = unsigned.write(repo)?.to_string();
    let settings =
        repo.git(["config", "--null", "--get-regexp", r"^(gpg|user)\."]).output()?.stdout;
    let _signals = Deferral::begin();
    let scratch = tempfile::Builder::new().prefix("trueup-sign-").tempdir()?;
    let git = || {
        let mut git = repo.git(["-c", "maintenance.auto=false", "-c", "gc.auto=0"]);
        for setting in settings.split_str("\0").filter(|setting| !setting.is_empty()) {
            git = git.arg("-c").arg(OsStr::from_bytes(&setting.replacen("\n", "=", 1)));
        }
        git.env("GIT_DIR", scratch.path())
            .env("GIT_INDEX_FILE", scratch.path().join("index"))
            .env("GIT_WORK_TREE", repo.root())
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1")
    };
    let hash = repo.hash_kind().to_string();
    git().args(["init", "--template=", "--object-format", &hash]).run()?;
    repo.lend_objects_to(&scratch.path().join("objects"))?;
    git().args(["update-ref", "--no-deref", "HEAD", &id]).run()?;
    git().args(["read-tree", "HEAD"]).run()?;
    as_creators_of(commit, git())?
        .args(["commit", "--amend", key_option, "--quiet", "--no-edit", "--no-verify"])
        .args(["--cleanup=verbatim", "--allow-empty", "--allow-empty-message"])
        .run()?;
    Ok(Commit(git().args(["cat-file", "commit", "HEAD"]).run()?))
}

/// Makes git use the commit's own author, committer, dates and encoding.
fn as_creators_of(commit: &CommitRef, mut git: Git) -> Result<Git> {
    for (role, person) in [("AUTHOR", commit.author()?), ("COMMITTER", commit.committer()?)] {
        git = git
            .env(&format!("GIT_{role}_NAME"), OsStr::from_bytes(person.name))
            .env(&format!("GIT_{role}_EMAIL"), OsStr::from_bytes(person.email))
            .env(&format!("GIT_{role}_DATE"), format!("@{}", person.time));
    }
    let encoding = commit.encoding.unwrap_or("UTF-8".into());
    Ok(git.arg("-c").arg(format!("i18n.commitEncoding={encoding}")))
}
