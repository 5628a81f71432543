# For pre-commit and prek. Merges and rebases also need `trueup install`: see docs/installation.md.
# They build a `python` hook with Cargo.lock (through maturin), but a `rust` hook without it.
- id: trueup
  name: trueup
  description: Regenerate and stage the derived files, and run the gates
  entry: trueup-pre-commit
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"

- id: trueup-check
  name: trueup check
  description: Fail on a stale derived file or a gate fault, and change nothing
  entry: trueup check
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"
