//! From red through transitional to sealed.

use super::*;
use crate::sandbox::assert_contains;

fn caps(count: usize) -> String {
    format!("{{\n  \"caps\": {{\n    \"leak-sentinel\": {count}\n  }}\n}}\n")
}

#[test]
fn red_baseline_fixes_on_two_branches_merge_seal() {
    let repo = installed(&[]);
    assert_contains(&refused(&repo, &[(TEST, &tests("ABCDE", "F"))]), "no row allows it");
    assert_contains(&repo.sh("trueup isolation list"), "state: red");

    assert_eq!(repo.sh("trueup isolation baseline"), format!("staged {S1}"));
    repo.sh("git commit -qm baseline && git branch side");
    assert_contains(&repo.fails(1, "trueup isolation seal"), "is still `transitional-sweep`");
    assert_eq!(repo.status(), "");

    repo.commit(&[(TEST, &tests("BCDE", ""))]);
    repo.sh("git switch -q side");
    let classified = repo
        .read(S1)
        .replacen("transitional-sweep", "leak-sentinel", 1)
        .replacen("\"\"", "Meant.", 1);
    repo.commit(&[(TEST, &tests("ABDE", "F")), (S1, &classified)]);
    repo.sh("git switch -q main && git merge -q --no-edit side");
    repo.sh("trueup isolation seal && git commit -qm seal");
    let sealed = committed_shard(&repo);
    assert_eq!(repo.read(SEAL), caps(3));

    let transitional = sealed.replace("leak-sentinel", "transitional-sweep");
    assert_contains(&refused(&repo, &[(S1, &transitional)]), "a seal does not allow");
    let one_more = [(TEST, &*tests("ABDE", "")), (S1, &*sealed.replace("count: 3", "count: 4"))];
    assert_contains(&refused(&repo, &one_more), "above its cap of 3, at 4");
    assert_contains(&repo.fails(1, "trueup isolation seal"), "above its cap");
    assert_contains(&refused(&repo, &[(SEAL, &caps(4))]), "raised from 3 to 4");
    repo.sh(&format!("git rm -qf {SEAL}"));
    assert_contains(&refused(&repo, &[]), "the seal was removed");
    assert_contains(&repo.fails(1, "trueup isolation seal"), "the seal was removed");

    repo.sh("git reset -q --hard");
    assert_contains(&repo.fails(1, "trueup isolation baseline"), "takes no new baseline");
    repo.commit(&[(TEST, &tests("B", ""))]);
    assert_eq!(repo.read(SEAL), caps(1));
}

#[test]
fn ci_sees_a_raised_cap_and_a_seal_left_behind() {
    let repo = allowed();
    repo.sh("trueup isolation seal && git commit -qm seal");
    repo.sh(&format!("sed -i.old s/6/7/ {SEAL} && git commit -qam raised --no-verify"));
    assert_contains(&repo.fails(1, "trueup check --rev HEAD"), "raised from 6 to 7");
    repo.sh("git reset -q --hard HEAD^");
    let moved =
        [(".trueup.yml", "isolation: {allowlist: new}"), ("new/S1.yaml", &rows_in(TEST, 5, 1))];
    assert_contains(&refused(&repo, &moved), "the seal was removed");
    repo.commit(&[("new/seal.json", &repo.read(SEAL))]);
}

#[test]
fn baseline_deals_whole_files_into_even_shards() {
    let repo = staged("", &[]);
    for (name, one, two) in [
        ("a", "ABC", "DEF"),
        ("b", "A", "BCD"),
        ("c", "AB", "C"),
        ("d: \"x\"", "A", "B"),
        ("e", "ABC", ""),
    ] {
        repo.write(&format!("tests/{name}.py"), tests(one, two));
    }
    let summary = repo.sh("git add -A && trueup isolation baseline --shards 3 && trueup check && trueup isolation list");
    let expected = "\
18 sites under 9 keys in 5 files (6 read)
by kind:
    18  os.environ
by class:
    18  transitional-sweep
by shard:
     6  S1
     6  S2
     6  S3
state: transitional";
    assert!(summary.ends_with(expected), "{summary}");
    assert_eq!(repo.read(S1).matches("tests/a.py").count(), 2);
    assert_eq!(repo.sh("trueup isolation baseline"), "");
}

#[test]
fn a_second_baseline_adds_to_the_shard_that_has_the_file() {
    let first = rows_in(TEST, 5, 0) + "owns: [tests/test_a.py]\n";
    let repo = staged(
        "",
        &[(TEST, &tests("ABCDE", "F")), ("tests/b.py", &function("b", "A")), (S1, &first)],
    );
    repo.sh("trueup isolation baseline --shards 1");
    let added = row(TEST, "two", 1)
        .replace("process-bootstrap", "transitional-sweep")
        .replace("Why two must.", "\"\"");
    assert_eq!(repo.read(S1), first.replace("owns", &(added + "owns")));
    repo.stage(&[("tests/b.py", &function("b", "AB"))]);
    repo.sh("trueup isolation baseline && trueup check");
    assert_contains(&repo.read(&format!("{FOLDER}/S2.yaml")), "count: 2");
}
