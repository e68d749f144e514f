import os
from importlib.util import find_spec

import pytest


@pytest.fixture(scope="session", autouse=True)
def installed():
    """Checked without importing: some of these reach for the network as they load."""
    if missing := [name for name in ("torchvision", "ultralytics", "mmengine", "mmdet") if not find_spec(name)]:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"the trainer-tests extra is not installed: no {', '.join(missing)}")
