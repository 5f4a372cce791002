"""Writes into a drawn page: what a person had entered, and notes beside what they concern."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from lxml import html
from lxml.html.builder import E

from routers.pages.forms import ORIGIN, Origin, Submission, controls_in, digest, kind_of, values_of
from services.core.problems import Problem
from services.printing import PrintWarning


@dataclass(frozen=True)
class Note:
    text: str
    tone: str = "warn"
    # It stands in the element with this `data-about`, or at the form's field of this name, or in the form.
    about: str | None = None
    # Addresses by label.
    links: Mapping[str, str] = field(default_factory=dict)
    # It concerns the page, not the form that was sent.
    at_top: bool = False

    @classmethod
    def of(cls, warning: Problem | PrintWarning) -> Self:
        if isinstance(warning, Problem):
            return cls(warning.zh, about=warning.about)
        number = warning.number or ""
        return cls("：".join(filter(None, [f"第 {number} 题" if number.isdecimal() else number, warning.zh])))


def annotate(
    page: str, address: str, notes: Sequence[Note], sent: Submission, unsaved: Sequence[Submission]
) -> str:
    """`notes` answer the form that was `sent`. The input of the `unsaved` forms is put back."""
    document: Any = html.document_fromstring(page)
    forms = {
        Origin.model_validate_json(hidden.value).key: hidden.getparent()
        for hidden in document.xpath("//form/input[@name=$name]", name=ORIGIN)
    }
    for submission in unsaved:
        if submission.origin and submission.origin.key in forms:
            _refill(document, forms[submission.origin.key], submission, submission.origin)
        elif typed := submission.typed():
            kept = _element(Note("原来的表单已不在本页。你填写的内容在下面，可以复制。"))
            kept.extend(E.textarea("\n" + _storable(text), readonly="") for text in typed)
            _put_at_top(document, kept)
    form = forms.get(sent.origin.key) if sent.origin else None
    for note in notes:
        _place(document, form, note)
    # The browser is at the form's action. app.js moves it to the page's own address.
    document.body.set("data-address", address)
    for link in document.xpath("//a[starts-with(@href, '?')]"):
        link.set("href", address.partition("#")[0].partition("?")[0] + link.get("href"))
    return str(html.tostring(document, encoding="unicode", doctype="<!doctype html>"))


def _refill(document: Any, form: Any, submission: Submission, origin: Origin) -> None:
    """Only what the person changed, so that the rest shows what is stored now."""
    controls = controls_in(form) + [c for c in controls_in(document) if c.get("form", "?") == form.get("id")]
    changed = submission.changed()
    for name, stored in values_of(controls).items():
        group = [control for control in controls if control.name == name]
        if origin.drawn.get(name) not in (None, digest(stored)):
            mine = "这里保留的是你填写的。" if name in changed else ""
            _put_beside(group[0], _element(Note(f"这一项已在别处改为“{_in_words(group)}”。{mine}")))
        if name in changed:
            _fill(group, changed[name])
            form.set("data-edited", "")


def _fill(group: Sequence[Any], values: list[str]) -> None:
    texts = iter(values)
    for control in group:
        kind = kind_of(control)
        if kind in ("radio", "checkbox"):
            _switch(control, "checked", control.get("value", "on") in values)
        elif kind == "select":
            for option in control.iter("option"):
                _switch(option, "selected", option.get("value") in values)
        elif kind == "textarea":
            control.text = "\n" + _storable(next(texts, "")).replace("\r\n", "\n")
        else:
            control.set("value", _storable(next(texts, "")))
        _unfold(control)


def _storable(text: str) -> str:
    """HTML cannot hold control characters, such as Word's line break."""
    return "".join(sign if sign >= " " or sign in "\t\r\n" else " " for sign in text)


def _switch(element: Any, attribute: str, on: bool) -> None:
    element.attrib.pop(attribute, None)
    if on:
        element.set(attribute, attribute)


def _in_words(group: Sequence[Any]) -> str:
    words = []
    for control in group:
        if kind_of(control) in ("radio", "checkbox"):
            words.append(control.getparent().text_content() if control.checked else "")
        elif control.tag == "select":
            words += control.xpath("option[@value=$value]/text()", value=control.value or "")
        else:
            words.append(control.value or "")
    return "；".join(filter(None, (word.strip() for word in words)))


def _element(note: Note) -> Any:
    role = "alert" if note.tone == "bad" else "status"
    element = E.div(_storable(note.text), {"class": f"notice said {note.tone}", "role": role})
    for label, address in note.links.items():
        element.append(E.a(label, {"class": "button small", "href": address}))
    return element


def _place(document: Any, form: Any, note: Note) -> None:
    element = _element(note)
    fields = [] if form is None else [c for c in controls_in(form) if c.name == note.about]
    if concerned := document.xpath("//*[@data-about=$about]", about=note.about or ""):
        concerned[0].append(element)
    elif fields:
        _put_beside(fields[0], element)
    elif (
        note.at_top
        or form is None
        or not form.text_content().strip()
        or form.xpath("ancestor::*[@class='page-head']")
    ):
        _put_at_top(document, element)
    else:
        form.insert(len(form.xpath("*[contains(@class, 'said')]")), element)
    _unfold(element)


def _put_beside(control: Any, element: Any) -> None:
    if rows := control.xpath("ancestor::*[@data-about]"):
        rows[-1].append(element)
    else:
        next(control.iterancestors("label"), control).addnext(element)
    _unfold(element)


def _put_at_top(document: Any, element: Any) -> None:
    main = document.find(".//main")
    above = main.xpath("*[@class='page-head' or @class='crumbs' or contains(@class, 'said')]")
    main.insert(main.index(above[-1]) + 1 if above else 0, element)


def _unfold(element: Any) -> None:
    for details in element.iterancestors("details"):
        details.set("open", "open")
