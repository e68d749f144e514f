import pytest

from tests.datasets import cloud, labels_of


@pytest.fixture(scope="session")
def example():
    """Few boxes, since these tests are about the configs."""
    return labels_of(cloud(80, spread=0.7), [0, 1] * 40)
