import pytest
from hypothesis import settings

from serving import Server
from thalweg.methods.base.method import known_methods

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def server():
    with Server() as running:
        yield running


@pytest.fixture
def own_code(monkeypatch):
    """The methods and functions that a test registers are forgotten after it."""
    monkeypatch.setattr("thalweg.methods.base.method._BY_NAME", known_methods())
    monkeypatch.setattr("thalweg.problems.python.problem._BY_NAME", {})
