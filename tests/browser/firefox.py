"""The system's own Firefox, for the picker's tests. It has the part of `driver.App` that they use."""

import shutil
from contextlib import contextmanager

from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver.support.wait import WebDriverWait

from tests.browser.driver import SETTLED, TIMEOUT_MS

# The picker is in a shadow root, which neither querySelector nor innerText enters.
_HELPERS = """
const roots = () => [document, ...[...document.querySelectorAll("*")].map(e => e.shadowRoot).filter(Boolean)];
const all = (selector) => roots().flatMap(root => [...root.querySelectorAll(selector)]);
const text = () => all("body, .picker").map(e => e.innerText).join(" ");
const button = (name) => all("button").find(e => e.checkVisibility() && !e.disabled && e.innerText.includes(name));
"""


def find_firefox():
    """Firefox and its driver, or None."""
    found = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    return found if all(found) else None


@contextmanager
def open_firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location, geckodriver = find_firefox()
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    with webdriver.Firefox(options, webdriver.FirefoxService(geckodriver)) as browser:
        browser.set_window_size(1366, 850)
        yield browser


class FirefoxApp:
    def __init__(self, browser, url, downloads):
        self.browser, self.downloads = browser, downloads
        browser.get(url)
        self.see("Choose files")

    def run(self, script, *arguments):
        return self.browser.execute_script(_HELPERS + script, *arguments)

    def _until(self, holds):
        return WebDriverWait(self.browser, TIMEOUT_MS / 1000, 0.2, [WebDriverException]).until(lambda _: holds())

    def wait_for(self, condition, *arguments):
        return self._until(lambda: self.run(f"return {condition}", *arguments))

    def settle(self):
        self.wait_for(SETTLED)

    def see(self, text):
        self.wait_for("text().includes(arguments[0])", text)
        self.settle()

    def click(self, name):
        self._until(lambda: self.wait_for("button(arguments[0])", name).click() or True)
        self.settle()

    def learn(self):
        self.click("Learn anchors")
        self.wait_for("!button('Learn anchors')")
        self.wait_for("all('.av-verdict').length")
        self.settle()

    def go_to(self, place):
        self.wait_for("all('a').find(a => a.checkVisibility() && a.innerText.trim() === arguments[0])", place).click()

    def report(self):
        self.click("Report")
        return self.download("Download the report")

    def download(self, name):
        before = set(self.downloads.iterdir())

        def finished():
            new = set(self.downloads.iterdir()) - before
            return len(new) == 1 and (path := new.pop()).suffix != ".part" and path.read_bytes()

        self.click(name)
        return self._until(finished)

    def pick(self, *paths):
        if not paths[0].is_dir():
            self.wait_for("all('input#files')[0]").send_keys("\n".join(map(str, paths)))
            return
        # Firefox's driver cannot choose a folder, so its files are chosen and given the paths that they would have.
        files = self._chosen(paths[0].rglob("*"))
        self.run(
            """const [input] = all("input#folder");
            chosen.forEach((file, i) => Object.defineProperty(file, "webkitRelativePath", {value: arguments[0][i]}));
            Object.defineProperty(input, "files", {value: chosen, configurable: true});
            input.dispatchEvent(new Event("change"));""",
            [file.relative_to(paths[0].parent).as_posix() for file in files],
        )

    def drop(self, *paths):
        """Files only: no driver of Firefox can drop a folder."""
        self._chosen(paths)
        self.run(
            """const dataTransfer = new DataTransfer();
            window.chosen.forEach(file => dataTransfer.items.add(file));
            document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));"""
        )

    def _chosen(self, paths):
        files = [path for path in paths if path.is_file()]
        scratch = self.run(
            """const input = Object.assign(document.createElement("input"), {type: "file", multiple: true});
            return document.body.appendChild(input);"""
        )
        scratch.send_keys("\n".join(map(str, files)))
        self.run("window.chosen = [...arguments[0].files]; arguments[0].remove()", scratch)
        return files
