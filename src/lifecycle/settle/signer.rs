//! Signing a new commit with the key that signed the old one, and never with another.
//!
//! A hook is not told of `-S<key>`, so the likely keys are tried and the result is checked.

use std::collections::HashMap;
use std::fs;

use anyhow::{Result, anyhow};
use bstr::ByteSlice;
use itertools::Itertools;

use super::commit::Commit;
use super::sign::sign;
use crate::lifecycle::state::{PICKS, REBASE};
use crate::repo::{ObjectId, Repo};

/// To `git commit -S`, no key means the one in the settings.
const CONFIGURED_KEY: &str = "";

pub struct Signer<'r> {
    repo: &'r Repo,
    /// The key that has been seen to sign as each identity.
    keys: HashMap<String, String>,
}

impl<'r> Signer<'r> {
    pub fn new(repo: &'r Repo) -> Self {
        Self { repo, keys: HashMap::new() }
    }

    /// Stores `unsigned`, signed by whoever signed `old`.
    pub fn sign_like(&mut self, old: ObjectId, unsigned: &Commit) -> Result<ObjectId> {
        let repo = self.repo;
        let sign_with = |key: &str| sign(repo, unsigned, key)?.write(repo);
        let identity = identity_of(repo, old)?;
        if let Some(key) = self.keys.get(&identity) {
            return sign_with(key);
        }
        let mut first_error = None;
        let keys = [recorded_key(repo), Some(CONFIGURED_KEY.into()), openpgp_key(&identity)];
        for key in keys.into_iter().flatten().unique() {
            match sign_with(&key) {
                Ok(new) if identity_of(repo, new)? == identity => {
                    self.keys.insert(identity, key);
                    return Ok(new);
                }
                Ok(_) => {}
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        Err(first_error.unwrap_or_else(|| {
            anyhow!(
                "it was signed with another key than user.signingKey \
                 (give the key as `git -c user.signingKey=KEY`, not as `-SKEY`)"
            )
        }))
    }
}

/// Who git says has signed a commit, trusted or not. Empty if the signing program cannot tell.
fn identity_of(repo: &Repo, commit: ObjectId) -> Result<String> {
    // An X.509 signer such as gitsign makes a new key for each signature.
    let is_x509 = Commit::read(repo, commit)?.0.contains_str("-----BEGIN SIGNED MESSAGE-----");
    // Git examines an SSH signature only if it has a list of signers, though that may be empty.
    let git = repo.git(["-c", "gpg.ssh.allowedSignersFile=/dev/null", "log", "-1"]);
    let format = if is_x509 { "--format=%GS" } else { "--format=%GK" };
    git.args(["--no-show-signature", format, &commit.to_string(), "--"]).text()
}

/// The `-S<key>` that a rebase or a range keeps for its own `--continue`.
fn recorded_key(repo: &Repo) -> Option<String> {
    let of_rebase = || {
        let option = fs::read_to_string(repo.git_dir().join(REBASE).join("gpg_sign_opt"));
        Some(option.ok()?.trim_end().strip_prefix("-S")?.to_owned())
    };
    let of_range = || {
        let options = Some(repo.git_dir().join(PICKS).join("opts")).filter(|it| it.exists())?;
        repo.git(["config", "--file"]).arg(options).arg("options.gpg-sign").text().ok()
    };
    of_rebase().or_else(of_range)
}

/// An OpenPGP key id names its key to gpg, and `!` rules out the other subkeys.
fn openpgp_key(identity: &str) -> Option<String> {
    let is_key_id = !identity.is_empty() && identity.chars().all(|it| it.is_ascii_hexdigit());
    is_key_id.then(|| format!("{identity}!"))
}
