"""What the second edition says of a stretch of our text."""

import json

from services.classics.schemas import Variant
from storage.classics.corpus import Paragraph

_AROUND = 3


def variants_in(paragraph: Paragraph, start: int = 0, end: int | None = None) -> list[Variant]:
    """Those in `text[start:end]`, with offsets from `start`."""
    text, found = paragraph.text, []
    end = len(text) if end is None else end
    for first, last, other, *support in json.loads(paragraph.notes or "[]"):
        if (start < last and first < end) or start < first == last <= end:
            source, evidence = support or (None, None)
            found.append(
                Variant(
                    offset=max(0, first - start),
                    here=text[max(first, start) : min(last, end)],
                    context=text[max(0, first - _AROUND) : last + _AROUND],
                    second_edition=None if support else other,
                    corrected_from=other if support else None,
                    evidence=f"{source}：{evidence}" if support else None,
                )
            )
    return found


def variants_of(paragraph: Paragraph, excerpt: str) -> list[Variant]:
    start = paragraph.text.find(excerpt) if excerpt and paragraph.notes else -1
    return variants_in(paragraph, start, start + len(excerpt)) if start >= 0 else []
