"""The system's Chromium and Firefox, driven by Playwright. It speaks WebDriver BiDi to that Firefox."""

import os
import shutil
from contextlib import ExitStack, contextmanager
from functools import cache

PROGRAMS = {
    "chromium": os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser"),
    "firefox": os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox"),
}


@contextmanager
def browsers():
    """A function that gives the browser of a name, and starts it only the first time."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, ExitStack() as started:

        @cache
        def browser(name):
            channel = {"channel": "moz-firefox"} if name == "firefox" else {}
            return started.enter_context(playwright[name].launch(executable_path=PROGRAMS[name], **channel))

        yield browser
