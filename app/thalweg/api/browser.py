"""Starts a browser with no window."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress

from playwright.sync_api import Browser, Error, Playwright

from thalweg.core.errors import InputError
from thalweg.core.text import Text

PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
# None stands for Playwright's own.
CHANNELS = ("chrome", "msedge", None)
QUIET = ("--disable-background-networking", "--disable-component-update")


def launch(playwright: Playwright, flags: Sequence[str] = ()) -> Browser:
    """The browser that $BROWSER_PATH names, or one that is installed, or else Playwright's own."""
    args = [*QUIET, *flags]
    if path := os.environ.get("BROWSER_PATH") or next(filter(None, map(shutil.which, PROGRAMS)), None):
        try:
            return playwright.chromium.launch(executable_path=path, args=args)
        except Error as error:
            message = Text("The browser {path} did not start: {reason}", path=path, reason=error.message.split("\n")[0])
            raise InputError(message) from None
    for channel in CHANNELS:
        with suppress(Error):
            return playwright.chromium.launch(channel=channel, args=args)
    message = Text(
        "Pictures are drawn by Chromium, Chrome or Edge, and none was found. "
        "Set BROWSER_PATH to one, or run: python -m playwright install chromium"
    )
    raise InputError(message)
