"""`replay` and `solve`, on a history in which every merge conflicts for git."""

import json
from pathlib import Path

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
