"""A paper of photos, whose pages may have come in any order."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from services.documents import refusals
from services.documents.builder import DocumentBuilder
from services.documents.model import Document
from services.documents.pdf.paragraphs import Row, paragraphs
from services.documents.scans.model import Scans, Sighting
from services.documents.scans.rows import scanned_rows

_PAGE_NUMBER = re.compile(r"第\s*(\d{1,3})\s*页")
_QUESTION_NUMBER = re.compile(r"(\d{1,3})\s*[.．、](?!\d)")


def read_photos(count: int, scans: Scans, names: Sequence[str] = ()) -> Document:
    """With their `names`, they are put in the order that their page numbers or question numbers show."""
    builder = DocumentBuilder()
    pages = scanned_rows(range(1, count + 1), count, scans, builder)
    if not any(thing.text for page in scans.values() for thing in page.seen.things):
        raise refusals.invalid("no_text")
    order = list(pages)
    if names:
        order = _by_page_numbers(scans) or _by_question_numbers(pages) or order
    if order != list(pages):
        listed = ", ".join(names[number - 1] for number in order)
        builder.warn(
            "pages_reordered",
            f"The photos were put in the order of the numbers on them: {listed}.",
            f"已按页码或题号重排照片：{listed}。",
        )
    if empty := [
        name for number, name in enumerate(names, 1) if not any(t.text for t in scans[number].seen.things)
    ]:
        builder.warn(
            "page_unread",
            f"No text was found in {', '.join(empty)}.",
            f"{'、'.join(empty)} 中没有识别出文字。",
        )
    return builder.finish(paragraphs([row for number in order for row in pages[number]]))


def _by_page_numbers(scans: Scans) -> list[int]:
    printed = {number: _page_number(scans[number].seen) for number in sorted(scans)}
    return (
        sorted(printed, key=printed.__getitem__) if len(set(printed.values()) - {0}) == len(printed) else []
    )


def _page_number(seen: Sighting) -> int:
    outer = (t for t in seen.things if abs(t.box.y / seen.sheet.height - 0.5) > 0.38 and len(t.text) < 40)
    return min((int(found[1]) for thing in outer if (found := _PAGE_NUMBER.search(thing.text))), default=0)


def _by_question_numbers(pages: dict[int, list[Row]]) -> list[int]:
    """Only if each page has some, and they then run on from page to page. A key's would start again."""
    numbers = {
        page: [int(found[1]) for row in rows if (found := _QUESTION_NUMBER.match(row.line.text))]
        for page, rows in pages.items()
    }
    if not all(numbers.values()):
        return []
    order = sorted(numbers, key=lambda page: median(numbers[page]))
    runs_on = all(0 < numbers[page][0] - numbers[before][-1] <= 2 for before, page in pairwise(order))
    return order if runs_on else []
