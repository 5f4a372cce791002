"""A line of rich text with one character for each thing in it, to be searched and then cut."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from services.richtext.inline import PICTURE, RULED, TAG, match_formula

# What stands in `words` for a formula, a picture, a blank, and a raised or lowered character.
FORMULA_SIGN, PICTURE_SIGN, BLANK_SIGN, SCRIPT_SIGN = "$", "▣", "_", "^"

_MARKUP = re.compile(r"[$<!]|\\[!-/:-@\[-`{-~]|_{3}|(?<!\*)\*\*(?!\*)|[\u200b-\u200d\u2060\ufeff]")
_FOLDED = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "【〖〔】〗〕﹒｡∶\u00a0\u2002\u2003\u2009\u3000＄$▣", "[[[]]]..:    \t＄＄□"
)
_EMPTY_STYLE = re.compile(r"<(\w+)></\1>")
_SCRIPTS = {"<sup>", "<sub>"}


class Skeleton:
    """`words` is the text without its styles, in half-width forms and square brackets.

    A tab stands for a tab or an ideographic space. `slice` takes offsets in `words` and gives rich text.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self._spans: list[tuple[int, int]] = []
        self._styles: list[tuple[str, ...]] = []
        self._is_plain = _MARKUP.search(text) is None
        self.words = text.translate(_FOLDED) if self._is_plain else "".join(self._read())

    def slice(self, start: int = 0, end: int | None = None) -> str:
        if self._is_plain:
            return self.text[start:end]
        taken = range(len(self.words))[start:end]
        if not taken:
            return ""
        first, last = taken[0], taken[-1]
        closing = (mark.replace("<", "</") for mark in reversed(self._styles[last]))
        return "".join(
            [*self._styles[first], self.text[self._spans[first][0] : self._spans[last][1]], *closing]
        )

    def cut(self, places: list[int]) -> list[str]:
        return [self.slice(start, end) for start, end in pairwise([0, *places, len(self.words)])]

    def without(self, pattern: str | re.Pattern[str]) -> tuple["Skeleton", list[str]]:
        """The line without what the pattern finds in `words`, and what it finds."""
        pieces = self.cut([edge for found in re.finditer(pattern, self.words) for edge in found.span()])
        return Skeleton("".join(pieces[::2])) if pieces[1:] else self, pieces[1::2]

    def replaced(self, pattern: re.Pattern[str], write: Callable[[re.Match[str]], str | None]) -> str:
        """The text with what the pattern finds in `words` written anew, unless `write` gives None."""
        pieces, done = [], 0
        for found in pattern.finditer(self.words):
            new = write(found)
            for at in range(*found.span()) if new is not None else ():
                start, end = (at, at + 1) if self._is_plain else self._spans[at]
                pieces += [self.text[done:start], new if new and at == found.start() else ""]
                done = end
        return _EMPTY_STYLE.sub("", "".join([*pieces, self.text[done:]]))

    def source(self, at: int) -> str:
        """One character, formula or picture as it is written, without the styles around it."""
        return self.text[at] if self._is_plain else self.text[slice(*self._spans[at])]

    def is_underlined(self, at: int) -> bool:
        return not self._is_plain and "<u>" in self._styles[at]

    def is_bold(self, at: int) -> bool:
        return not self._is_plain and not {"<b>", "**"}.isdisjoint(self._styles[at])

    def _read(self) -> Iterator[str]:
        text, at = self.text, 0
        styles: tuple[str, ...] = ()
        while at < len(text):
            mark = _MARKUP.search(text, at)
            if mark is None or mark.start() > at:
                end = mark.start() if mark else len(text)
                self._spans += [(index, index + 1) for index in range(at, end)]
                self._styles += [styles] * (end - at)
                yield (
                    text[at:end].translate(_FOLDED)
                    if _SCRIPTS.isdisjoint(styles)
                    else SCRIPT_SIGN * (end - at)
                )
            elif changed := self._restyled(at, styles):
                styles, end = changed
            else:
                sign, end = self._thing(mark)
                self._spans += [(at, end)] * len(sign)
                self._styles += [styles] * len(sign)
                yield sign
            at = end

    def _restyled(self, at: int, styles: tuple[str, ...]) -> tuple[tuple[str, ...], int] | None:
        """The styles after the mark that stands here, and its end. A mark without a partner is text."""
        if self.text.startswith("**", at):
            opening, end, closes = "**", at + 2, "**" in styles
        elif (tag := TAG.match(self.text, at)) and tag[2]:
            opening, end, closes = f"<{tag[2].lower()}>", tag.end(), bool(tag[1])
        else:
            return None
        if closes:
            return (styles[:-1], end) if styles[-1:] == (opening,) else None
        has_partner = len(styles) < 16 and self.text.find(opening.replace("<", "</"), end) >= 0
        return ((*styles, opening), end) if has_partner else None

    def _thing(self, mark: re.Match[str]) -> tuple[str, int]:
        text, at = self.text, mark.start()
        for sign, found in (
            (FORMULA_SIGN, mark[0] == "$" and match_formula(text, at)),
            (PICTURE_SIGN, PICTURE.match(text, at)),
            (BLANK_SIGN, RULED.match(text, at)),
            (" ", mark[0] == "<" and text.startswith("<br", at) and TAG.match(text, at)),
        ):
            if found:
                return sign, found.end()
        return mark[0][-1].translate(_FOLDED) * mark[0].isprintable(), at + 1 + (mark[0][0] == "\\")
