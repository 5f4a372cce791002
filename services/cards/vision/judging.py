"""What each row of bubbles says, or why that is in doubt."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import median

from services.cards.layout import Page, Row
from services.cards.sightings import Reading
from services.cards.vision.measuring import Measured
from services.cards.vision.shapes import Mark, marks_of
from storage.cards import Doubt

# Tones. What a rubber leaves is lighter than FIRM, but so is a hard pencil: then the pupil's hand decides.
FIRM, _LIGHTEST = 0.31, 0.22
# On a copy that keeps only black and white, a mark below these has lost some of itself, or half.
_SOLID, _PATCHY = 0.7, 0.5
_SHARE_OF_THE_HAND, _ROWS_FOR_A_HAND = 0.75, 5
_LEAST_SHOWN, _SHOWN_FOR_A_STROKE = 0.55, 0.7
_LEAST_CONTRAST, _LEAST_WITNESS, _MOST_GRAIN = 0.7, 0.07, 0.025


@dataclass(frozen=True)
class _Seen:
    row: Row
    marks: Sequence[Mark]
    shown: Sequence[float]
    in_glare: bool


def judge(page: Page, measured: Measured) -> Iterator[Reading]:
    marks, starts = marks_of(measured), [0, *accumulate(len(row.bubbles) for row in page.rows)]
    rows = [
        _Seen(row, marks[a:b], measured.shown[a:b].tolist(), measured.contrast[a:b].min() < _LEAST_CONTRAST)
        for row, (a, b) in zip(page.rows, pairwise(starts), strict=True)
    ]
    # A dark copy makes what was rubbed out as dark as the grey sample.
    firm = max(_firm(rows), min(1.3 * measured.witness, 0.7) if measured.witness > FIRM else 0)
    lost_greys = not _LEAST_WITNESS < measured.witness < _SOLID or measured.grain > _MOST_GRAIN
    # Where a fold hides a whole row, its neighbours may have taken its place.
    slipped = {seen.row.block for seen in rows if median(seen.shown) < _LEAST_SHOWN}
    verdicts = [_verdict(seen, firm) for seen in rows]
    is_patchy = any(m.shape == "fill" and _LIGHTEST < m.tone < _PATCHY for seen in rows for m in seen.marks)
    may_lack_marks = lost_greys and is_patchy
    for seen, (chosen, doubt) in zip(rows, verdicts, strict=True):
        row = seen.row
        # An outline that is a little out of place looks like a stroke, and so does a smudge on a copy.
        strokes = [mark for mark in seen.marks if mark.shape == "stroke" and mark.tone >= firm]
        if row.block in slipped or min(seen.shown) < (_SHOWN_FOR_A_STROKE if strokes else _LEAST_SHOWN):
            doubt = "unseen"
        elif lost_greys and any(mark.tone < _SOLID for mark in strokes):
            doubt = doubt or "faint"
        elif row.kind == "score" and all(mark.tone < firm for mark in seen.marks):
            chosen, doubt = [], None
        elif row.kind == "score":
            doubt = doubt or ("washed" if chosen and seen.in_glare else None)
        elif (not chosen and lost_greys) or (
            (not chosen or row.several) and (seen.in_glare or may_lack_marks)
        ):
            doubt = doubt or "washed"
        yield Reading(row.kind, row.number, _value(row, chosen), doubt)


def _firm(rows: Sequence[_Seen]) -> float:
    """The least tone of a mark that is meant."""
    pupils = (seen.marks for seen in rows if seen.row.kind != "score")
    darkest = (max(marks, key=lambda mark: mark.tone) for marks in pupils)
    tones = [mark.tone for mark in darkest if mark.shape == "fill" or mark.tone >= FIRM]
    hand = median(tones) if len(tones) >= _ROWS_FOR_A_HAND else 1
    return max(_LIGHTEST, min(FIRM, _SHARE_OF_THE_HAND * hand))


def _verdict(seen: _Seen, firm: float) -> tuple[list[str], Doubt | None]:
    row, by_value = seen.row, dict(zip((b.value for b in seen.row.bubbles), seen.marks, strict=True))
    meant = {
        v: mark for v, mark in by_value.items() if mark.shape in ("fill", "stroke") and mark.tone >= firm
    }
    others = [mark for value, mark in by_value.items() if value not in meant]
    # Where one more mark would be one more answer, less may be passed over.
    adds_up = row.several or row.kind == "score"
    doubts = [doubt for mark in others if (doubt := _doubt(mark, list(meant.values()), firm, adds_up))]
    if not _fit_together(row, list(meant)):
        return list(meant), "several"
    tones = [mark.tone for mark in meant.values()]
    if tones and min(tones) < 0.42 * max(tones):
        doubts.append("faint")
    likely = [v for v, mark in by_value.items() if mark.shape in ("fill", "stroke")]
    return list(meant) or likely, next(iter(doubts), None)


def _doubt(mark: Mark, meant: Sequence[Mark], firm: float, adds_up: bool) -> Doubt | None:
    """About a bubble that is not plainly marked, beside those that are."""
    if mark.ringed >= (3 if meant else 2):
        return "stray"
    if mark.shape == "none":
        return None
    tone, amount = min((m.tone for m in meant), default=0), min((m.amount for m in meant), default=0)
    if mark.tone < (min(0.4 * tone, _LIGHTEST) if adds_up else min(0.55 * tone, firm)):
        return None
    if mark.shape == "speck" and mark.amount < (0.15 if adds_up else 0.4) * amount:
        return None
    return "crossed" if mark.shape == "crossed" else "faint" if mark.shape in ("fill", "stroke") else "stray"


def _fit_together(row: Row, values: Sequence[str]) -> bool:
    if row.kind != "score":
        return row.several or len(values) <= 1
    whole, has_tens = [int(v) for v in values if v.isdigit()], row.bubbles[0].value != "0"
    places = [has_tens and number >= 10 for number in whole]
    return len(set(places)) == len(places)


def _value(row: Row, chosen: Sequence[str]) -> str | None:
    if row.kind != "score":
        return "".join(chosen)
    return f"{sum(map(float, chosen)):g}" if chosen and _fit_together(row, chosen) else None
