"""The protocol's own checks. The suite's other scenarios need tools and prompts made for it."""

import pytest

from tests.support.desk import in_process
from tests.support.full_school import outside_sites

PROGRAM = "node_modules/@modelcontextprotocol/conformance/dist/index.js"
SCENARIOS = (
    "server-initialize",
    "ping",
    "tools-list",
    "logging-set-level",
    "resources-list",
    "prompts-list",
    "dns-rebinding-protection",
)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with outside_sites() as settings, in_process(settings | {"home": home}) as desk:
        yield desk.url + "/mcp"


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_scenario_passes(node, url, scenario):
    run = node(PROGRAM, "server", "--url", url, "--scenario", scenario)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "0 failed, 0 warnings" in run.stdout
    assert "Passed: 0/" not in run.stdout
