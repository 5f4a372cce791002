"""The Scholar Labs tool."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from services.core.context import Context
from services.core.operation import operation, require
from services.literature.schemas import Fields, ListChoice, MinGrade, MinStars, Query, SearchResult
from services.literature.scholar import browser
from services.literature.scholar.runs import run_or_collect
from services.literature.scholar.states import BLOCKS, Sight, read_page
from services.literature.searches import save
from services.literature.sifting import Sieve
from storage.errors import Forbidden

_SOURCE = "scholar_labs"
_HAND_OFF = "Ask the user to run `teachdesk scholar login` on the server and {}; then call again."
_OBSTACLES = {
    "sign_in": "Google asks for a sign-in. " + _HAND_OFF.format("sign in"),
    "captcha": "Google shows a CAPTCHA. " + _HAND_OFF.format("solve it"),
    "consent": "Google asks for consent to its cookies. " + _HAND_OFF.format("answer"),
    "quota": "The daily limit of Scholar Labs is reached. Do not retry today; use search_papers.",
    "no_access": "This Google account has no access to Scholar Labs yet. Use search_papers meanwhile.",
    "refused": "Scholar Labs declined this query. Word it as a research question.",
    "stopped": "Scholar Labs stopped before it found anything.",
    "working": "Scholar Labs had found nothing yet when the time ran out.",
    "idle": "This is no page of Scholar results, and no search began on it. The site may have changed.",
    "done": "The page announces results, but none could be read. The site may have changed.",
}


@operation(access="teacher", write=True, slow=True, open_world=True, destructive=False)
def scholar_labs_search(
    ctx: Context,
    *,
    query: Query,
    min_stars: MinStars = None,
    journal_list: ListChoice = "",
    min_grade: MinGrade = "",
    fields: Fields = None,
    max_candidates: Annotated[int, Field(ge=1, le=200, description="The most cards to read.")] = 15,
    headless: Annotated[bool, Field(description="Hide the browser.")] = True,
    profile_dir: Annotated[
        str | None,
        Field(description="A browser profile other than the configured one; not over shared HTTP."),
    ] = None,
    dry_run: Annotated[
        bool, Field(description="Check the query and the journal list; open no browser.")
    ] = False,
    mock_html: Annotated[
        str | None, Field(description="Read this saved Scholar page; open no browser.")
    ] = None,
) -> SearchResult:
    """Ask Google Scholar Labs a research question, and keep the papers in journals of a given grade.

    Every card is either in qualified_papers or in exclusions, with its reason. A live search is for the
    admin, and takes one to five minutes: if your call times out, repeat it to collect the same search.
    `blocked` means that the user must act: pass on `message` and do not retry.
    """
    sieve = Sieve.of(ctx, journal_list, min_stars, min_grade, fields)
    if dry_run:
        ready = "A browser is installed." if browser.find_browser(ctx.settings) else browser.NO_BROWSER
        message = (
            f"Dry run: nothing was searched. The query is valid and the {sieve.listed.label} loads. {ready}"
        )
        return sieve.sift(query, _SOURCE, []).model_copy(update={"status": "ok", "message": message})
    sight = _live(ctx, query, profile_dir, headless) if mock_html is None else read_page(mock_html)
    result = sieve.sift(query, _SOURCE, sight.papers[:max_candidates])
    if sight.state in BLOCKS:
        result.status, result.message = "blocked", _OBSTACLES[sight.state]
        result.handoff_required, result.handoff_url = True, browser.start_url(ctx.settings)
        result.partial = bool(sight.papers)
    elif sight.papers:
        result.partial = sight.state != "done" or len(sight.papers) < (sight.announced or 0)
        result.message += " The results are partial: the search had not finished." * result.partial
        if left := sight.papers[max_candidates:]:
            result.message += f" {len(left)} more cards were not read; raise max_candidates."
    elif sight.state != "done" or sight.announced:
        result.status, result.message = "error", _OBSTACLES.get(sight.state, sight.says)
    return save(ctx, result) if sight.papers or result.status == "no_results" else result


def _live(ctx: Context, query: str, profile_dir: str | None, headless: bool) -> Sight:
    require(ctx.actor, "admin", "A live search uses one person's Google account, so it")
    if (profile_dir or not headless) and not (ctx.local or ctx.actor.builtin):
        raise Forbidden("profile_dir and headless=false work only over stdio or in single-teacher mode.")
    profile = Path(profile_dir).expanduser() if profile_dir else browser.default_profile(ctx.settings)
    return run_or_collect(ctx, query, profile, headless)
