"""The script that the `anchorviz` command serves. Streamlit takes its settings from the folder beside it."""

import sys
from pathlib import Path

from anchorviz.ui.page import render

render(Path(sys.argv[1]) if len(sys.argv) > 1 else None)
