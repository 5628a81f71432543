//! A replaced commit is signed by whoever signed the old one, or it is not replaced.

use super::WiredClone;

const TWO_SSH_KEYS: &str = r#"
    for name in usual special; do ssh-keygen -q -t ed25519 -N '' -f ~/$name; done
    echo "usual $(cat ~/usual.pub)" >~/signers; echo "special $(cat ~/special.pub)" >>~/signers
    git config gpg.format ssh; git config user.signingKey ~/usual
    signers() { git -c gpg.ssh.allowedSignersFile=~/signers log --format=%GS "$1" | xargs; }
"#;

#[test]
#[ignore = "needs ssh-keygen"]
fn a_rebase_and_a_range_keep_the_key_that_they_were_given() {
    let lines = "
        git cherry-pick -S$HOME/special main..other late~; equal \"$(signers HEAD~2..)\" 'special special'
        stops git rebase -S$HOME/special main early; set_title both; git commit -S --no-edit
        git rebase --continue; equal \"$(signers main..)\" 'special usual'";
    WiredClone::new().makes(4, &[TWO_SSH_KEYS, lines].concat());
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_commit_whose_key_cannot_be_found_stays() {
    let lines = "
        says 'another key' git merge -S$HOME/special other; equal $(signers HEAD^!) special
        is_stale HEAD; status_is ''; git reset -q --hard HEAD~
        git -c user.signingKey=$HOME/special merge -S other; equal $(signers HEAD^!) special";
    WiredClone::new().makes(1, &[TWO_SSH_KEYS, lines].concat());
}

#[test]
fn an_openpgp_signature_names_its_key() {
    WiredClone::new()
        .makes(1, "sign_commits; git merge -SBEEF other; equal $(git log -1 --format=%GK) BEEF");
}
