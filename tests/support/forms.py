"""Pages used as a browser without script uses them: open one, fill in a form, press a button."""

import json
import re
from urllib.parse import urlsplit

from lxml import html

_CODE = re.compile(r"\b[A-Za-z]+(?:_[A-Za-z]+)+\b|\b(?:None|True|False|SUCCESS|FAILED|REJECTED|CONFLICT)\b")
_SENTENCE = re.compile(r"(?:\b[A-Za-z][a-z]*,? ){4}[a-z]+")
_ID = re.compile(r"\b[a-z]{1,2}_[a-z2-9]{12}\b")


def english_in(text):
    """Codes and sentences that were meant for a program."""
    return _CODE.findall(_ID.sub("", text)) + _SENTENCE.findall(text)


def visit(caller, address):
    return Page(caller, caller.http.get(address, headers={"Accept": "text/html"}, follow_redirects=True))


class Page:
    def __init__(self, caller, response):
        self.caller, self.response, self.status = caller, response, response.status_code
        is_html = response.headers["content-type"].startswith("text/html")
        self.document = html.document_fromstring(response.text if is_html else "<html/>")
        self.forms = [Form(self, form) for form in self.document.xpath("//form[@method='post']")]

    @property
    def text(self):
        """What is written for the reader: not formulas, nor what is there to be copied."""
        shown = "//main//text()[not(ancestor::pre or ancestor::code or ancestor::*[contains(@class,'math')])]"
        return " ".join(" ".join(self.document.xpath(shown)).split())

    def notes(self, about=None):
        within = f"//*[@data-about='{about}']" if about else ""
        return [note.text for note in self.document.xpath(f"{within}//*[contains(@class, 'said')]")]

    def link(self, label):
        return self.document.xpath("//main//a[normalize-space()=$label]/@href", label=label)[0]

    def form(self, button):
        return next(form for form in self.forms if button in form.buttons)

    def press(self, button, /, **entered):
        return self.form(button).press(button, **entered)


class Form:
    def __init__(self, page, element):
        self.page, self.element = page, element
        own = "(.//*[not(@form)] | //*[@form=$id])"
        self.fields = element.xpath(
            f"{own}[self::input or self::textarea or self::select][@name]", id=element.get("id", "")
        )
        buttons = element.xpath(f"{own}[self::button][not(@disabled or @type)]", id=element.get("id", ""))
        self.buttons = {button.text_content().strip(): button for button in buttons}
        self.origin = json.loads(self.values()["_form"][0])

    def values(self):
        values = {}
        for field in self.fields:
            if field.get("type") != "file" and (
                field.get("type") not in ("radio", "checkbox") or field.checked
            ):
                values.setdefault(field.name, []).append((field.value or "").removeprefix("\n"))
        return values

    def action(self, button):
        return self.buttons[button].get("formaction", self.element.action)

    def path(self, button):
        return urlsplit(self.action(button)).path

    def press(self, button, /, files=None, caller=None, **entered):
        pressed, caller = self.buttons[button], caller or self.page.caller
        data = self.values() | ({pressed.get("name"): pressed.get("value")} if pressed.get("name") else {})
        response = caller.http.post(
            self.action(button),
            data=data | entered,
            files=files,
            headers={"Accept": "text/html"},
            follow_redirects=True,
        )
        return Page(caller, response)
