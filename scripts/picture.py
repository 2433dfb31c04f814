"""Photograph the top of a report: python -m scripts.picture REPORT.html PICTURE.png"""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright


def find_chromium() -> str | None:
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def headless_chromium() -> Iterator[Browser]:
    """It can reach nothing but this machine."""
    offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        options = ["--disable-gpu", "--disable-quic", "--no-proxy-server", offline]
        yield playwright.chromium.launch(executable_path=find_chromium(), args=options)


if __name__ == "__main__":
    report, picture = map(Path, sys.argv[1:])
    if not find_chromium():
        sys.exit("This needs Chromium. Install it, or set CHROMIUM to its path.")
    with headless_chromium() as browser:
        page = browser.new_page(viewport={"width": 1320, "height": 1540}, device_scale_factor=1.25)
        page.goto(report.resolve().as_uri())
        page.screenshot(path=picture)
