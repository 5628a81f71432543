//! The census, the runtime file, a shard and the seal, as version 0.1.0 wrote them.

use crate::sandbox::Sandbox;

#[rustfmt::skip]
const FILES: &[(&str, &str)] = &[
    (".github/ci-consumer-census.json", r#"{
  "description": "The watched paths that each test module consumes outside its own roots; regenerate it with `trueup write census`.",
  "generated_by": "trueup",
  "modules": {
    "a": {
      "consumes": [
        {
          "path": "packs/one.yml",
          "provenance": "runtime",
          "via": "tests/a/test_a.py"
        },
        {
          "path": "packs/two.yml",
          "provenance": "static-literal",
          "via": "tests/a/test_a.py"
        },
        {
          "path": "src/app/__init__.py",
          "provenance": "static-import",
          "via": "tests/a/test_a.py"
        }
      ]
    }
  },
  "schema_version": 1
}
"#),
    (".github/ci-consumer-runtime.json", r#"{
  "description": "The watched files that each test file opens when it runs; refresh it with `trueup census capture`.",
  "generated_by": "trueup",
  "opens": {
    "tests/a/test_a.py": [
      "packs/one.yml"
    ]
  },
  "schema_version": 1
}
"#),
    (".trueup.yml", r#"census:
  runnable: ["**/test*.py"]
  router: none
  capture: PYTHONPATH=src python3 tests/a/test_a.py
isolation:
  allowlist: allowed
"#),
    ("allowed/S1.yaml", r#"shard: S1
rows:
  - file: tests/a/test_a.py
    qualname: "<module>"
    kind: cwd
    count: 1
    class: leak-sentinel
    reason: It must.
"#),
    ("allowed/seal.json", r#"{
  "caps": {
    "leak-sentinel": 1
  }
}
"#),
    ("packs/one.yml", ""),
    ("packs/two.yml", ""),
    ("src/app/__init__.py", ""),
    ("tests/a/test_a.py", r#"import os, app
os.chdir(".")
open("packs/" + "one.yml".lower()).close()
str("packs/two.yml")
"#),
];

#[test]
fn they_are_read_whole_and_are_still_true() {
    let sandbox = Sandbox::new();
    sandbox.commit(FILES);
    assert_eq!(sandbox.sh("trueup check; trueup write; git status --porcelain"), "");
    assert_eq!(sandbox.sh("trueup select --tests packs/one.yml 2>&1"), "tests/a/test_a.py");
    assert!(sandbox.sh("trueup isolation list").ends_with("state: sealed"));
}
