"""Whole merges: `trueup merge` on Django; `replay` and `solve` on a history in which git always conflicts."""

import json
from pathlib import Path

from derived import DERIVED, django
from documents import DOCUMENTS
from harness import Bench, Job, expect

FILES = [DOCUMENTS[driver] for driver in ("json", "yaml", "toml", "changelog")]


def history(bench: Bench, merges: int) -> Path:
    """A chain of diamonds. The branches `ours` and `theirs` are the sides of the last."""

    def commit(branch: str, size: int, edits: tuple[bool, bool], *parents: str) -> str:
        links = "".join(
            f"{verb} refs/heads/{parent}\n" for verb, parent in zip(("from", "merge"), parents, strict=False)
        )
        texts = {path: text(size, *edits) for path, text in FILES}
        files = "".join(f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in texts.items())
        return f"commit refs/heads/{branch}\ncommitter Dev <dev@example.com> 1 +0000\ndata 0\n{links}{files}\n"

    stream = "".join(
        commit("main", size, (False, False))
        + commit("ours", size, (True, False), "main")
        + commit("theirs", size, (False, True), "main")
        + commit("main", size, (True, True), "ours", "theirs")
        for size in (20 + n % 20 for n in range(merges))
    )
    repo = bench.folder()
    bench.sh(repo, "git init -q; git fast-import --quiet; git reset -q --hard", stream)
    return repo


def replay_and_solve(bench: Bench) -> None:
    short, long = history(bench, 100), history(bench, 1000)
    expect(json.loads(bench.sh(long, "trueup replay --format json"))["merges"], 1000)
    remerge = {"`git log --remerge-diff`": Job("git log --merges --remerge-diff --name-only", long)}
    bench.race("`replay`, 1,000 merges", Job("trueup replay", long), remerge, None, turns=3)
    bench.growth("`replay`, 1,000 merges", Job("trueup replay", short), Job("trueup replay", long))

    def conflict() -> None:
        bench.sh(short, "git reset -q --hard; git switch -q ours; ! git merge theirs")

    solve = Job("trueup solve", short, conflict, lambda: bench.sh(short, "git diff --quiet --cached main"))
    each = Job(
        f"sh -c 'for file in {' '.join(path for path, _ in FILES)}; do mergiraf solve $file; done'",
        short,
        conflict,
        exits=(0, 1, 2, 255),
    )
    bench.race("`solve`, four files", solve, {"`mergiraf solve` on each": each}, None, turns=5)


def whole_merges(bench: Bench) -> None:
    """Both sides add a test to Django, so that the count and the census must be made anew."""
    repo = django(bench, DERIVED)

    def side(branch: str, module: str) -> str:
        test = f"tests/basic/test_{branch}.py"
        return f"git switch -qC {branch} base; echo 'import {module}' >{test}; git add {test}; git commit -qm {branch}"

    bench.sh(repo, "trueup install; git tag base")
    bench.sh(repo, f"{side('theirs', 'django.contrib.gis')}; {side('ours', 'django.contrib.sites')}")
    # A server's copy: its `git merge-tree` starts no driver.
    server, worktree = bench.folder(), bench.home / "fresh-worktree"
    bench.sh(repo, f"git clone -q --bare . {server}")
    merge = Job("trueup merge ours theirs", server)
    own, plain = bench.times(merge, Job("git merge-tree --write-tree ours theirs", server, exits=(0, 1)))
    bench.row("`trueup merge` beyond `git merge-tree`, Django", own - plain, "limit", 30, 1)

    tree = bench.sh(server, merge.command)

    def compare_and_remove() -> None:
        expect(bench.sh(worktree, "git rev-parse HEAD^{tree}"), tree)
        bench.sh(repo, f"git worktree remove {worktree}")

    add = f"git worktree add -q --detach {worktree} ours"
    by_git = Job("git merge -q --no-edit theirs", worktree, lambda: bench.sh(repo, add), compare_and_remove)
    bench.race(
        "`trueup merge`, Django", merge, {"`git merge` in a fresh worktree, checkout aside": by_git}, 0.5, turns=5
    )
