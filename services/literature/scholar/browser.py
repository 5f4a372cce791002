"""Drives the user's own Chrome, Edge or Chromium. It does what a person would, and hides nothing."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from services.literature.scholar.states import Sight, read_page
from settings import Settings
from storage.errors import InvalidInput

if TYPE_CHECKING:
    from playwright.sync_api import Page, Response

NO_BROWSER = (
    "No browser was found. Install Google Chrome, Microsoft Edge or Chromium, or set TEACHDESK_BROWSER to "
    "its program. search_papers needs none."
)
_PROGRAMS = ("google-chrome", "google-chrome-stable", "microsoft-edge", "chromium", "chromium-browser")
_MAC = ("Google Chrome", "Microsoft Edge", "Chromium")
_WINDOWS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
_QUESTION_BOX, _SUBMIT = "textarea#gs_as_i_t", "#gs_as_i_s"
_POLL_MS = 400
_START_SECONDS = 5  # after which a click that began nothing is followed by Enter
_LATE_CARD_SECONDS = 3


def find_browser(settings: Settings) -> str | None:
    if settings.browser:
        return shutil.which(settings.browser)
    folders = filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))
    places = [
        *_PROGRAMS,
        *(f"/Applications/{name}.app/Contents/MacOS/{name}" for name in _MAC),
        *(str(Path(folder, program)) for folder in folders for program in _WINDOWS),
    ]
    return next(filter(None, map(shutil.which, places)), None)


def default_profile(settings: Settings) -> Path:
    return settings.scholar_profile or settings.home / "scholar-profile"


def start_url(settings: Settings) -> str:
    return f"{settings.scholar_url}/scholar_labs/search?hl=en"  # the status lines are read in English


def search(
    settings: Settings, query: str, profile: Path, headless: bool, report: Callable[[str], None]
) -> Sight:
    """The last sight of the page. One that is still `working` ran out of time."""
    from playwright.sync_api import Error

    program = find_browser(settings)
    if program is None:
        return Sight(state="failed", says=NO_BROWSER)
    try:
        with _tab(program, profile, headless) as page:
            return _ask(page, settings, query, report)
    except (Error, OSError) as error:
        cause = str(error).partition("\n")[0][:200]
        advice = "Check that this machine reaches Google, and that no other window has the profile open."
        return Sight(state="failed", says=f"The browser failed ({cause}). {advice}")


def open_for_sign_in(settings: Settings) -> None:
    """Open the browser by itself, with no automation, and return when the user closes it."""
    program = find_browser(settings)
    if program is None:
        raise InvalidInput(NO_BROWSER)
    profile = default_profile(settings)
    profile.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Playwright starts the browser with these two, and cookies saved without them could not be read.
    flags = ["--password-store=basic", "--use-mock-keychain", "--no-first-run", f"--user-data-dir={profile}"]
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    ended = subprocess.run(
        [program, *flags, *["--no-sandbox"] * as_root, start_url(settings)], capture_output=True
    )
    if ended.returncode:
        raise InvalidInput(
            "The browser did not open. Run this on a machine with a screen, with the profile closed."
        )


@contextmanager
def _tab(program: str, profile: Path, headless: bool) -> Iterator["Page"]:
    from playwright.sync_api import sync_playwright

    profile.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch_persistent_context(
            profile, executable_path=program, headless=headless
        ) as browser,
    ):
        yield browser.pages[0] if browser.pages else browser.new_page()


def _ask(page: "Page", settings: Settings, query: str, report: Callable[[str], None]) -> Sight:
    from playwright.sync_api import Error

    status, sight = 200, Sight(state="idle")

    def note(response: "Response") -> None:
        nonlocal status
        is_page = response.request.is_navigation_request() and response.frame == page.main_frame
        if is_page or ("session_data" in response.url and not response.ok):
            status = response.status

    page.on("response", note)
    page.goto(start_url(settings), wait_until="domcontentloaded")
    deadline = time.monotonic() + settings.scholar_timeout
    asked_at: float | None = None
    pressed_enter = False
    while time.monotonic() < deadline:
        with suppress(Error):  # the page is in the middle of a navigation
            sight = read_page(page.content(), page.url, status)
        report(sight.says or "Waiting for Scholar Labs")
        if sight.state == "done" and len(sight.papers) < (sight.announced or 0):
            deadline = min(deadline, time.monotonic() + _LATE_CARD_SECONDS)
        elif sight.state not in ("idle", "working"):
            break
        elif status >= 400:
            return sight if sight.papers else Sight(state="failed", says=f"Scholar answered HTTP {status}.")
        elif asked_at is None and page.is_visible(_QUESTION_BOX):
            page.fill(_QUESTION_BOX, query)
            with suppress(Error):
                page.click(_SUBMIT, timeout=_START_SECONDS * 1000)
            asked_at = time.monotonic()
            deadline = asked_at + settings.scholar_timeout
        elif asked_at and not pressed_enter and time.monotonic() > asked_at + _START_SECONDS:
            pressed_enter = True
            if sight.state == "idle" and "/session/" not in page.url:
                page.press(_QUESTION_BOX, "Enter")
        page.wait_for_timeout(_POLL_MS)
    return sight
