"""What generators add to a commit: when it touches none of their inputs, and when it does."""

import itertools
import os
from pathlib import Path

from derived import EDITED, django
from harness import Bench, Job, expect

APPS = ["admin", "auth", "contenttypes", "flatpages", "gis", "humanize", "sessions", "sites"]
LIST = "[sh, -c, 'find . -type f | sort']"
TEN = "generators:\n" + "".join(
    f"  - {{output: lists/{number}, run: {LIST}, inputs: ['{pattern}']}}\n"
    for number, pattern in enumerate([*(f"django/contrib/{app}/**/*.py" for app in APPS), "docs/**/*.txt", "**/*.css"])
)
EACH = "generators:\n  - {each: 'logs/*', output: status.json, run: [wc, -l, events.jsonl], inputs: [events.jsonl]}\n"
XTASK = {
    "Cargo.toml": '[package]\nname = "xtask"\nedition = "2024"\n',
    "Cargo.lock": 'version = 4\n\n[[package]]\nname = "xtask"\nversion = "0.0.0"\n',
    "src/main.rs": 'fn main() { std::fs::copy("data/0/0.txt", "gen/out").unwrap(); }\n',
}
edits = itertools.count()


def adopt(bench: Bench, repo: Path, files: dict[str, str]) -> Path:
    for path, text in files.items():
        (repo / path).parent.mkdir(parents=True, exist_ok=True)
        (repo / path).write_text(text)
    bench.sh(repo, "git init -q; git add -A; trueup trust; trueup init; trueup install; git commit -qm adopt")
    bench.sh(repo, "git gc -q; sleep 1; git update-index --refresh; sync")
    return repo


def after_edit(bench: Bench, command: str, repo: Path, path: str) -> Job:
    return Job(command, repo, lambda: bench.sh(repo, f"echo '# {next(edits)}' >>{path}; git add {path}"))


def idle(bench: Bench) -> None:
    """Only pre-commit does any work here, and timed alone it is not drowned in git's noise."""
    logs = {f"logs/{n}/{name}": f"{n}\n" for n in range(400) for name in ("events.jsonl", "meta.json", "spec.md")}
    none = after_edit(bench, "trueup-pre-commit", adopt(bench, django(bench, "{}"), logs), EDITED)
    for work, config, most in [("10 generators", TEN, 2), ("a generator in 400 folders", EACH, 15)]:
        repo = adopt(bench, django(bench, "{}"), {**logs, ".trueup.yml": config})
        ours, without = bench.times(after_edit(bench, "trueup-pre-commit", repo, EDITED), none, turns=41)
        bench.row(f"Added by {work}, no input touched", ours - without, "limit", most, 1)


def added_to_tool(bench: Bench, work: str, files: dict[str, str], settings: str, command: str) -> None:
    """Compare with the same commit where no generator is declared, plus the warm tool by hand."""
    config = f"generators:\n  - {{writes: ['gen/**'], run: [sh, -c, '{command}'], inputs: ['data/**'], {settings}}}\n"
    files = {**files, "gen/out": "", ".gitignore": "/target\n"}
    repo, plain = (adopt(bench, bench.folder(), {**files, ".trueup.yml": text}) for text in (config, "{}"))
    commits = [after_edit(bench, "git commit -qm edit", clone, "data/0/0.txt") for clone in (repo, plain)]
    ours, commit, tool = bench.times(*commits, Job(f"sh -c '{command}'", plain))
    expect(bench.sh(repo, "git status -s; git show HEAD:gen/out"), bench.sh(repo, "cat data/0/0.txt"))
    bench.row(f"Added to {work}", ours - commit - tool, "limit", 40, 1)


def running(bench: Bench) -> None:
    def data(count: int) -> dict[str, str]:
        return {f"data/{n // 50}/{n}.txt": f"{n}\n" for n in range(count)}

    copy = "cp data/0/0.txt gen/out"
    added_to_tool(bench, "a tool with 10 inputs", data(10), "", copy)
    added_to_tool(bench, "a tool with 5,000 inputs", data(5000), "", copy)
    added_to_tool(bench, "the same, with `setup`", data(5000), "setup: ['true']", copy)
    # A build from scratch would take many times the limit.
    bench.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    cargo = "setup: [cargo, fetch], tools: ['Cargo.*', 'src/**']"
    added_to_tool(bench, "a warm `cargo run`", data(10) | XTASK, cargo, "cargo run --quiet")
