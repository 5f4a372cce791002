"""The templates that ship with the product."""

import json
from functools import cache

from services.core.names import fold
from services.maths.schemas import Template
from storage.errors import InvalidInput
from storage.resources import data_path

SAMPLE = "linear_equation"


@cache
def shipped_templates() -> dict[str, Template]:
    text = data_path("variant_templates.json").read_text(encoding="utf-8")
    return {entry["name"]: Template.model_validate(entry) for entry in json.loads(text)}


def resolve_template(given: Template) -> Template:
    if given.stem or not given.name:
        return given
    found = shipped_templates().get(fold(given.name).replace("-", "_"))
    if found is None:
        raise InvalidInput(
            f"No template is called {given.name!r}. These ship: {', '.join(shipped_templates())}."
        )
    if given.model_fields_set != {"name"}:
        raise InvalidInput(
            "A shipped template is used as it is. To change it, send a whole one with a `stem`."
        )
    return found
