"""A pytest plugin that tells the audit hook whose test is running."""

from __future__ import annotations

import os
from collections.abc import Generator
from typing import Any

import pytest
import trueup_audit as audit

# What fixtures opened, by their name and the part of the suite that sees them. A fixture
# that outlives one test opens its files once, for all the tests that use it.
_fixture_opens: dict[str, dict[str, set[str]]] = {}
# The first is the run's own; a test may start further sessions.
_configs: list[Any] = []


def pytest_configure(config: Any) -> None:
    _configs.append(config)


def pytest_runtest_logreport(report: Any) -> None:
    """Under xdist the controller hears of every failure, even of a worker that crashed."""
    if report.failed:
        audit.log("failed", audit.source_of(os.path.join(_configs[0].rootdir, report.fspath)) or "")


def pytest_sessionfinish(session: Any, exitstatus: int) -> None:
    if session.config is _configs[0] and not audit.INHERITED_TEST and not hasattr(session.config, "workerinput"):
        is_whole = exitstatus in (0, 1) and not (session.shouldfail or session.shouldstop)
        audit.log("ended" if is_whole else "stopped", "")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item: Any) -> Generator[None, object, None]:
    outer = audit.running_test
    test = audit.source_of(str(item.path if hasattr(item, "path") else item.fspath))
    if test is None or "t" not in audit.ROLES[test]:
        yield
        return
    audit.running_test = test
    os.putenv(audit.TEST_VARIABLE, test)
    yield
    audit.running_test = outer
    audit.log("ran", test)
    for name in getattr(item, "fixturenames", ()):
        for place, opens in _fixture_opens.get(name, {}).items():
            for path in opens if item.nodeid.startswith(place) else ():
                audit.log("opened", test, path)


@pytest.hookimpl(hookwrapper=True)
def pytest_fixture_setup(fixturedef: Any) -> Generator[None, object, None]:
    opens: set[str] = set()
    audit.fixture_opens.append(opens)
    yield
    audit.fixture_opens.pop()
    if opens and fixturedef.scope in ("session", "package"):
        place = "" if fixturedef.baseid == "." else fixturedef.baseid
        _fixture_opens.setdefault(fixturedef.argname, {}).setdefault(place, set()).update(opens)
