"""Opens one of facespace's pages in headless Chromium."""

import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextmanager
def opened(path, may_load):
    """Gives the page and a list of faults. Any error, or a request that `may_load` refuses, fails the program."""
    address, faults = Path(path).resolve().as_uri(), []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1040, "height": 1000})
        page.on("pageerror", lambda error: faults.append(f"error: {error}"))
        page.on("console", lambda message: faults.append(f"console: {message.text}"))
        page.on(
            "request", lambda sent: sent.url == address or may_load(sent.url) or faults.append(f"request: {sent.url}")
        )
        page.goto(address)
        yield page, faults
        browser.close()
    if faults:
        sys.exit("\n".join(faults))
