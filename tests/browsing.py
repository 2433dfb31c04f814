"""Fixtures for tests in a real browser."""

import os

import pytest

from scripts.picture import find_chromium, headless_chromium


@pytest.fixture
def page():
    """A Chromium tab. CI must have one."""
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "install Chromium, or set CHROMIUM to its path"
        )
    with headless_chromium() as browser:
        yield browser.new_page()
