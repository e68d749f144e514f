"""Choose anchors for an object detector from your own labels. `docs/api.md` describes this API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from anchorviz.public import *  # noqa: F403
else:
    # Loaded on first use, so that `anchorviz --help` does not wait for pandas.
    def __getattr__(name):
        public = import_module("anchorviz.public")
        if name == "__all__" or name in public.__all__:
            return getattr(public, name)
        raise AttributeError(f"module 'anchorviz' has no attribute {name!r}")

    def __dir__():
        return [*globals(), *__getattr__("__all__")]
