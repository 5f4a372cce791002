"""Scholar Labs, in real Chromium against a stand-in, and from saved pages."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from services.literature.scholar.states import read_page
from tests.support.desk import ToolFailed, wait_until
from tests.support.stand_in import standing_in

LABS = """<title>Scholar</title><a href="/ServiceLogin">Sign in</a><div id="log"></div>
<textarea id="gs_as_i_t"></textarea><button id="gs_as_i_nsb">New</button><button id="gs_as_i_s">Ask</button>
<script>
async function ask() {
  fetch("/asked");
  log.innerHTML = '<div class="gs_as_cp_tr"><div class="gs_as_cp_tq"></div></div>';
  log.querySelector(".gs_as_cp_tq").textContent = gs_as_i_t.value;
  for (const step of STEPS) {
    log.firstChild.insertAdjacentHTML("beforeend", `<div>${step}</div>`);
    await new Promise((next) => setTimeout(next, 300));
  }
}
TRIGGER
</script>"""
ON_CLICK = "gs_as_i_s.onclick = ask;"
ON_ENTER = "gs_as_i_t.onkeydown = (event) => event.key === 'Enter' && ask();"


def card(title, byline="A Li, B Wang… - The Journal of Finance, 2020 - Wiley Online Library"):
    link = f'<a href="/scholar_url?url=https://example.org/{len(title)}&hl=en">{title}</a>'
    cited = '<a href="/scholar?cites=1">Cited by 142</a>'
    return (
        f'<div class="gs_r gs_or"><h3 class="gs_rt">{link}</h3><div class="gs_a">{byline}</div>{cited}</div>'
    )


def labs(*steps, trigger=ON_CLICK):
    page = LABS.replace("STEPS", json.dumps(["Analyzing your question", *steps])).replace("TRIGGER", trigger)
    return lambda request: page


@pytest.fixture
def site():
    with standing_in(labs()) as site:
        yield site


@pytest.fixture
def scholar(make_desk, site, chromium):
    return make_desk(scholar_url=site.url, browser=chromium, scholar_timeout=60)


def visits(site, path="/scholar_labs/search"):
    return sum(request.path == path for request in site.seen)


@pytest.mark.over_mcp
def test_cards_that_arrive_one_by_one_are_all_sorted_and_a_repeat_collects_them(scholar, site):
    preprint = card("Draft", "C Zhao - Available at SSRN 1, 2021 - papers.ssrn.com")
    tricky = card(
        "Daily limit reached: unusual traffic from your computer, CAPTCHAs, and Found 0 relevant results"
    )
    site.answer = labs(
        card("One"), "Looking for more results...", preprint, tricky, "Found 3 relevant results"
    )
    query, progress = "Search stopped by a CAPTCHA", []

    async def note(done, total, message):
        progress.append(message)

    with ThreadPoolExecutor() as pool:
        first = pool.submit(
            scholar.mcp, "call_tool", "scholar_labs_search", {"query": query}, progress_handler=note
        )
        wait_until(lambda: visits(site))
        with pytest.raises(ToolFailed, match="RATE_LIMITED"):
            scholar.call("scholar_labs_search", query="another")
        result = scholar.call("scholar_labs_search", query=query)
    assert result == first.result().structured_content == scholar.call("scholar_labs_search", query=query)
    assert (result["status"], result["partial"], visits(site), visits(site, "/asked")) == ("ok", False, 1, 1)
    assert [paper["position"] for paper in result["qualified_papers"]] == [1, 3]
    assert result["qualified_papers"][0]["scholar_url"] == "https://example.org/3"
    assert [exclusion["reason"] for exclusion in result["exclusions"]] == ["unmatched_venue"]
    assert "Found 3 relevant results" in progress


def test_no_results_on_a_page_that_takes_only_enter(scholar, site):
    site.answer = labs("Found 0 relevant results", trigger=ON_ENTER)
    assert scholar.call("scholar_labs_search", query="nothing")["status"] == "no_results"


def test_a_time_out_returns_what_is_there_as_partial(make_desk, site, chromium):
    site.answer = labs(card("One"), "Found early results. Searching deeper...")
    desk = make_desk(scholar_url=site.url, browser=chromium, scholar_timeout=6)
    result = desk.call("scholar_labs_search", query="slow")
    assert (result["status"], result["partial"], result["qualified_count"]) == ("ok", True, 1)


def redirect(path):
    return lambda request: "Google" if request.path == path else (302, "", {"Location": path})


@pytest.mark.parametrize(
    ("answer", "says"),
    [
        (redirect("/v3/signin/identifier"), "sign-in"),
        (redirect("/sorry/index"), "CAPTCHA"),
        (labs('<div id="gs_captcha_ccl"></div>'), "CAPTCHA"),
        (labs("Daily limit reached"), "daily limit"),
    ],
)
def test_a_block_is_handed_off_and_not_retried(scholar, site, answer, says):
    site.answer = answer
    result = scholar.call("scholar_labs_search", query="audit")
    assert (result["status"], result["handoff_required"], visits(site)) == ("blocked", True, 1)
    assert says in result["message"]
    assert result["handoff_url"].startswith(site.url)


@pytest.mark.parametrize(
    ("url", "status", "state"),
    [
        ("https://accounts.google.com/x", 200, "sign_in"),
        ("https://consent.google.com/", 200, "consent"),
        ("", 429, "captcha"),
    ],
)
def test_googles_own_addresses_tell_a_block(url, status, state):
    assert read_page("", url, status).state == state


def test_a_missing_browser_says_what_to_install(make_desk, site):
    result = make_desk(scholar_url=site.url, browser="absent").call("scholar_labs_search", query="audit")
    assert result["status"] == "error"
    assert "Install Google Chrome" in result["message"]


def test_only_the_admin_searches_live_and_on_the_set_profile(make_desk, site, tmp_path):
    desk = make_desk(scholar_url=site.url)
    teacher = desk.user("甲")
    for who, options in ((teacher, {}), (desk, {"profile_dir": str(tmp_path)}), (desk, {"headless": False})):
        with pytest.raises(ToolFailed, match="FORBIDDEN"):
            who.call("scholar_labs_search", query="audit", **options)
    assert teacher.call("scholar_labs_search", query="audit", dry_run=True)["status"] == "ok"
    assert site.seen == []


def test_each_exclusion_has_its_own_reason_on_the_page_too(desk, page):
    venues = [
        "Management Science",
        "Journal of Finance",
        "Human Relations",
        "Journal of …",
        "Journal of Risk",
    ]
    markup = "".join(card(f"&lt;i&gt;{n}", f"A Li - {venue}, 2020 - JSTOR") for n, venue in enumerate(venues))
    result = desk.call("scholar_labs_search", query="q", mock_html=markup, min_stars="4*", fields=["orman"])
    assert result["fields_filter"] == ["OR&MANSCI"]
    assert result["qualified_papers"][0]["citation_signal"] == "Cited by 142"
    reasons = [exclusion["reason"] for exclusion in result["exclusions"]]
    assert reasons == ["field_mismatch", "below_min_stars", "ambiguous_venue", "unmatched_venue"]
    assert "full AJG list may include" in result["exclusions"][-1]["details"]
    page.goto(result["view_url"])
    assert page.get_by_text("<i>0").is_visible()
    assert page.get_by_text("等级低于要求").is_visible()


@pytest.mark.parametrize("markup", ["", "<p>Something else</p>", "Found 4 relevant results"])
def test_a_page_that_cannot_be_read_is_an_error(desk, markup):
    assert desk.call("scholar_labs_search", query="q", mock_html=markup)["status"] == "error"


def test_every_saved_card_parses_as_in_the_truth(desk, shared):
    folder = shared / "literature" / "scholar-pages"
    titles = (folder.parent / "journal-titles.tsv").read_text(encoding="utf-8").splitlines()
    graded = "\n".join([titles[0] + "\tgrade", *(line + "\t3" for line in titles[1:])])
    desk.call("import_journals", file=desk.upload("all.tsv", graded.encode()))
    keys = ("position", "title", "authors", "venue", "year", "host", "cited_by")
    for name, cards in json.loads((folder / "truth.json").read_text(encoding="utf-8")).items():
        markup = (folder / name).read_text(encoding="utf-8")
        read = [
            (*(getattr(paper, key) for key in keys), paper.scholar_url) for paper in read_page(markup).papers
        ]
        assert read == [tuple(card[key] for key in (*keys, "url")) for card in cards]
        result = desk.call("scholar_labs_search", query="q", mock_html=markup)
        kept = {
            paper["position"]: paper["ajg_info"]["official_title"] for paper in result["qualified_papers"]
        }
        assert kept == {card["position"]: card["ajg_title"] for card in cards if card["ajg_title"]}
        assert (result["status"], result["exclusion_count"]) == (
            "ok" if cards else "no_results",
            len(cards) - len(kept),
        )
