"""Schemathesis over /openapi.json: no input brings a 500, and no reply breaks its schema.

Random ids would all stop at NOT_FOUND, so most generated requests are mixed with one that works.
For a longer run with other inputs: TEACHDESK_TEST_EXAMPLES=200 TEACHDESK_TEST_SEED=1 pytest -k openapi
"""

import os

import pytest
import requests
import schemathesis
from hypothesis import Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from routers.api import BINDINGS
from tests.access.rules import TOOLS
from tests.access.school import full_school, with_ids

EXAMPLES = int(os.environ.get("TEACHDESK_TEST_EXAMPLES", "6"))
SEED = int(os.environ.get("TEACHDESK_TEST_SEED", "0"))
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
ROUTES = {f"{binding.method} {binding.path}": binding.op.name for binding in BINDINGS}
ROUTES |= {"GET /health": None, "POST /api/files": None}


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    with full_school(tmp_path_factory.mktemp("school")) as school:
        yield school


@pytest.fixture(scope="module")
def spec(school):
    return schemathesis.openapi.from_dict(school.nobody.http.get("/openapi.json").json())


@pytest.fixture(scope="module")
def session():
    with requests.Session() as session:
        session.trust_env = False
        yield session


def names_a_record(key):
    return key in ("id", "ids", "file", "teacher_ref") or key.endswith(("_id", "_ids"))


def mixed(generated, working, random):
    """A working request with its real ids, in which some other values, at any depth, are generated ones."""
    if isinstance(generated, list) and isinstance(working, list) and generated:
        return [mixed(item, random.choice(working), random) for item in generated]
    if not (isinstance(generated, dict) and isinstance(working, dict)):
        return generated
    taken = [key for key in generated if random.random() < (0.1 if names_a_record(key) else 0.5)]
    return working | {key: mixed(generated[key], working.get(key), random) for key in taken}


def mix_into(case, call, random):
    in_path = {key: call.pop(key) for key in case.path_parameters or {} if key in call}
    case.path_parameters = {**(case.path_parameters or {}), **in_path}
    if case.method in ("GET", "DELETE"):
        case.query = mixed(dict(case.query or {}), call, random)
    else:
        case.body = mixed(case.body if isinstance(case.body, dict) else {}, call, random)
        case.media_type = "application/json"


def test_the_document_is_valid_and_names_every_route(spec):
    spec.validate()
    assert {found.ok().label for found in spec.get_all_operations()} == set(ROUTES)


@pytest.mark.parametrize("route", ROUTES)
def test_no_server_error_and_no_reply_outside_its_schema(school, spec, session, route):
    method, path = route.split()
    operation = spec[path][method]
    calls = TOOLS[ROUTES[route]][1:] if ROUTES[route] else ()

    def send(case):
        # As a teacher, for whom no request can start a browser.
        reply = case.call(school.owner.url, session, headers=school.owner.headers, allow_redirects=False)
        school.reset()
        case.validate_response(reply, checks=CHECKS)

    for call in calls:
        case = operation.Case(path_parameters={p.name: "x" for p in operation.path_parameters})
        mix_into(case, with_ids(call, school.ids), None)
        send(case)
    if not calls and method == "GET":
        return send(operation.Case())

    takes_input = any(operation.iter_parameters()) or operation.body
    modes = list(GenerationMode) if takes_input else [GenerationMode.POSITIVE]

    @seed(SEED)
    @settings(max_examples=EXAMPLES, phases=[Phase.generate])
    @given(st.one_of([operation.as_strategy(mode) for mode in modes]), st.randoms(use_true_random=True))
    def send_generated(case, random):
        if calls and random.random() < 0.8:
            mix_into(case, with_ids(random.choice(calls), school.ids), random)
        send(case)

    return send_generated()
