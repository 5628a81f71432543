#!/usr/bin/env python3
"""Time trueup's release binaries beside their peers, check the results, and print the ratios.

Needs cargo, git, pip and GNU time. Everything that it installs stays in the tools folder.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import derived
import generators
import history
import locks
import merges
import servers
import tools
from harness import Bench

SUITES = {
    "hooks": derived.hooks,
    "push": derived.push,
    "census": derived.census,
    "inventory": derived.inventory,
    "rebase": derived.rebase,
    "growth": derived.growth,
    "idle-generators": generators.idle,
    "generators": generators.running,
    "small": merges.small,
    "large": merges.large,
    "shapes": merges.shapes,
    "records": merges.records,
    "locks": locks.locks,
    "corpus": merges.corpus,
    "history": history.replay_and_solve,
    "trees": history.whole_merges,
    "sync": servers.sync,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)} (default: all)")
    parser.add_argument("--tools", type=Path, default=tools.PROJECT / "target/peers", help="the tools folder")
    parser.add_argument("--bin", type=Path, help="time these binaries instead of building")
    parser.add_argument("--corpus", type=Path, help="real merges: FORMAT/CASE/{O,A,B,case.json}")
    args = parser.parse_args()
    if unknown := set(args.suites) - set(SUITES):
        parser.error(f"unknown suite {unknown.pop()}")

    folder = args.tools.resolve()
    path = [args.bin.resolve() if args.bin else tools.build(), *tools.install_peers(folder)]
    with tempfile.TemporaryDirectory(prefix="trueup-bench-") as home:
        bench = Bench(Path(home), path, tools.django(folder), args.corpus)
        print("| Work | trueup | Compared with | Ratio | Target |\n|---|--:|---|--:|---|")
        for name in args.suites or SUITES:
            SUITES[name](bench)
    print(f"\n{bench.missed} targets missed")
    return bool(bench.missed)


if __name__ == "__main__":
    sys.exit(main())
