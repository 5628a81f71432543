"""Generated merges whose two sides edit neighbouring lines, so that git's own merge conflicts."""

import json
import random
from collections.abc import Callable

Record = dict[str, str | int]
# A file's text, given a size and which sides' edits it holds.
Text = Callable[[int, bool, bool], str]


def packages(count: int, ours: bool, theirs: bool) -> list[Record]:
    def package(n: int) -> Record:
        edited = n % 50 == 3
        return {
            "id": f"item-{n:06}",
            "release": "9.0.1" if edited and ours else f"3.{n % 17}.2",
            "channel": "nightly" if edited and theirs else "stable",
            "downloads": n * 7919 % 100_003,
            "about": f"entry {n} in a made-up catalogue of things",
        }

    return [package(n) for n in range(count)]


def fields(record: Record, line: str) -> str:
    return "".join(line.format(key, json.dumps(value)) for key, value in record.items())


def changelog(count: int, ours: bool, theirs: bool) -> str:
    added = "- Ours added this.\n" * ours + "- Theirs added that.\n" * theirs
    releases = (
        f"\n## [1.{n}.0] - 2020-01-01\n\n### Fixed\n\n- Fault {n} no longer drops the last row of a table.\n"
        f"- Message {n} now names the file and the line.\n"
        for n in reversed(range(count))
    )
    return f"# Changelog\n\n## [Unreleased]\n\n### Added\n\n- The first.\n{added}{''.join(releases)}"


def events(count: int, ours: bool, theirs: bool) -> str:
    names = [f"base-{n:07}" for n in range(count)] + ["ours"] * ours + ["theirs"] * theirs
    return "".join(json.dumps({"actor": "ci", "at": "2026-01-01T00:00:00Z", "event_id": n}) + "\n" for n in names)


def issues(count: int, ours: bool, theirs: bool) -> str:
    rows = {f"#{n}": record for n, record in enumerate(packages(count, ours, theirs))}
    return json.dumps({"rows": rows, "schema_version": 1}, indent=2, sort_keys=True) + "\n"


def log(count: int, ours: bool, theirs: bool) -> str:
    messages = [f"request {n}" for n in range(count)] + ["ours"] * ours + ["theirs"] * theirs
    return "".join(json.dumps({"level": "info", "status": 200, "message": text}) + "\n" for text in messages)


def services(count: int, ours: bool, theirs: bool) -> str:
    def service(n: int) -> str:
        port, weight = (1 + (n % 50 == 3 and edits) for edits in (ours, theirs))
        return f"---\nkind: Service\nmetadata:\n  name: app-{n}\nspec:\n  port: 808{port}\n  weight: {weight}\n"

    return "".join(map(service, range(count)))


def shuffled(count: int, ours: bool, theirs: bool) -> str:
    records = packages(count, False, theirs)
    if ours:
        random.Random(1).shuffle(records)
    return json.dumps(records, indent=2) + "\n"


def numbers(count: int, ours: bool, theirs: bool) -> str:
    values = random.Random(1).choices(range(100), k=count)
    edited = [value + 100 * ((ours and n % 50 == 3) or (theirs and n % 50 == 5)) for n, value in enumerate(values)]
    rows = (", ".join(map(str, edited[start : start + 10])) for start in range(0, count, 10))
    return "[\n  " + ",\n  ".join(rows) + "\n]\n"


def template(count: int, ours: bool, theirs: bool) -> str:
    """No parser reads it, so here the edits lie apart."""

    def block(n: int) -> str:
        port = 8080 + ((ours and n % 50 == 3) or (theirs and n % 50 == 9))
        return f"{{{{- if .Values.app{n} }}}}\nname: app-{n}\nport: {port}\n{{{{- end }}}}\n"

    return "".join(map(block, range(count)))


# For each driver, a file's name and its text.
DOCUMENTS: dict[str, tuple[str, Text]] = {
    "json": ("data.json", lambda *size: json.dumps({p["id"]: p for p in packages(*size)}, indent=2) + "\n"),
    "jsonl": ("data.jsonl", lambda *size: "".join(json.dumps(p) + "\n" for p in packages(*size))),
    "yaml": ("data.yaml", lambda *size: "".join(f"{p['id']}:\n" + fields(p, "  {}: {}\n") for p in packages(*size))),
    "toml": ("data.toml", lambda *size: "\n".join(f"[{p['id']}]\n" + fields(p, "{} = {}\n") for p in packages(*size))),
    "changelog": ("CHANGELOG.md", changelog),
    "event-log": ("status.events.jsonl", events),
    "issue-matrix": ("issue-matrix.json", issues),
}
