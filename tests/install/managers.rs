//! Beside the real hook managers, installed before and after us.

use itertools::Itertools;

use super::*;

struct Manager {
    /// Tracked files that make its pre-commit hook log `managed`.
    files: &'static [(&'static str, &'static str)],
    install: &'static str,
}

const PRE_COMMIT_FILES: &[(&str, &str)] = &[(
    ".pre-commit-config.yaml",
    "default_install_hook_types: [pre-commit, post-commit]
repos:
  - repo: local
    hooks:
      - {id: log, name: log, language: system, entry: sh -c 'echo managed >>~/log', stages: [pre-commit]}
",
)];

const LEFTHOOK: Manager = Manager {
    files: &[(
        "lefthook.yml",
        "pre-commit:\n  commands:\n    log:\n      run: echo managed >>~/log\n",
    )],
    install: "lefthook install",
};

const HUSKY: Manager =
    Manager { files: &[(".husky/pre-commit", "echo managed >>~/log\n")], install: "husky" };

impl Manager {
    fn project(&self) -> Sandbox {
        let repo = project();
        repo.commit(self.files);
        repo
    }

    fn works_before_and_after_us(&self) {
        let repo = self.project();
        repo.sh(self.install);
        let original = wiring(&repo);
        repo.sh("trueup install; trueup doctor");
        both_run(&repo);
        repo.sh("trueup uninstall");
        assert_eq!(wiring(&repo), original);

        let repo = self.project();
        repo.sh("trueup install");
        for _ in 0..2 {
            repo.sh(self.install);
            if repo.run("trueup doctor").code != 0 {
                assert!(!git_runs_configured_hooks(&repo));
                repo.sh("trueup install; trueup doctor");
            }
            both_run(&repo);
        }
        repo.sh("trueup uninstall");
        assert!(!wiring(&repo).contains("trueup"), "{}", wiring(&repo));
        assert!(!commit_is_true(&repo));
        assert_eq!(take_log(&repo), "managed");
    }
}

/// With no replacement of commits, only a live pre-commit hook can make the commit true.
#[track_caller]
fn both_run(repo: &Sandbox) {
    repo.sh("git config --global trueup.replace false");
    for paths in ["", "--all", "tests"] {
        repo.sh(&format!(
            "touch tests/test_$(git rev-list --count HEAD).sh; git add .; git commit -qm test {paths}
            trueup check --rev HEAD"
        ));
        assert_eq!((take_log(repo).as_str(), repo.status().as_str()), ("managed", ""), "{paths}");
    }
}

#[test]
#[ignore = "needs pre-commit"]
fn pre_commit() {
    Manager { files: PRE_COMMIT_FILES, install: "pre-commit install" }.works_before_and_after_us();
}

#[test]
#[ignore = "needs prek"]
fn prek() {
    Manager { files: PRE_COMMIT_FILES, install: "prek install" }.works_before_and_after_us();
}

#[test]
#[ignore = "needs prek"]
fn a_hook_from_before_prek_runs_too() {
    for order in ["prek install; trueup install", "trueup install; prek install"] {
        let repo = Manager { files: PRE_COMMIT_FILES, install: "" }.project();
        write_script(&repo, ".git/hooks/pre-commit", "echo own >>~/log");
        repo.sh(&format!("{order}; trueup doctor"));
        assert!(commit_is_true(&repo));
        assert_eq!(take_log(&repo).lines().sorted().collect_vec(), ["managed", "own"]);
        repo.sh("trueup uninstall; prek uninstall; grep -q own .git/hooks/pre-commit");
    }
}

#[test]
#[ignore = "needs lefthook"]
fn lefthook() {
    LEFTHOOK.works_before_and_after_us();
}

#[test]
#[ignore = "needs lefthook"]
fn lefthook_reinstalling_itself_does_not_silence_us() {
    let repo = LEFTHOOK.project();
    write_script(&repo, ".git/hooks/pre-commit.old", "exit 1");
    repo.sh("lefthook install; trueup install");
    for _ in 0..2 {
        repo.sh("echo '# changed' >>lefthook.yml; touch -t 209901010000 lefthook.yml; git add .");
        both_run(&repo);
        repo.sh("trueup doctor");
    }
    repo.sh(
        "rm .git/hooks/*.old; lefthook install; trueup install; lefthook uninstall; trueup install",
    );
    assert!(commit_is_true(&repo));
    assert_eq!(take_log(&repo), "");
}

#[test]
#[ignore = "needs husky"]
fn husky() {
    HUSKY.works_before_and_after_us();
}

#[test]
#[ignore = "needs husky"]
fn husky_running_again_does_not_silence_us() {
    let repo = HUSKY.project();
    repo.sh("husky; trueup install; husky; trueup doctor");
    both_run(&repo);
}

#[test]
#[ignore = "needs git-lfs"]
fn git_lfs_and_our_hooks_both_run() {
    for order in [
        "git lfs install --local; trueup install",
        "trueup install; git lfs install --local --force; trueup doctor || trueup install",
        "trueup install; git lfs install --skip-repo",
        "git config --global core.hooksPath ~/all-hooks; trueup install; git lfs install --skip-repo",
    ] {
        let repo = project();
        repo.sh(&format!("{order}; trueup doctor; git lfs track '*.bin'"));
        repo.commit(&[("large.bin", "contents")]);
        assert!(commit_is_true(&repo));
        repo.sh("git init -q --bare ~/remote; git push -q \"file://$HOME/remote\" main");
        assert_eq!(repo.sh("cat ~/remote/lfs/objects/*/*/*"), "contents", "{order}");
    }
}
