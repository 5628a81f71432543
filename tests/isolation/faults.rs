//! Each thing that the gate refuses, and how it says so.

use super::*;
use crate::sandbox::assert_contains;

/// What `check` says of one site in `one`, under this shard.
fn verdict(shard: &str) -> String {
    staged("", &[(TEST, &function("one", "A")), (S1, shard)]).fails(1, "trueup check")
}

fn one_row() -> String {
    shard(&[row(TEST, "one", 1)])
}

#[test]
fn a_fault_reads_like_a_compilers() {
    let repo = staged(
        "",
        &[(TEST, "import os\nclass A:\n    def b(self):\n        os.chdir('/')\n"), (S1, "")],
    );
    let expected = "\
tests/test_a.py:4: error[isolation]: `A.b` changes cwd by hand, and no row allows it
    4 | os.chdir('/')
  help: use `monkeypatch.chdir` or `contextlib.chdir`, so that the change is undone after the test
";
    assert_eq!(repo.fails(1, "trueup check"), expected);
}

#[test]
fn each_kind_has_its_advice() {
    let source = "os.environ.clear()\nsys.path.pop()\nsys.modules.clear()\nsys.argv = []\n";
    let said = staged("", &[(TEST, source)]).fails(1, "trueup check");
    for advice in
        ["setenv", "patch.dict", "syspath_prepend", "setitem", "setattr", "isolation baseline"]
    {
        assert_contains(&said, advice);
    }
}

#[test]
fn the_count_must_be_exact() {
    assert_contains(&verdict(&shard(&[row(TEST, "one", 0)])), "its row allows 0, not 1");
    assert_contains(&verdict(&shard(&[row(TEST, "one", 2)])), "-    count: 2\n+    count: 1\n");
}

#[test]
fn one_key_has_one_row() {
    assert_contains(&verdict(&(one_row() + &row(TEST, "one", 1))), "S1.yaml:10: error");
    let other = format!("{FOLDER}/S2.yaml");
    let repo = staged("", &[(TEST, &function("one", "A")), (S1, &one_row()), (&other, &one_row())]);
    assert_contains(&repo.fails(1, "trueup check"), "two rows; the other is in shard S1");
}

#[test]
fn a_row_needs_a_shard_that_owns_it_a_known_class_and_a_reason() {
    assert_contains(&verdict(&(one_row() + "owns: [tests/b.py]")), "does not own tests/test_a.py");
    assert_contains(&verdict(&one_row().replace("process-", "")), "unknown class `bootstrap`");
    for empty in ["", "' '", "~"] {
        assert_contains(&verdict(&one_row().replace("Why one must.", empty)), "has no reason");
    }
}

#[test]
fn rows_pass_as_people_write_and_save_them() {
    let repo = staged("", &[(TEST, &function("one", "A"))]);
    for shard in [
        one_row() + "    ticket: 12\nowns: [tests/test_a.py]",
        one_row().replace("process-bootstrap", "deferred-4711"),
        one_row().replace("process-bootstrap", "transitional-sweep").replace("Why one must.", ""),
        format!("\u{feff}{}", one_row().replace('\n', "\r\n\r\n").replace("Why", "Почему")),
    ] {
        repo.stage(&[(S1, &shard)]);
        assert_eq!(repo.sh("trueup check"), "");
    }
}

#[test]
fn a_malformed_shard_or_seal_is_a_fault_with_its_line() {
    let repo = staged("", &[(TEST, &function("one", "A"))]);
    for (old, new, place) in [
        ("os.environ", "environ", "S1.yaml:6:"),
        ("count: 1", "count: -1", "S1.yaml:7:"),
        ("    count: 1\n", "", "S1.yaml:4:"),
        ("    count", "\tcount", "S1.yaml:7:"),
    ] {
        repo.stage(&[(S1, &one_row().replace(old, new))]);
        assert_contains(&repo.fails(1, "trueup check"), place);
        assert_contains(&repo.fails(1, "trueup isolation baseline"), place);
        assert_contains(&repo.sh("trueup isolation list 2>&1"), place);
    }
    repo.stage(&[(S1, &one_row()), (SEAL, "{\"caps\": ")]);
    assert_contains(&repo.fails(1, "trueup check"), "seal.json:1: error");
}

#[test]
fn write_says_why_the_allowlist_cannot_shrink_and_writes_the_rest() {
    let repo = staged("", &[(TEST, &tests("AB", "C")), (S1, &rows_in(TEST, 2, 0))]);
    assert_eq!(repo.sh("trueup write 2>&1"), "", "red, but with nothing to shrink");

    repo.stage(&[(".trueup.yml", "isolation:\ninventory:\n"), (TEST, &tests("A", "C"))]);
    let said = repo.fails(1, "trueup write");
    for part in ["staged tests/test-inventory.json", "`two` changes os.environ", "is not shrunk"] {
        assert_contains(&said, part);
    }
    assert_eq!(repo.read(S1), rows_in(TEST, 2, 0));
}

#[test]
fn a_file_must_parse_unless_it_is_excluded() {
    let files = [(TEST, "\ndef (:\n")];
    assert_contains(&staged("", &files).fails(1, "trueup check"), "tests/test_a.py:2: error");
    staged("exclude: ['**/test_a.py']", &files).sh("trueup check");
}

#[test]
fn too_few_files_are_a_fault_and_cost_no_row() {
    let repo = staged("include: [test/*.py]", &[(TEST, &function("one", "A")), (S1, &one_row())]);
    assert_contains(&repo.fails(1, "trueup write; trueup check"), "too few files: 0");
    assert_eq!(repo.read(S1), one_row());
    assert_contains(&staged("min_files: 2", &[]).fails(1, "trueup check"), "`min_files` is 2");
}

#[test]
fn an_owned_variable_may_be_set_but_not_removed() {
    let source = "os.environ['A'] = a\nos.environ.setdefault('A', a)\ndel os.environ['A']\nos.environ['B'] = b\n";
    let repo = staged("owned_env: [A]", &[(TEST, source)]);
    let listed: serde_json::Value =
        serde_json::from_str(&repo.sh("trueup isolation list --format json")).unwrap();
    let site = |line, text| serde_json::json!({"file": TEST, "qualname": "<module>", "kind": "os.environ", "line": line, "text": text});
    assert_eq!(
        listed,
        serde_json::json!([site(3, "del os.environ['A']"), site(4, "os.environ['B'] = b")])
    );
    // The cached sites know nothing of the setting.
    repo.stage(&[(".trueup.yml", "isolation:\n")]);
    assert_contains(&repo.sh("trueup isolation list"), "4 sites under 1 key in 1 file");
}
