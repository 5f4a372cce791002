"""Checks a call's arguments, and words what is wrong with them."""

import re
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from services.core import limits
from storage.errors import InvalidInput, TooLarge

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_DEPTH = 32
_SHOWN = 5
# By the start of pydantic's name for the fault.
_IN_CHINESE = {
    "missing": "没有填写",
    "string_too_short": "没有填写",
    "string_too_long": "太长，最多 {max_length} 个字",
    "too_long": "太多，最多 {max_length} 项",
    "greater_than_equal": "不能小于 {ge:g}",
    "greater_than": "必须大于 {gt:g}",
    "less_than_equal": "不能大于 {le:g}",
    "int_": "应为整数",
    "float_": "应为数字",
}


class BadArgument(InvalidInput):
    """`field` names the first faulty one, so that a form can show the cause beside it."""

    def __init__(self, error: ValidationError) -> None:
        fault = error.errors()[0]
        known = (words for start, words in _IN_CHINESE.items() if fault["type"].startswith(start))
        cause = next(known, "填写有误").format_map(fault.get("ctx", {}))
        super().__init__(explain(error), zh=f"有一项{cause}，未做任何修改。")
        self.field = next((part for part in reversed(fault["loc"]) if isinstance(part, str)), None)


def validate(model: type[BaseModel], raw: Mapping[str, Any]) -> dict[str, Any]:
    _screen(raw, "", 0)
    try:
        taken = dict(model.model_validate(dict(raw)))
    except ValidationError as error:
        raise BadArgument(error) from None
    _screen(taken, "", 0)  # again, for what arrived as JSON inside a string
    return taken


def explain(error: ValidationError) -> str:
    """Name each faulty field and its fault."""
    faults = []
    for fault in error.errors(include_url=False)[:_SHOWN]:
        where = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"])
        what = fault["msg"].removeprefix("Value error, ")
        faults.append(f"{where.lstrip('.')}: {what}" if where else what)
    more = error.error_count() - _SHOWN
    return "; ".join(faults) + (f"; and {more} more." if more > 0 else ".")


def _screen(value: object, name: str, depth: int) -> None:
    if isinstance(value, str):
        if _UNSTORABLE.search(value):
            raise InvalidInput(f"{name or 'A name'} holds a NUL or half a surrogate pair, which is not text.")
    elif depth > _DEPTH:
        raise InvalidInput(f"{name} is nested more than {_DEPTH} levels deep.")
    elif isinstance(value, list):
        if len(value) > limits.ITEMS:
            raise TooLarge(f"{name} has {len(value)} items; send at most {limits.ITEMS} a call.")
        for item in value:
            _screen(item, name, depth + 1)
    elif isinstance(value, Mapping | BaseModel):
        for key, item in (value if isinstance(value, Mapping) else vars(value)).items():
            _screen(key, "", depth)
            _screen(item, key, depth + 1)
