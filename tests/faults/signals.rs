//! A signal at each of the git commands that a hook runs.

use std::os::unix::process::CommandExt;

use crate::lifecycle::WiredClone;

/// Git puts `GIT_EXEC_PATH` first on its hooks' `PATH`, and only trueup runs git with `TRUEUP=0`.
const SHIM: &str = r#"
mkdir ~/shim
cat >~/shim/git <<END
#!/bin/sh
if [ "\$TRUEUP" = 0 ] && echo >>~/calls && [ \$(wc -l <~/calls) = \$POINT ]; then
    touch ~/fired
    eval "kill \$BLOW"
    case \$BLOW in *KILL*) exit 1 ;; esac
fi
exec $(command -v git) "\$@"
END
chmod +x ~/shim/git
cp -Rp ~/repo ~/pristine"#;

/// The hook alone, or with the git above it and below it, as Ctrl-C or a closed window would.
const BLOWS: [&str; 4] = ["-KILL $PPID", "-TERM $PPID", "-INT 0", "-KILL 0"];

/// A repository that git cannot continue is given up, as a user would.
const RECOVER: &str = r#"
rm -f .git/index.lock .git/next-index-*.lock
git fsck --no-dangling --no-progress
grep -qx '{"schema_version": 1, "test_file_count": [0-9]}' $COUNT
if [ -d .git/rebase-merge ]; then git rebase --continue || git rebase --abort; fi
if [ -d .git/sequencer ]; then git cherry-pick --continue || git cherry-pick --quit; fi
git merge --quit
equal "$(git ls-files --others)" keepsake"#;

const NEXT_RUN: &str = "
trueup write; git commit -qa --allow-empty -m next; is_true HEAD; status_is '?? keepsake'";

/// Strikes at every point. `survivors` checks that no work is lost.
fn strike(prepare: &str, operation: &str, survivors: &str) {
    let clone = WiredClone::new();
    // The driver of generated files asks git too, and it is not what these tests are about.
    clone.sh(&format!(
        "git config merge.trueup-generated.driver true; {prepare}; echo mine >keepsake; {SHIM}"
    ));
    for point in 1.. {
        for blow in [BLOWS[0], BLOWS[1 + point % 3]] {
            clone.sh("cd; rm -rf repo calls fired; cp -Rp pristine repo; git -C repo update-index -q --refresh || true");
            let mut git = clone.0.command("sh");
            git.args(["-c", &format!("exec {operation}")]).process_group(0);
            git.env("GIT_EXEC_PATH", clone.0.home().join("shim"));
            git.env("POINT", point.to_string()).env("BLOW", blow).output().unwrap();
            if !clone.0.home().join("fired").exists() {
                assert!(point > 2, "the shim was hardly used");
                return;
            }
            clone.sh(&format!("# {blow} at {point}{RECOVER}\n{survivors}{NEXT_RUN}"));
        }
    }
}

#[test]
fn during_a_commit() {
    strike(
        "rm tests/unit/test_base.py",
        "git commit -am fewer",
        "test ! -e tests/unit/test_base.py",
    );
}

#[test]
fn during_a_merge() {
    strike("sign_commits", "git merge other", "same HEAD^2 other; is_signed HEAD^!");
}

#[test]
fn during_a_rebase() {
    strike(
        "git config notes.rewriteRef refs/notes/commits; git branch stack topic~2; git notes add -m kept stack",
        "git rebase --update-refs main topic",
        "subjects_are main..topic 'topic1 topic2 plain'; subjects_are main..stack topic1
        equal $(git notes show topic~2) kept",
    );
}

#[test]
fn during_a_cherry_pick() {
    // Git that is killed with a pick made, but not ticked off, commits what is staged once more.
    let survivors =
        "equal \"$(git log --format=%s | uniq | xargs)\" 'plain topic2 topic1 main1 base'";
    let finish = "git diff --cached --quiet -- plain.txt || git commit -m plain";
    strike(":", "git cherry-pick main..topic", &format!("{finish}; {survivors}"));
}

#[test]
fn a_signal_that_was_ignored_at_the_start_stays_ignored() {
    let repo = crate::sandbox::Sandbox::new();
    let config =
        "generators: [{output: out, run: [sh, -c, 'kill -HUP $PPID; sleep 0.2; echo done']}]";
    repo.stage(&[(".trueup.yml", config)]);
    repo.sh("trueup trust; nohup trueup write");
    assert_eq!(repo.read("out"), "done\n");
}
