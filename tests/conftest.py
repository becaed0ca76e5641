import shutil
from importlib.util import find_spec

import pytest
from hypothesis import settings

from serving import Server
from thalweg.methods.base.method import known_methods
from thalweg.runs.kept import forget_runs

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        # These depend on the timing of other processes. The summary lists each one that needed its second try.
        if item.path.parent.name in ("page", "server"):
            item.add_marker(pytest.mark.flaky(reruns=1))
        for name in (name for mark in item.iter_markers("needs") for name in mark.args):
            if not (shutil.which(name) or (name.isidentifier() and find_spec(name))):
                item.add_marker(pytest.mark.skip(reason=f"needs {name}"))


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running


@pytest.fixture
def own_code(monkeypatch):
    """The methods and functions that a test registers are forgotten after it."""
    monkeypatch.setattr("thalweg.methods.base.method._BY_NAME", known_methods())
    monkeypatch.setattr("thalweg.problems.python.problem._BY_NAME", {})


@pytest.fixture(autouse=True)
def _no_kept_runs():
    """A test that changes a limit must not be given a run from before."""
    forget_runs()
