"""Where a search's words stand in a paragraph."""

import re
from functools import cached_property

from services.classics.folding import fold, simplify, unfold
from storage.classics.corpus import Paragraph
from storage.errors import InvalidInput

_GAP = re.compile(r"\s*(?:…+|⋯+|\.{3,}|。{3,})\s*")
_MOST_GAPS = 3
_PAUSE = r"[^\w。！？；]*"  # a gap stays within its sentence


class Term:
    """Words in a row, or with gaps as in 何……为."""

    def __init__(self, text: str, widest_gap: int) -> None:
        self.parts = [key for part in _GAP.split(text) if (key := fold(part))]
        if len(self.parts) > _MOST_GAPS + 1:
            raise InvalidInput(
                f"A word may have at most {_MOST_GAPS} gaps.", zh=f"省略号最多用 {_MOST_GAPS} 处。"
            )
        self._widest_gap = widest_gap

    def is_in(self, paragraph: Paragraph) -> bool:
        return self.count(paragraph) > 0

    def count(self, paragraph: Paragraph) -> int:
        return len(self._gapped(paragraph)) if self.parts[1:] else paragraph.key.count(self.parts[0])

    def span(self, paragraph: Paragraph, occurrence: int) -> tuple[int, int]:
        """Counted from 0, and as offsets in the paragraph's text."""
        if self.parts[1:]:
            return self._gapped(paragraph)[occurrence]
        word, end = self.parts[0], 0
        for _ in range(occurrence + 1):
            end = paragraph.key.index(word, end) + len(word)
        return unfold(paragraph.text, end - len(word), end)

    def _gapped(self, paragraph: Paragraph) -> list[tuple[int, int]]:
        folded, written = self._patterns
        return (
            [m.span() for m in written.finditer(simplify(paragraph.text))]
            if folded.search(paragraph.key)
            else []
        )

    @cached_property
    def _patterns(self) -> tuple[re.Pattern[str], re.Pattern[str]]:
        """A quick one for the folded text, and the true one, which sees where sentences end."""
        reach = f"{{1,{self._widest_gap}}}?"
        written = (r"\W*".join(map(re.escape, part)) for part in self.parts)
        return (
            re.compile(f".{reach}".join(map(re.escape, self.parts))),
            re.compile(rf"(?:{_PAUSE}\w){reach}{_PAUSE}".join(written)),
        )


def read_terms(query: str, widest_gap: int) -> list[Term]:
    return [term for word in _GAP.sub("…", query).split() if (term := Term(word, widest_gap)).parts]
