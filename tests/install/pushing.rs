//! Our pre-push hook beside other people's.

use super::*;
use crate::sandbox::assert_contains;

const LOGGING: &str = r#"echo "$1 $(cut -d' ' -f1 | xargs)" >>~/log"#;

fn with_remote() -> Sandbox {
    let repo = project();
    repo.sh("git init -q --bare ~/server; git remote add origin ~/server; git branch side");
    repo
}

#[test]
fn every_hook_gets_the_whole_input_and_either_can_refuse() {
    for (before, folder) in [("", ".git/hooks"), ("git config core.hooksPath own", "own")] {
        let repo = with_remote();
        write_script(&repo, &format!("{folder}/pre-push"), &format!("{LOGGING}; test ! -e ~/no"));
        repo.sh(&format!("{before}\ntrueup install"));
        repo.sh(&format!(
            "cat >>$(git rev-parse --git-path hooks)/pre-push <<'END'\n{LOGGING}\nEND"
        ));
        repo.sh("git push -q origin main side; git push -q origin main");
        let both = "origin refs/heads/main refs/heads/side";
        assert_eq!(take_log(&repo), format!("{both}\n{both}\norigin \norigin "));

        repo.fails(1, "git commit -q --allow-empty -m next; touch ~/no; git push -q origin main");
        repo.sh("rm ~/no; touch tests/test_1.sh; git add tests; TRUEUP=0 git commit -qm stale");
        assert_contains(&repo.fails(1, "git push -q origin main"), "trueup mend");
    }
}

#[test]
fn large_files_are_uploaded_where_git_lfs_found_our_hook_in_its_place() {
    for storage in ["mkdir -p .git/lfs/objects", "git config lfs.storage ~/large", ""] {
        let repo = with_remote();
        write_script(&repo, "../spies/git-lfs", LOGGING);
        repo.sh(&format!("trueup install; {storage}\nPATH=~/spies:$PATH git push -q origin main"));
        let expected = if storage.is_empty() { "" } else { "pre-push refs/heads/main" };
        assert_eq!(take_log(&repo), expected);
    }
}
