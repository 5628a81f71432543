#!/usr/bin/env python3
"""Breaks a project's files one at a time, and compares the tests that fail with `trueup select`.

Run it in a scratch clone that `trueup init` has set up, with the project's pytest on PATH.
"""

import argparse
import itertools
import json
import random
import re
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

PYTEST = ["pytest", "-q", "--tb=no", "-rfE", "--continue-on-collection-errors", "-p", "no:cacheprovider"]
NO_PART_OF_A_RUN = re.compile(r"^(\.|docs/|examples/)|^[^/]*\.(md|rst)$|/locale/")
CONVENTIONS = re.compile(r"migrations/|management/|templatetags/|settings|urls|admin|apps|conftest|\.(toml|ini|cfg)$")


def output(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def kind(path: str) -> str:
    if CONVENTIONS.search(path):
        return "convention"
    is_among_tests = "tests/" in path
    if path.endswith(".py"):
        return "test code" if is_among_tests else "source"
    return "fixture" if is_among_tests else "data"


def candidates() -> Iterator[str]:
    """A file of each kind in turn, always in the same order."""
    by_kind = defaultdict(list)
    for path in output("git", "ls-files", "-z").split("\0"):
        if Path(path).is_file() and not NO_PART_OF_A_RUN.search(path) and "test-inventory" not in path:
            by_kind[kind(path)].append(path)
    for paths in by_kind.values():
        random.Random(0).shuffle(paths)
    return filter(None, itertools.chain.from_iterable(itertools.zip_longest(*by_kind.values())))


def failing_tests(if_pytest_cannot_start: set[str]) -> set[str]:
    run = subprocess.run(PYTEST, capture_output=True, text=True, check=False)
    failed = set(re.findall(r"^(?:FAILED|ERROR) (\S+)", run.stdout, re.MULTILINE))
    return failed if failed or run.returncode == 0 else if_pytest_cannot_start


def observe(count: int) -> dict[str, list[str]]:
    """For `count` files, the test files that start to fail when it is broken."""
    collected = subprocess.run([*PYTEST, "--collect-only"], capture_output=True, text=True, check=False).stdout
    every_file = set(re.findall(r"^(\S+?)::", collected, re.MULTILINE))
    failing_anyway = failing_tests(every_file)
    observed: dict[str, list[str]] = {}
    for path in candidates():
        sound = Path(path).read_bytes()
        Path(path).write_bytes(sound + b"\nraise RuntimeError\n" if path.endswith(".py") else b"{% \xff broken")
        try:
            failing = failing_tests(every_file) - failing_anyway
        finally:
            Path(path).write_bytes(sound)
        # A broken conftest.py is reported as its folder.
        places = {test.split("::")[0] for test in failing}
        if files := sorted(file for file in every_file if any(map(Path(file).is_relative_to, places))):
            observed[path] = files
        if len(observed) == count:
            break
    return observed


def judge(observed: dict[str, list[str]]) -> bool:
    def jobs(path: str) -> set[str]:
        matrix = json.loads(output("trueup", "select", "--format", "github", path))
        return {test for job in matrix["include"] for test in job["tests"]}

    every_file = output("trueup", "select", "--tests", ".").splitlines()
    selected_shares, failing_shares, misses = [], [], 0
    for path, failing in observed.items():
        selected = output("trueup", "select", "--tests", path).splitlines()
        missed = sorted(set(failing) - (set(selected) & jobs(path)))
        print(f"{kind(path):10} {len(failing):3} fail {len(selected):3} selected  {path}", *missed, sep="\n  MISSED ")
        selected_shares.append(len(selected) / len(every_file))
        failing_shares.append(len(failing) / len(every_file))
        misses += len(missed)
    print(
        f"{len(observed)} breakages, {misses} missed; of {len(every_file)} test files, a mean of",
        f"{statistics.mean(failing_shares):.0%} fail and {statistics.mean(selected_shares):.0%} are selected",
    )
    return misses == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("record", type=Path, help="where the failures are kept, so that a second run only selects")
    parser.add_argument("--count", type=int, default=30, help="how many breakages must make a test fail")
    arguments = parser.parse_args()
    if not arguments.record.exists():
        arguments.record.write_text(json.dumps(observe(arguments.count), indent=1))
    sys.exit(0 if judge(json.loads(arguments.record.read_text())) else 1)


if __name__ == "__main__":
    main()
