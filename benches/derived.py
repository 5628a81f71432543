"""The hooks and the commands on derived files, mostly on Django's sources."""

import functools
import itertools
import shlex
import shutil
from pathlib import Path

from harness import Bench, Job, expect

DERIVED = """\
inventory:
  include: ["tests/**/test*.py"]
census:
  watch: ["django/**"]
  import_roots: ["."]
"""
ISOLATION = """\
isolation:
  exclude: ["**/tests_syntax_error.py"]
"""
IDLE_HOOK = """\
repos:
  - repo: local
    hooks:
      - {id: idle, name: idle, entry: "true", language: system}
"""
CENSUS = ".github/ci-consumer-census.json"
EDITED = "tests/basic/tests.py"
RUFF = "ruff analyze graph --detect-string-imports --min-dots 1"
edits = itertools.count()


@functools.cache
def django_origin(bench: Bench) -> Path:
    origin = bench.folder()
    bench.sh(origin, f"tar --no-same-owner --strip-components=1 -xzf {shlex.quote(str(bench.django))}")
    (origin / ".pre-commit-config.yaml").write_text(IDLE_HOOK)
    bench.sh(origin, "git init -q; git add -A; git commit -qm django; git gc -q")
    return origin


def django(bench: Bench, config: str) -> Path:
    """A clone whose derived files are true and committed. No hooks are installed."""
    repo = bench.folder()
    bench.sh(repo, f"git clone -q {shlex.quote(str(django_origin(bench)))} .")
    (repo / ".trueup.yml").write_text(config)
    baseline = "trueup isolation baseline" if ISOLATION in config else ""
    bench.sh(repo, f"git add -A; trueup init\n{baseline}\ngit add -A; trueup write; git commit -qm trueup")
    # Git reads every file again while the index is no newer than they are.
    bench.sh(repo, "sleep 1; git update-index --refresh; git status; sync")
    return repo


def hooks(bench: Bench) -> None:
    repo = django(bench, DERIVED + ISOLATION)
    original = (repo / EDITED).read_text()

    def edit(line: str = "") -> None:
        (repo / EDITED).write_text(f"{original}{line}\n# edit {next(edits)}\n")
        bench.sh(repo, f"git checkout -q HEAD {CENSUS}; git add {EDITED}")

    def expect_staged(*paths: str) -> None:
        expect(bench.sh(repo, "trueup check; git diff --quiet; git diff --cached --name-only").split(), list(paths))

    prek = {"`prek run`, idle hook": Job("prek run", repo, edit)}
    edited = Job("trueup-pre-commit", repo, edit, lambda: expect_staged(EDITED))
    bench.race("Pre-commit, one test edited", edited, prek, 0.25)
    rested = {name: job.after_a_pause() for name, job in prek.items()}
    bench.race("The same, after a pause", edited.after_a_pause(), rested, 0.5, turns=7)
    imported = Job(
        "trueup-pre-commit", repo, lambda: edit("import django.contrib.gis"), lambda: expect_staged(CENSUS, EDITED)
    )
    bench.race("Pre-commit, census rewritten", imported, prek, 1)
    bench.row("Pre-commit, peak memory", bench.peak(imported), "limit", 100, 1, "MB")

    managed, plain = django(bench, DERIVED), django(bench, DERIVED)
    bench.sh(repo, "git reset -q --hard; trueup install")
    bench.sh(managed, "prek install")

    def touching(command: str, clone: Path, then: str = "") -> Job:
        return Job(command, clone, lambda: bench.sh(clone, f"echo '# {next(edits)}' >>{EDITED}; {then}"))

    commit = functools.partial(touching, "git commit -qm edit", then=f"git add {EDITED}")
    bench.race("`git commit`, all hooks", commit(repo), {"with prek's idle hook": commit(managed)}, 0.6)
    add = functools.partial(touching, f"git add {EDITED}")
    bench.race("`git add`, all hooks", add(repo), {"no hooks": add(plain)}, None)


def push(bench: Bench) -> None:
    repo, server = django(bench, DERIVED), bench.folder()
    bench.sh(repo, f"git clone -q --bare . {server}; git remote set-url origin {server}; git fetch -q; trueup install")

    def commit() -> None:
        bench.sh(repo, f"echo '# {next(edits)}' >>{EDITED}; git commit -qam edit")

    without, hooked = bench.times(Job("git push --no-verify", repo, commit), Job("git push", repo, commit))
    bench.row("Pre-push, added to pushing one true commit", hooked - without, "limit", 15, 1)
    bench.sh(repo, "touch tests/basic/test_new.py; git add tests; TRUEUP=0 git commit -qm stale")
    bench.once(Job("git push", repo, exits=(1,)))


