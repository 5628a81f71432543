# shellcheck shell=bash
# main:  base main1
# topic: base topic1 topic2 plain
# other: base other1
# early: base early1 early2     early1 conflicts with main
# late:  base late1 late2       late2 conflicts with main

cat >.trueup.yml <<'END'
inventory:
  include: ["tests/**/test_*.py"]
census:
generators:
  - output: docs/tests.md
    run: [sh, list.sh]
    tools: [list.sh]
    inputs: ["tests/unit/*.py", tests/test-inventory.json]
END
cat >.gitattributes <<'END'
tests/test-inventory.json merge=trueup-inventory
.github/ci-consumer-census.json merge=trueup-census
docs/tests.md merge=trueup-generated
END
echo 'cat tests/*.json; ls tests/unit' >list.sh
echo draft >notes
set_title base
git add .
trueup trust
trueup install
commit_test base
for branch in topic other early late; do git branch $branch; done

set_title main && commit_test main1
git switch -q topic && commit_test topic1 && commit_test topic2 && commit_file plain
git switch -q other && commit_test other1
git switch -q early && set_title early && commit_test early1 && commit_test early2
git switch -q late && commit_test late1 && set_title late && commit_test late2
