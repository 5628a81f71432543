//! Configurations and approvals as version 0.1.0 stored them.

use super::script;
use crate::sandbox::Sandbox;

const CONFIG: &str = r#"
generators:
  - output: docs/index.md
    run: [sh, -e, ./make.sh]
    tools: [./make.sh, "lib/*"]
    inputs: ["docs/**/*.md"]
  - output: app/[id].txt
    run: [./bin/make.py]
    inputs: ["bin/**"]
    timeout: 5
  - {output: plain, run: [env, echo, "é \"quoted\""]}
"#;

const FILES: &str = r"
    write make.sh 'cat docs/*.md lib/*\n'; write lib/x 'x\n'; write docs/a.md 'a\n'
    write bin/make.py '#!/bin/sh\necho made\n'; write bin/data.py ''; chmod +x bin/make.py; git add -A";

/// What its `trueup trust` left in `.git/trueup/trusted`.
const APPROVALS: &str = "02cc703c7de4d9458f5c6c4a97c567454fb6c607 \
    045a3b548620c95c994e0b6daf606a5998d22613 \
    17c1c96d7a0ad2c75b2681de2d4b08c3e2560d38";

#[test]
fn stored_approvals_hold() {
    let repo = Sandbox::new();
    repo.write(".trueup.yml", CONFIG);
    // Its cache held whole results, which are not to be believed.
    script(
        &repo,
        &format!(
            r#"{FILES}
            mkdir -p .git/trueup/{{trusted,cache/generated}}; echo wrong >.git/trueup/cache/generated/0
            (cd .git/trueup/trusted; touch {APPROVALS})
            trueup install; save; is_true; equal "$(cat docs/index.md app/* plain | xargs)" 'a x made é quoted'
            says 0 'nothing was waiting' trueup trust"#
        ),
    );
}
