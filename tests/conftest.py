import os
import shutil
import uuid
from contextlib import ExitStack, closing, contextmanager
from urllib.parse import urlsplit

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from sqlalchemy import create_engine, make_url

from services.admin import cleanup
from services.core.extras import can_scan
from settings import Settings, variable_of
from storage.engine import Database
from storage.migrations import migrate
from tests.support.desk import ROOT, in_process, in_subprocess
from tests.support.offline import SITES
from tests.support.quiz import Quiz

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")

for field in Settings.model_fields:  # a developer's own settings must not reach the tests
    os.environ.pop(variable_of(field), None)


def lacking(what):
    """Skip on a bare machine. CI installs everything, so there it is a failure."""
    (pytest.fail if os.environ.get("TEACHDESK_TEST_EVERYTHING") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session", autouse=True)
def no_clean_up_by_itself():
    """A server that outlives a minute would write in the middle of some test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("app.FIRST_CLEAN_UP", cleanup.INTERVAL)
        yield


@pytest.fixture(scope="session")
def needs():
    """`needs("soffice")` gives a program's path, or skips."""
    return lambda *names: next(filter(None, map(shutil.which, names)), None) or lacking(f"{names[0]} on PATH")


@pytest.fixture(scope="session")
def shared():
    """The folder of real sample files that lies beside the checkout."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        lacking("the sample files in ../shared/data")
    return folder


@contextmanager
def new_database(template="template1"):
    server = os.environ.get("TEACHDESK_TEST_POSTGRES") or lacking("a server in TEACHDESK_TEST_POSTGRES")
    name = f"test_{uuid.uuid4().hex}"
    engine = create_engine(server, isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name} TEMPLATE {template}")
        yield make_url(server).set(database=name).render_as_string(hide_password=False)
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    engine.dispose()


@pytest.fixture
def empty_postgres_url():
    with new_database() as url:
        yield url


@pytest.fixture(scope="session")
def migrated_postgres():
    with new_database() as url:
        with closing(Database(url)) as database:
            migrate(database)
        yield make_url(url).database


@pytest.fixture
def postgres_url(migrated_postgres):
    """A database of its own, with tables and no records."""
    with new_database(migrated_postgres) as url:
        yield url


@pytest.fixture(scope="session")
def migrated_file(tmp_path_factory):
    file = tmp_path_factory.mktemp("migrated") / "teachdesk.db"
    migrate(Database(f"sqlite:///{file}"))
    return file


@pytest.fixture(scope="session")
def demo_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("demo")
    with in_process({"home": home, "demo": True}):
        return home


@pytest.fixture
def demo_desk(make_desk, demo_home, tmp_path):
    """As `make_desk(demo=True)`, on a copy of a demo that is made once."""
    return make_desk(demo=True, home=shutil.copytree(demo_home, tmp_path / "demo"))


@pytest.fixture
def new_options(tmp_path_factory, migrated_file, request):
    live = request.node.get_closest_marker("live")
    sites = {name: Settings.model_fields[name].default for name in SITES} if live else {}

    def build(given):
        home = tmp_path_factory.mktemp("home")
        shutil.copy(migrated_file, home)
        return {"home": home, **sites} | {key: value for key, value in given.items() if value is not None}

    return build


@pytest.fixture
def make_desk(new_options, request):
    """Starts services in this process, each with a clock that the test sets."""
    over_mcp = request.node.get_closest_marker("over_mcp") is not None
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(in_process(new_options(options), over_mcp=over_mcp))


@pytest.fixture
def serve(new_options):
    """Starts the real `teachdesk serve`."""
    with ExitStack() as stack:
        yield lambda workers=1, **options: stack.enter_context(
            in_subprocess(new_options(options), workers, warm=True)
        )


@pytest.fixture
def desk(make_desk):
    return make_desk()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    """Runs a test on both databases: None stands for SQLite in the home folder."""
    return request.getfixturevalue("postgres_url") if request.param == "postgresql" else None


@pytest.fixture
def any_desk(database_url, make_desk):
    return make_desk(database_url=database_url)


@pytest.fixture(scope="session")
def chromium(needs):
    return needs("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="module")
def browser(chromium):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A browser tab. A console error or a request to another machine fails the test."""
    context = browser.new_context(viewport={"width": 1200, "height": 900})
    tab, faults = context.new_page(), []

    def on_console(message):
        # A page that answers 4xx on purpose is logged by the browser too.
        refused_page = "status of 4" in message.text and message.location["url"] in navigations
        if message.type == "error" and not refused_page:
            faults.append(f"{message.text} at {message.location['url']}")

    def on_request(request):
        if request.is_navigation_request():
            navigations.add(request.url)
        if request.url.startswith("http") and urlsplit(request.url).hostname != "127.0.0.1":
            faults.append(request.url)

    navigations = set()
    tab.on("console", on_console)
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("request", on_request)
    yield tab
    context.close()
    assert faults == []


@pytest.fixture
def quiz():
    return Quiz()


@pytest.fixture
def scan():
    if not can_scan():
        lacking("the extra `scan`")
