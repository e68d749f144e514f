"""A folder of labels and images through the real page, in Chromium."""

import time
from pathlib import Path

from benchmarks import generate
from tests.browser.driver import App, find_chromium, open_browser, serve

FILES = 5000


def table(scratch: Path) -> list[list[str]]:
    rows = [[f"{FILES:,} labels and {FILES:,} images", "Until the page shows them"]]
    if not find_chromium():
        return [*rows, ["No Chromium was found", ""]]
    folder = generate.folder_with_images(scratch / "folder", FILES)
    with serve() as (url, _), open_browser() as browser:
        for name, give in (("Picked", App.pick), ("Dropped", App.drop)):
            app = App(browser, url)
            start = time.perf_counter()
            give(app, folder)
            app.button("Learn anchors").wait_for()
            app.settle()
            rows.append([name, f"{time.perf_counter() - start:.1f} s"])
    return rows
