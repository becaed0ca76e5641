import httpx
import pytest


@pytest.fixture(scope="session")
def http(server):
    with httpx.Client(base_url=server.url, timeout=60, trust_env=False) as client:
        yield client


@pytest.fixture
def scene():
    return {
        "problem": {"kind": "formula", "formula": "(a-x)^2 + b(y-x^2)^2", "parameters": {"a": 1, "b": 100}},
        "start": [-1.2, 1],
        "methods": [{"method": "gd", "rate": 0.001}, {"method": "newton"}],
    }
