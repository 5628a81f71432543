"""The drivers, called as git calls them."""

import json
import shlex
from pathlib import Path

from documents import DOCUMENTS, Text, log, numbers, services, shuffled, template
from harness import Bench, Job, expect

PEERS = {
    "weave": "weave-driver O A B 7 {path}",
    "mergiraf": "mergiraf merge --git O A B --path-name {path}",
}
LINE_MERGE = {"`git merge-file`": "git merge-file A O B"}
ANY_EXIT = tuple(range(128))


class Merge:
    def __init__(self, bench: Bench, driver: str, path: str, sides: list[bytes], merged: bytes | None) -> None:
        self.folder, self.driver, self.path = bench.folder(), driver, shlex.quote(path)
        self.sides, self.merged = sides, merged
        for name, side in zip("OAB", sides, strict=True):
            (self.folder / name).write_bytes(side)

    @classmethod
    def generated(cls, bench: Bench, driver: str, size: int) -> "Merge":
        return cls.of(bench, driver, *DOCUMENTS[driver], size)

    @classmethod
    def of(cls, bench: Bench, driver: str, path: str, text: Text, size: int) -> "Merge":
        *sides, merged = (text(size, ours, theirs).encode() for theirs in (False, True) for ours in (False, True))
        return cls(bench, driver, path, sides, merged)

    def restore(self) -> None:
        # A new file, as git's is.
        (self.folder / "A").unlink()
        (self.folder / "A").write_bytes(self.sides[1])

    def ours(self) -> Job:
        command = f"merge-driver-{self.driver} O A B --path {self.path}"
        if self.merged is None:
            return Job(command, self.folder, self.restore, exits=(0, 1))
        return Job(command, self.folder, self.restore, lambda: expect((self.folder / "A").read_bytes(), self.merged))

    def peers(self, commands: dict[str, str]) -> dict[str, Job]:
        return {
            name: Job(command.format(path=self.path), self.folder, self.restore, exits=ANY_EXIT)
            for name, command in commands.items()
        }

    def check_memory(self, bench: Bench, work: str) -> None:
        limit = 10 * sum(map(len, self.sides)) / 2**20 + 10
        bench.row(f"{work}, peak memory", bench.peak(self.ours()), "limit", limit, 1, "MB")


def small(bench: Bench) -> None:
    for driver in ("json", "jsonl", "yaml", "toml", "changelog"):
        merge = Merge.generated(bench, driver, 20)
        bench.race(f"3 kB merge, {driver}", merge.ours(), merge.peers(PEERS), 0.5, turns=101)


def large(bench: Bench) -> None:
    for driver in ("json", "jsonl", "yaml", "toml", "changelog"):
        merge = Merge.generated(bench, driver, 6000)
        # Neither peer reads JSON Lines, so there the floor is git's line merge.
        peers, most = (LINE_MERGE, 2) if driver == "jsonl" else (PEERS, 0.5)
        bench.race(f"1 MB merge, {driver}", merge.ours(), merge.peers(peers), most, turns=5)
        merge.check_memory(bench, f"1 MB merge, {driver}")
        bench.growth(f"10 MB merge, {driver}", merge.ours(), Merge.generated(bench, driver, 60_000).ours())


def shapes(bench: Bench) -> None:
    """Files of short values, which cost the most for their size."""
    appended = Merge.of(bench, "jsonl", "log.jsonl", log, 18_000)
    bench.race("1 MB log, both sides append", appended.ours(), appended.peers(LINE_MERGE), None)
    appended.check_memory(bench, "1 MB log")
    manifests = Merge.of(bench, "yaml", "services.yaml", services, 12_000)
    bench.race("1 MB of Kubernetes manifests", manifests.ours(), manifests.peers(PEERS), 0.5, turns=3)
    manifests.check_memory(bench, "1 MB of Kubernetes manifests")
    for work, driver, text, size in (
        ("shuffled records", "json", shuffled, 6000),
        ("numbers", "json", numbers, 250_000),
        ("a template", "yaml", template, 16_000),
    ):
        some, many = (Merge.of(bench, driver, f"data.{driver}", text, count) for count in (size, 10 * size))
        bench.growth(f"10 MB of {work}", some.ours(), many.ours())


def records(bench: Bench) -> None:
    for driver in ("event-log", "issue-matrix"):
        tiny, some, many = (Merge.generated(bench, driver, size) for size in (20, 10_000, 100_000))
        bench.row(f"20 records, {driver}", bench.times(tiny.ours(), turns=101)[0], "limit", 3, 1)
        tiny.check_memory(bench, f"20 records, {driver}")
        many.check_memory(bench, f"100,000 records, {driver}")
        bench.growth(f"100,000 records, {driver}", some.ours(), many.ours())


def corpus(bench: Bench) -> None:
    def load(case: Path) -> Merge:
        about = json.loads(case.read_text())
        driver = about["format"].replace("markdown", "changelog")
        return Merge(bench, driver, about["path"], [(case.parent / side).read_bytes() for side in "OAB"], None)

    if bench.corpus:
        merges = map(load, sorted(bench.corpus.glob("*/*/case.json")))
        times = [bench.times(merge.ours(), *merge.peers(PEERS).values(), turns=1) for merge in merges]
        ours, weave, _ = map(sum, zip(*times, strict=True))
        bench.row(f"{len(times)} real merges", ours, "weave", weave, 0.2)
        slow = sum(own > min(peers) / 2 for own, *peers in times)
        bench.row("Of those, over half the faster peer's time", slow, "limit", 99, 1, "merges")
