"""`sync` on 100 branches of Django, beside checking each out and merging it."""

import json

from derived import DERIVED, django
from harness import Bench, Job, expect

BRANCHES = [f"topic{n}" for n in range(100)]


def add_test(branch: str, parent: str) -> str:
    """A commit for `git fast-import`, with no derived file updated."""
    test = f"import django.utils.text\n\n\ndef test_{branch}():\n    pass\n"
    header = f"commit refs/heads/{branch}\ncommitter Dev <dev@example.com> 1 +0000\ndata 0\nfrom {parent}\n"
    return f"{header}M 644 inline tests/basic/test_{branch}.py\ndata {len(test)}\n{test}\n"


def sync(bench: Bench) -> None:
    """Every branch needs a commit, which is the most work that `sync` can have."""
    server = django(bench, DERIVED)
    start = bench.sh(server, "git rev-parse HEAD")
    bench.sh(server, "git fast-import --quiet", "".join(add_test(branch, start) for branch in BRANCHES))
    bench.sh(server, "echo import django >tests/basic/test_main.py; git add -A; trueup write; git commit -qm main")
    clone = bench.folder()
    bench.sh(clone, f"git clone -q {server} .; trueup install; sleep 1; git status")

    command = f"trueup sync --format json main {' '.join(BRANCHES)}"
    expect({branch["status"] for branch in json.loads(bench.sh(clone, command))["branches"]}, {"ready"})
    loop = "for branch; do git checkout -q --detach origin/$branch; git merge -q --no-edit origin/main; done"
    by_hand = {"`git checkout` and `git merge` of each": Job(f"sh -ec '{loop}' - {' '.join(BRANCHES)}", clone)}
    bench.race("`sync`, 100 branches", Job(command, clone), by_hand, 0.2, turns=3)
    bench.row("`sync`, 100 branches, peak memory", bench.peak(Job(command, clone)), "limit", 200, 1, "MB")
