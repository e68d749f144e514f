"""The `anchorviz` command."""

from anchorviz.cli.serve import main

__all__ = ["main"]
