import os

import pytest

from tests.browser.driver import App, find_chromium, open_browser, serve
from tests.browser.firefox import FirefoxApp, find_firefox, open_firefox


def _stop(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.fixture(scope="session")
def browser():
    if not find_chromium():
        _stop("no Chromium on PATH or in $CHROMIUM")
    with open_browser() as opened:
        yield opened


@pytest.fixture(scope="session")
def url(tmp_path_factory):
    """The page as the `anchorviz` command serves it from another folder. $ANCHORVIZ names an installed command."""
    command = [os.environ["ANCHORVIZ"], "--port"] if "ANCHORVIZ" in os.environ else []
    with serve(*command, cwd=tmp_path_factory.mktemp("elsewhere")) as (address, _):
        yield address


@pytest.fixture
def session(browser, url):
    """Opens the page as a new visitor, and checks afterwards that it raised nothing and contacted no other host."""
    apps = []

    def start(query="", address=url, **options):
        apps.append((App(browser, address + query, **options), address))
        return apps[-1][0]

    yield start
    for app, address in apps:
        app.close()
        assert app.errors == []
        assert [r for r in app.requests if not r.removeprefix("blob:").startswith((address, "data:"))] == []


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    if not find_firefox():
        _stop("no Firefox or no geckodriver on PATH")
    downloads = tmp_path_factory.mktemp("downloads")
    with open_firefox(downloads) as opened:
        yield opened, downloads


@pytest.fixture(params=["chromium", "firefox"])
def either(request, url):
    """Like `session`, in each browser."""
    if request.param == "chromium":
        yield request.getfixturevalue("session")
        return
    opened, downloads = request.getfixturevalue("firefox")
    yield lambda query="": FirefoxApp(opened, url + query, downloads)
    opened.get("about:blank")
