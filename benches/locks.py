"""Lock files in which each side adds a package at the same place."""

import json

from harness import Bench, Job, expect
from merges import PEERS, Merge

# Each package with those that it needs. The project is `app`.
Graph = dict[str, list[str]]
HASH = "0123456789abcdef" * 4


def graph(count: int, ours: bool, theirs: bool) -> Graph:
    names = [f"package-{n:05}" for n in range(count)]
    added = ["theirs"] * theirs + ["unit"] * ours
    needs = {name: names[n + 1 : n + 4] for n, name in enumerate(names)}
    return {"app": names[::50] + added} | needs | {name: names[-1:] for name in added}


def cargo(count: int, ours: bool, theirs: bool) -> str:
    def entry(name: str, needs: list[str]) -> str:
        origin = f'source = "registry+https://example.com/index"\nchecksum = "{HASH}"\n' * (name != "app")
        listed = "dependencies = [\n" + "".join(f' "{it}",\n' for it in needs) + "]\n"
        return f'\n[[package]]\nname = "{name}"\nversion = "1.0.0"\n{origin}{listed * bool(needs)}'

    return "version = 4\n" + "".join(entry(*package) for package in graph(count, ours, theirs).items())


def npm(count: int, ours: bool, theirs: bool) -> str:
    packages = {
        f"node_modules/{name}" * (name != "app"): {
            "version": "1.0.0",
            "integrity": f"sha512-{HASH}",
            "dependencies": dict.fromkeys(needs, "^1.0.0"),
        }
        for name, needs in graph(count, ours, theirs).items()
    }
    return json.dumps({"name": "app", "lockfileVersion": 3, "packages": packages}, indent=2) + "\n"


def by_structure(bench: Bench) -> None:
    for driver, path, text in (("toml", "Cargo.lock", cargo), ("json", "package-lock.json", npm)):
        merge = Merge.of(bench, driver, path, text, 4000)
        bench.race(f"1 MB {path}", merge.ours(), merge.peers(PEERS), 0.5, turns=5)
        bench.growth(f"10 MB {path}", merge.ours(), Merge.of(bench, driver, path, text, 40_000).ours())


def by_manager(bench: Bench) -> None:
    """A stand-in for Poetry answers at once, so that the time is trueup's own."""

    def lock(*names: str) -> str:
        files = 'files = [{file = "a.whl"}]'
        entries = (f'[[package]]\nname = "{name}"\nversion = "1.0"\n{files}\n\n' for name in names)
        return f'{"".join(entries)}[metadata]\ncontent-hash = "{len(names)}{names[-1]}"\n'

    repo, programs, old = bench.folder(), bench.folder(), [f"package-{n:03}" for n in range(300)]
    finished = lock(*old, "theirs", "unit")
    (programs / "finished").write_text(finished)
    (programs / "poetry").write_text(f"#!/bin/sh\ncp {programs}/finished poetry.lock\n")
    (programs / "poetry").chmod(0o755)
    commit = "cat >poetry.lock; git add -A; git commit -qm lock"
    bench.sh(repo, f"git init -q; {commit}; trueup init; trueup install; trueup trust; git commit -qm up", lock(*old))
    bench.sh(repo, f"git branch base; git switch -qc theirs; {commit}", lock(*old, "theirs"))
    bench.sh(repo, f"git switch -qc ours base; {commit}", lock(*old, "unit"))

    merge = Job(
        f"env PATH={programs}:{bench.env['PATH']} git merge -q --no-edit theirs",
        repo,
        lambda: bench.sh(repo, "git switch -q --detach ours"),
        lambda: expect((repo / "poetry.lock").read_text(), finished),
    )
    bench.row("`git merge` around a package manager, 300 packages", bench.times(merge)[0], "limit", 150, 1)


def locks(bench: Bench) -> None:
    by_structure(bench)
    by_manager(bench)
