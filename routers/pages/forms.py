"""The templates' `form`, which records what it showed, and what comes back when it is sent."""

import hashlib
import re
from collections.abc import Callable, Iterable
from typing import Annotated, Any

from jinja2 import pass_context
from jinja2.runtime import Context
from lxml import html
from markupsafe import Markup
from pydantic import BaseModel, Field, StringConstraints, TypeAdapter, ValidationError
from pydantic_core import to_json
from starlette.requests import Request

from storage.errors import InvalidInput

# The hidden fields: a form's Origin, and the forms whose unsaved input travels with it.
ORIGIN, BESIDE = "_form", "_beside"
OWN_PATH = re.compile(r"^/([^/\\\x00-\x20][^\x00-\x20]*)?$")
_MOST_FIELDS = 10_000  # a roll call has one for each student
_TYPED_IN = ("textarea", "text", "number", "date")

Values = dict[str, list[str]]


class Origin(BaseModel):
    """Where a form stood, and what it showed."""

    page: Annotated[str, StringConstraints(pattern=OWN_PATH.pattern)]
    # Tells it from the page's other forms.
    key: str
    # Of the records that it was drawn from; empty if they cannot go out of date.
    stamp: str = ""
    # A digest of each field as it was drawn.
    drawn: dict[str, str] = Field(default_factory=dict)
    text_boxes: list[str] = Field(default_factory=list)


class Submission(BaseModel):
    # None when a program sent it, or a page of an earlier release.
    origin: Origin | None = None
    values: Values = Field(default_factory=dict)

    def changed(self) -> Values:
        """The fields that differ from what was drawn. A box that was unticked has no values."""
        drawn = self.origin.drawn if self.origin else {}
        sent: Values = {name: [] for name in drawn}
        sent |= self.values
        return {name: values for name, values in sent.items() if digest(values) != drawn.get(name)}

    def typed(self) -> list[str]:
        """The text that the person wrote."""
        boxes = self.origin.text_boxes if self.origin else []
        return [text for name, texts in self.changed().items() if name in boxes for text in texts if text]


SUBMISSIONS = TypeAdapter(list[Submission])


def stamp(shown: object) -> str:
    return hashlib.sha256(to_json(shown)).hexdigest()[:16]


def digest(values: Iterable[str]) -> str:
    """Browsers change line ends, and drop one at the start of a text area."""
    return stamp([value.replace("\r\n", "\n").strip() for value in values])


def kind_of(control: Any) -> str:
    return str(control.get("type", "text") if control.tag == "input" else control.tag)


def controls_in(element: Any) -> list[Any]:
    """The fields that a person can change."""
    named = element.xpath("(.//input | .//textarea | .//select)[@name]")
    return [control for control in named if kind_of(control) not in ("hidden", "file", "password")]


def values_of(controls: Iterable[Any]) -> Values:
    """What a browser sends if nothing is touched."""
    values: Values = {}
    for control in controls:
        sent = values.setdefault(control.name, [])
        if kind_of(control) not in ("radio", "checkbox") or control.checked:
            sent.append(control.value or "")
    return values


@pass_context
def form(
    context: Context,
    action: str,
    *,
    caller: Callable[[], str],
    shows: object = None,
    page: str = "",
    **attributes: str,
) -> Markup:
    """`{% call form(action, class="stack") %}fields{% endcall %}`.

    `shows` is what must still be so when it is sent (see `Visit.call_if_current`). `page` is the address that
    draws this form again, if that is not the present one. Forms that share an action each need an `id`.
    """
    body = caller()
    controls = controls_in(html.fragment_fromstring(str(body), create_parent=True))
    origin = Origin(
        page=page or context["address"],
        key=f"{action}#{attributes.get('id', '')}",
        stamp="" if shows is None else stamp(shows),
        drawn={name: digest(values) for name, values in values_of(controls).items()},
        text_boxes=[control.name for control in controls if kind_of(control) in _TYPED_IN],
    )
    written = Markup("").join(
        Markup(' {}="{}"').format(name.replace("_", "-"), value) for name, value in attributes.items()
    )
    return Markup(
        '<form method="post" action="{}"{}>{}<input type="hidden" name="{}" value="{}"></form>'
    ).format(action, written, body, ORIGIN, origin.model_dump_json(exclude_defaults=True))


async def read_submissions(request: Request) -> list[Submission]:
    """The form that was sent, then those whose unsaved input came along."""
    values: Values = {}
    for name, value in (await request.form(max_fields=_MOST_FIELDS)).multi_items():
        if isinstance(value, str):
            values.setdefault(name, []).append(value)
    origin, beside = values.pop(ORIGIN, [""])[0], values.pop(BESIDE, [""])[0]
    try:
        sent = Submission(origin=Origin.model_validate_json(origin) if origin else None, values=values)
        return [sent, *SUBMISSIONS.validate_json(beside or "[]")]
    except ValidationError as error:
        raise InvalidInput(
            "The form's hidden fields are damaged.", zh="表单不完整，请刷新后再试。"
        ) from error
