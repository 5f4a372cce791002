"""Fields: a code, then usually the result that Word last showed for it."""

import re
from dataclasses import dataclass, field

from services.documents import symbols
from services.documents.builder import DocumentBuilder
from services.documents.markup import Span
from services.documents.word import eq_field
from services.documents.word.numbering import format_number
from services.documents.word.pictures import not_stored

_EQ = re.compile(r"eq\b\s*(.*)", re.I | re.S)
_PICTURE = re.compile(r"includepicture\b", re.I)
_SYMBOL = re.compile(r'symbol\s+(\d{2,3})\b(?:.*\\f\s*"([^"]*)")?', re.I)
_NUMBER = re.compile(r"=\s*(\d{1,3})\s*\\\*\s*(\w+)")
_NUMBER_FORMS = {
    "GB2": "decimalEnclosedParen",
    "GB3": "decimalEnclosedCircle",
    "ROMAN": "upperRoman",
    "roman": "lowerRoman",
    "CHINESENUM3": "chineseCounting",
}


@dataclass
class Field:
    """A field that has begun. `start` is where its result begins among the paragraph's spans."""

    code: list[Span] = field(default_factory=list)
    start: int | None = None

    def computed(self, builder: DocumentBuilder, *, has_result: bool) -> Span | None:
        """What to show in place of the stored result; None when that result stands."""
        code = "".join(span.text for span in self.code).strip()
        if match := _EQ.match(code):
            text = eq_field.as_text(match[1])
            return Span(text) if text else Span(self._formula(builder, code), ready=True)
        if has_result:
            return None
        if _PICTURE.match(code):
            return Span(builder.lost_picture(not_stored()), ready=True)
        if match := _SYMBOL.match(code):
            return Span(symbols.decode(chr(max(32, int(match[1]))), match[2] or ""))
        if match := _NUMBER.match(code):
            return Span(format_number(int(match[1]), _NUMBER_FORMS.get(match[2], "")))
        return None

    def _formula(self, builder: DocumentBuilder, code: str) -> str:
        try:
            return builder.formula(eq_field.to_latex(self.code))
        except eq_field.UnreadableField:
            return builder.lost_formula("an EQ field of an unknown form", "EQ 域", characters=code)
