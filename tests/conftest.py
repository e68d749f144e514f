import json

import pytest
from hypothesis import settings

import anchorviz as av
from tests.datasets import SHARED

settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def expected():
    if not (SHARED / "expected.json").exists():
        pytest.skip("the real label sets are not beside this checkout")
    return json.loads((SHARED / "expected.json").read_text())


@pytest.fixture(scope="session")
def real(expected):
    """A real set by its path under the data folder, read once."""
    read = {}

    def get(name):
        if name not in read:
            read[name] = av.read_labels(SHARED / name, columns=expected[name].get("columns"))
        return read[name]

    return get


@pytest.fixture(scope="session")
def example():
    return av.example("remote-sensing")
