"""Logs which watched files each test file opens, in this process and in its children.

Tests replace parts of `os`, so the functions that are needed here are bound at once.
"""

from __future__ import annotations

import functools
import os
import subprocess
import sys
from os import close, getcwd, putenv, write
from os import open as open_descriptor
from os.path import normpath, realpath
from types import FrameType
from typing import Any

FOLDER = os.path.dirname(os.path.abspath(__file__))
# Tells a child process which test file it works for.
TEST_VARIABLE = "TRUEUP_CAPTURE_TEST"
# Modules that open a source in order to import it or to quote it.
LOADERS = (
    "importlib._bootstrap",
    "_frozen_importlib",
    "_pytest",
    "linecache",
    "coverage",
)
# Modules that open files for their callers.
GO_BETWEENS = ("pathlib", "tokenize", "codecs", "io", "os")

with open(
    os.path.join(FOLDER, "manifest"),
    encoding="utf-8",
    errors="surrogateescape",
    newline="",
) as _file:
    ROOT, *_rows = _file.read().split("\0")
# By path: w is watched, p is Python, t is a test file, r is one that can be run.
ROLES = {path: roles for roles, _, path in (row.partition(" ") for row in _rows)}
INHERITED_TEST = os.environ.get(TEST_VARIABLE)

# The pytest plugin sets these: the file whose test is running, and what each fixture
# that is being set up has opened so far.
running_test: str | None = None
fixture_opens: list[set[str]] = []

_logged: set[tuple[str, str, str]] = set()


def start() -> None:
    sys.addaudithook(_audit)
    _follow_children()


def log(event: str, file: str, path: str = "") -> None:
    if (event, file, path) not in _logged:
        _logged.add((event, file, path))
        # Opened each time, since a process may fork, close every descriptor or be killed.
        descriptor = open_descriptor(FOLDER + "/log", os.O_WRONLY | os.O_APPEND)
        try:
            write(descriptor, f"{event}\0{file}\0{path}\0".encode())
        finally:
            close(descriptor)


def tracked(name: str, role: str) -> list[str]:
    """The paths with that role that a name means, before and after following links."""
    whole = name if name.startswith("/") else f"{getcwd()}/{name}"
    inside = {it[len(ROOT) + 1 :] for it in (normpath(whole), realpath(whole)) if it.startswith(ROOT + "/")}
    return sorted(path for path in inside if role in ROLES.get(path, ""))


@functools.cache
def source_of(filename: str) -> str | None:
    return next(iter(tracked(filename, "p")), None)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    try:
        if event == "open" and not isinstance(arguments[0], int):
            _opened(os.fsdecode(arguments[0]), sys._getframe().f_back)
        elif event == "exec":
            source = source_of(arguments[0].co_filename)
            if source:
                log("loaded", source)
        elif event in ("os.system", "os.exec", "os.posix_spawn"):
            putenv(TEST_VARIABLE, _test_for(sys._getframe()) or "")
    except Exception:  # noqa: BLE001, S110
        # An error here would fail the operation that is only being watched.
        pass


def _opened(name: str, caller: FrameType | None) -> None:
    if name.startswith(FOLDER) or name.endswith(".pyc"):
        return
    for path in tracked(name, "w"):
        if path.endswith(".py") and _is_loader(caller):
            continue
        for opens in fixture_opens:
            opens.add(path)
        # A module is imported once, though every test that imports it needs what it read.
        sources = [source for source, is_import in _sources(caller) if is_import]
        for file in (_test_for(caller), *sources[:1]):
            if file and file != path:
                log("opened", file, path)


def _is_loader(frame: FrameType | None) -> bool:
    while frame:
        module = str(frame.f_globals.get("__name__"))
        if module.partition(".")[0] not in GO_BETWEENS:
            return module.startswith(LOADERS)
        frame = frame.f_back
    return False


def _sources(frame: FrameType | None) -> list[tuple[str, bool]]:
    """The tracked files on the stack, innermost first, and whether each is being imported."""
    sources = []
    while frame:
        source = source_of(frame.f_code.co_filename)
        if source:
            is_program = frame.f_globals.get("__name__") == "__main__"
            sources.append((source, frame.f_code.co_name == "<module>" and not is_program))
        frame = frame.f_back
    return sources


def _test_for(frame: FrameType | None) -> str | None:
    if running_test:
        return running_test
    outermost_first = [source for source, _ in reversed(_sources(frame))]
    runnable = [it for it in outermost_first if "r" in ROLES[it]]
    support = [it for it in outermost_first if "t" in ROLES[it]]
    return next(filter(None, (*runnable, INHERITED_TEST, *support)), None)


def _follow_children() -> None:
    """Keeps the hook in a child, even if a test gives that an environment of its own."""
    popen: Any = subprocess.Popen
    original = popen.__init__

    @functools.wraps(original)
    def start_child(self: object, *arguments: object, **options: Any) -> None:
        test = _test_for(sys._getframe()) or ""
        given = options.get("env")
        if given is not None or FOLDER not in os.environ.get("PYTHONPATH", ""):
            pairs = (os.environ if given is None else given).items()
            env = {os.fsdecode(name): os.fsdecode(value) for name, value in pairs}
            if FOLDER not in env.get("PYTHONPATH", "").split(os.pathsep)[:1]:
                env["PYTHONPATH"] = os.pathsep.join(filter(None, (FOLDER, env.get("PYTHONPATH"))))
            options["env"] = {**env, TEST_VARIABLE: test}
        putenv(TEST_VARIABLE, test)
        original(self, *arguments, **options)

    popen.__init__ = start_child
