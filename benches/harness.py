"""Timing whole processes in a scratch HOME, and printing one row for each comparison."""

import os
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

GIT_CONFIG = Path(__file__).parent.parent / "tests/gitconfig"


@dataclass
class Job:
    """A command to time. `before` and `after` run around each turn, off the clock."""

    command: str
    folder: Path
    before: Callable[[], object] = lambda: None
    after: Callable[[], object] = lambda: None
    exits: tuple[int, ...] = (0,)

    def after_a_pause(self) -> "Job":
        """As people meet it. A loop keeps memory and caches warm that a few seconds leave cold."""

        def before() -> None:
            self.before()
            time.sleep(3)

        return replace(self, before=before)


class Bench:
    def __init__(self, home: Path, path: list[Path], django: Path, corpus: Path | None) -> None:
        self.home, self.django, self.corpus = home, django, corpus
        self.missed = 0
        search = os.pathsep.join([*map(str, path), os.environ["PATH"]])
        self.env = {"HOME": str(home), "PATH": search, "GIT_CONFIG_NOSYSTEM": "1", "GIT_EDITOR": "true"}
        shutil.copyfile(GIT_CONFIG, home / ".gitconfig")

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.home))

    def sh(self, folder: Path, lines: str, stdin: str = "") -> str:
        done = subprocess.run(
            ["bash", "-ec", lines], cwd=folder, env=self.env, input=stdin, capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise SystemExit(f"`{lines}` failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        return done.stdout.strip()

    def once(self, job: Job, wrapper: tuple[str, ...] = ()) -> float:
        """Return the milliseconds from start to exit."""
        program, *arguments = (*wrapper, *shlex.split(job.command))
        command = [shutil.which(program, path=self.env["PATH"]) or program, *arguments]
        job.before()
        quiet = subprocess.DEVNULL
        start = time.perf_counter()
        code = subprocess.call(command, cwd=job.folder, env=self.env, stdin=quiet, stdout=quiet, stderr=quiet)
        elapsed = time.perf_counter() - start
        if code not in job.exits:
            raise SystemExit(f"`{job.command}` exited with {code}")
        job.after()
        return elapsed * 1000

    def times(self, *jobs: Job, turns: int = 21) -> list[float]:
        """Return each job's median. They take turns, so that noise falls on all alike."""
        rounds = [[self.once(job) for job in jobs] for _ in range(1 + turns)]
        return [statistics.median(column) for column in zip(*rounds[1:], strict=True)]

    def peak(self, job: Job) -> float:
        """Return the peak resident megabytes. Measured from here, they would include Python's own."""
        log = self.home / "peak"
        self.once(job, ("time", "--format=%M", f"--output={log}"))
        return int(log.read_text().split()[-1]) / 1024

    def row(self, work: str, ours: float, other: str, theirs: float, most: float | None, unit: str = "ms") -> None:
        """`most` is the highest ratio that meets the target."""
        ratio = ours / theirs
        missed = most is not None and ratio > most
        self.missed += missed
        target = "" if most is None else f"≤ {most:g}{', missed' * missed}"
        print(f"| {work} | {ours:.1f} {unit} | {other}: {theirs:.1f} {unit} | {ratio:.2f} | {target} |", flush=True)

    def race(self, work: str, ours: Job, peers: dict[str, Job], most: float | None, turns: int = 21) -> None:
        """Compare with the fastest of the peers."""
        own, *others = self.times(ours, *peers.values(), turns=turns)
        fastest, name = min(zip(others, peers, strict=True))
        self.row(work, own, name, fastest, most)

    def growth(self, work: str, small: Job, tenfold: Job) -> None:
        before, after = self.times(small, tenfold, turns=5)
        self.row(f"{work}, time", after, "a tenth of it", before, 12)
        self.row(f"{work}, memory", self.peak(tenfold), "a tenth of it", self.peak(small), 12, "MB")


def expect(actual: object, wanted: object) -> None:
    if actual != wanted:
        raise SystemExit(f"wrong result: {actual!r:.300} is not {wanted!r:.300}")
