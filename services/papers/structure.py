"""A paper's headings together: their levels, their numbers, and which questions are a choice."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, takewhile

from services.papers import headings
from services.papers.headings import Marks, Style

_LONGEST_LEAD_IN = 80
_PART_OF_A_SECTION = re.compile("[必选][考做]题")
_FIRST_ROMAN = re.compile(r"\s*(?:I\b|Ⅰ)")
_NUMBERED_IN_WORDS = ("part", "division")


@dataclass(frozen=True)
class Row:
    """A question, as far as its headings go."""

    section: int
    title: str
    number: str
    score: float | None
    passage: str = ""


@dataclass(frozen=True)
class Span:
    """A heading, and the rows under it."""

    # 0 for a part that holds sections, 1 for a section, 2 for what stands under that.
    level: int
    style: Style
    words: str
    rows: range
    # Such as 二、; empty for one that has no number, or has it in its words.
    mark: str = ""
    # It is the first line of a passage, and not a section's title.
    in_passage: bool = False


@dataclass(frozen=True)
class Choice:
    """Pupils answer `wanted` of these rows."""

    rows: Sequence[int]
    wanted: int


@dataclass(frozen=True)
class Structure:
    rows: Sequence[Row]

    @cached_property
    def spans(self) -> list[Span]:
        opened: list[Span] = []
        for at, row in enumerate(self.rows):
            above, to_the_end = self.rows[at - 1] if at else None, range(at, len(self.rows))
            starts_section = above is None or above.section != row.section
            for line, below in pairwise([*lines_of(row.title), ""] if starts_section else ()):
                opened.append(Span(_level(line, below, at, opened), *headings.unmarked(line), to_the_end))
            if (above is None or above.passage != row.passage) and (line := lead_in(row.passage)):
                opened.append(Span(2, *headings.unmarked(line), to_the_end, in_passage=True))
        return _numbered([_closed(span, opened[index + 1 :]) for index, span in enumerate(opened)])

    @cached_property
    def choices(self) -> list[Choice]:
        """The innermost heading decides, so that no question is in two."""
        found: list[Choice] = []
        for span in reversed(self.spans):
            if not span.in_passage and (asked := headings.choice_in(span.words, len(span.rows))):
                wanted, numbers = asked
                rows = self._rows_numbered(span, numbers) or list(span.rows)
                if 0 < wanted < len(rows) and not any(set(rows) & set(other.rows) for other in found):
                    found.append(Choice(rows, wanted))
        return found

    @cached_property
    def counted(self) -> list[bool]:
        """Whether each row is part of the total. Of a choice, those with the highest scores are."""
        spare = {
            at
            for choice in self.choices
            for at in sorted(choice.rows, key=lambda at: -(self.rows[at].score or 0))[choice.wanted :]
        }
        return [at not in spare for at in range(len(self.rows))]

    def marks(self, rows: range | None = None) -> Marks:
        rows = range(len(self.rows)) if rows is None else rows
        return Marks([self.rows[at].score for at in rows], [self.counted[at] for at in rows])

    def text(self, span: Span, *, with_scores: bool = True) -> str:
        if not with_scores:
            return span.mark + headings.without_arithmetic(span.words)
        return span.mark + headings.with_arithmetic(span.words, self.marks(span.rows))

    def above(self, at: int) -> list[Span]:
        """The headings that a row stands under, the outer one first."""
        return [span for span in self.spans if at in span.rows]

    def _rows_numbered(self, span: Span, numbers: list[int]) -> list[int]:
        """An instruction may use the numbers of the file that the paper came from."""
        by_source = [at for at in span.rows if self.rows[at].number in map(str, numbers)]
        return by_source if len(by_source) == len(set(numbers)) else []


def lines_of(title: str) -> list[str]:
    """Each is a heading, the outer one first."""
    return list(filter(str.strip, title.splitlines()))


def lead_in(passage: str) -> str:
    """The first line of a passage if it is a heading, as in （一）阅读下面的文章，完成练习。（16分）."""
    line, _, rest = passage.partition("\n")
    is_heading = headings.unmarked(line)[0] == "bracketed" and len(line) <= _LONGEST_LEAD_IN
    # Several texts of one passage may be numbered in the same way.
    is_first_of_several = any(headings.unmarked(other)[0] == "bracketed" for other in rest.splitlines())
    return line if is_heading and not is_first_of_several else ""


def _level(line: str, below: str, at: int, earlier: list[Span]) -> int:
    """`below` is the next line of the same title, if it has one."""
    style, words = headings.unmarked(line)
    inner = list(takewhile(lambda span: span.level == 2, reversed(earlier)))
    parent = next((span for span in reversed(earlier) if span.level < 2), None)
    parent = parent if parent and parent.level == 1 else None
    if style == "bracketed" or (parent and parent.rows.start == at and style != "chinese"):
        return 2
    if parent and style and style != parent.style and any(span.style == style for span in inner):
        return 2
    if style == "part":
        holds_sections = below and headings.unmarked(below)[0] != "bracketed"
        return 0 if holds_sections or any(span.level == 0 for span in earlier) else 1
    # Ⅰ starts a series under the section above. Any other numeral counts on from that section.
    if parent and style == "roman" and parent.style not in ("roman", *_NUMBERED_IN_WORDS):
        return 2 if _FIRST_ROMAN.match(line) else 1
    part = _PART_OF_A_SECTION.match(words)
    return 2 if parent and not style and part and part[0] in parent.words[1:] else 1


def _closed(span: Span, later: list[Span]) -> Span:
    ends = (other.rows.start for other in later if other.level <= span.level)
    end = next((end for end in ends if end > span.rows.start), span.rows.stop)
    return replace(span, rows=range(span.rows.start, end))


def _numbered(spans: list[Span]) -> list[Span]:
    numbered, outer, inner = [], 0, 0
    for span in spans:
        if span.level < 2:
            outer, inner = outer + (span.style not in _NUMBERED_IN_WORDS), 0
        else:
            inner += span.style in ("bracketed", "roman")
        numbered.append(replace(span, mark=_mark(span, outer if span.level == 1 else inner)))
    return numbered


def _mark(span: Span, ordinal: int) -> str:
    if span.style == "roman" and ordinal <= 12:
        return chr(ord("Ⅰ") + ordinal - 1) + ". "
    if span.style == "bracketed":
        return f"（{headings.numeral(ordinal)}）"
    return (
        f"{headings.numeral(ordinal)}、" if span.level == 1 and span.style not in _NUMBERED_IN_WORDS else ""
    )