def census(bench: Bench) -> None:
    repo = django(bench, DERIVED)
    cold = Job("trueup check census", repo, lambda: shutil.rmtree(repo / ".git/trueup/cache"))
    ruff = {"`ruff analyze graph`": Job(f"{RUFF} tests", repo)}
    bench.race("`check census`, no cache", cold, ruff, 0.5)
    bench.race("`check census`, warm", Job("trueup check census", repo), ruff, None)

    select = "trueup select --tests django/contrib/humanize/templatetags/humanize.py"
    expect("tests/humanize_tests/tests.py" in bench.sh(repo, select).split(), True)
    dependents = {"`ruff analyze graph`, dependents": Job(f"{RUFF} --direction dependents", repo)}
    bench.race("`select --tests`, warm", Job(select, repo), dependents, 0.2)


def many_paths(bench: Bench, count: int) -> Path:
    """An index in which every tenth path is a test."""
    repo = bench.folder()
    (repo / ".trueup.yml").write_text('inventory:\n  include: ["tests/**/test*.sh"]\n')
    blob = bench.sh(repo, "git init -q; git add -A; git hash-object -w /dev/null")
    paths = (f"tests/t{i % 997}/test_{i}.sh" if i % 10 == 0 else f"src/m{i % 997}/file_{i}.c" for i in range(count))
    bench.sh(repo, "git update-index --index-info", "".join(f"100644 {blob}\t{path}\n" for path in sorted(paths)))
    return repo


def inventory(bench: Bench) -> None:
    for name, repo in {"Django": django(bench, DERIVED), "a million paths": many_paths(bench, 10**6)}.items():
        listed = bench.sh(repo, "git ls-files ':(glob)tests/**/test*.py' ':(glob)tests/**/test*.sh' | wc -l")
        expect(bench.sh(repo, "trueup inventory count"), listed)
        floor = {"`git ls-files`": Job("git ls-files", repo)}
        bench.race(f"`inventory count`, {name}", Job("trueup inventory count", repo), floor, 1.5)


def rebase(bench: Bench) -> None:
    """Both branches add tests, so that each of the 50 picks is stale as git makes it."""
    repo, picks = django(bench, DERIVED), 50
    add_test = 'add() { echo "import django.$2" >tests/$1.py; git add tests; trueup write; git commit -qm "$1"; }'
    bench.sh(
        repo,
        f"""{add_test}
        git switch -qc topic; mkdir tests/topic
        for n in $(seq {picks}); do add topic/test_$n db; done; git tag start
        git switch -q main; add basic/test_main forms; git switch -q topic; trueup install""",
    )

    def job(options: str) -> Job:
        return Job(f"git {options} rebase -q main", repo, lambda: bench.sh(repo, "git reset -q --hard start"))

    # Without the drivers this rebase would stop, so they run on both sides.
    without, hooked = bench.times(job("-c core.hooksPath=/dev/null"), job(""), turns=3)
    expect(bench.sh(repo, "git rev-list --count main.."), str(picks))
    bench.row("Rebase of 50 commits", hooked, "no hooks", without, None)
    bench.row("The same, added to each commit", (hooked - without) / picks, "limit", 40, 1)
    each = Job("sh -c 'for commit in $(git rev-list main..); do git ls-tree -r $commit; done'", repo)
    checked = Job("trueup check --range main..", repo)
    bench.race("`check --range`, 50 commits", checked, {"`git ls-tree -r` of each": each}, None, turns=3)


def growth(bench: Bench) -> None:
    def cold_check(files: int) -> Job:
        repo = bench.folder()
        (repo / ".trueup.yml").write_text("inventory:\ncensus:\nisolation:\n")
        for n in range(files):
            cases = "".join(f"def test_{k}():\n    assert m{n}.run({k}) == 'case {k}'\n" for k in range(40))
            for path, text in {
                f"src/app/m{n}.py": "",
                f"tests/g{n // 20}/test_{n}.py": f"from app import m{n}\n{cases}",
            }.items():
                (repo / path).parent.mkdir(parents=True, exist_ok=True)
                (repo / path).write_text(text)
        bench.sh(repo, "git init -q; git add -A; trueup write; git commit -qm start; git gc -q")
        return Job("trueup check", repo, lambda: shutil.rmtree(repo / ".git/trueup/cache"))

    bench.growth("`check`, 20,000 tests, no cache", cold_check(2000), cold_check(20_000))
