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

# Tones. What a rubber leaves is lighter than _FIRM, but so is a hard pencil: then the pupil's hand decides.
_FIRM, _ALONE, _LIGHTEST = 0.31, 0.275, 0.22
# On a copy that keeps only black and white, a mark below these has lost some of itself, or half.
_SOLID, _PATCHY = 0.7, 0.5
_SHARE_OF_THE_HAND, _ROWS_FOR_A_HAND = 0.75, 5
# The most ink, as a share of a bubble, that the point of a pen leaves.
_DOT = 0.06
_LEAST_SHOWN, _SHOWN_FOR_A_STROKE = 0.55, 0.7
_LEAST_CONTRAST, _LEAST_GREY, _MOST_GRAIN = 0.7, 0.18, 0.025


@dataclass(frozen=True)
class _Seen:
    row: Row
    marks: Sequence[Mark]
    shown: Sequence[float]
    in_glare: bool


@dataclass(frozen=True)
class _Tones:
    """What tones mean on one page."""

    # The least of a mark that is meant; and of one that has no rival in a single choice.
    firm: float
    alone: float
    # The least of one that is meant although another in its row is far darker.
    beside: float
    # The darkest that the pupil's rubber is seen to leave.
    rubbed: float
    # The most that is taken for a rubber's trace, where one more mark would be one more answer.
    trace: float
    # It is a copy that turns greys into black, white or specks.
    is_harsh: bool
    # A light mark may have left nothing; and there is one on the page that nearly did.
    hides: bool
    has_hidden: bool


def judge(page: Page, measured: Measured) -> Iterator[Reading]:
    marks, starts = marks_of(measured), [0, *accumulate(len(row.bubbles) for row in page.rows)]
    rows = [
        _Seen(row, marks[a:b], measured.shown[a:b].tolist(), measured.contrast[a:b].min() < _LEAST_CONTRAST)
        for row, (a, b) in zip(page.rows, pairwise(starts), strict=True)
    ]
    tones = _tones(rows, measured)
    # Where a fold hides a whole row, its neighbours may have taken its place.
    slipped = {seen.row.block for seen in rows if median(seen.shown) < _LEAST_SHOWN}
    for seen in rows:
        row, (chosen, doubt) = seen.row, _verdict(seen, tones)
        # An outline that is a little out of place looks like a stroke, and so does a smudge on a copy.
        strokes = [mark for mark in seen.marks if mark.shape == "stroke" and mark.tone >= tones.alone]
        if row.block in slipped or min(seen.shown) < (_SHOWN_FOR_A_STROKE if strokes else _LEAST_SHOWN):
            doubt = "unseen"
        elif tones.is_harsh and any(mark.tone < _SOLID for mark in strokes):
            doubt = doubt or "faint"
        elif row.kind == "score" and all(mark.tone < tones.firm for mark in seen.marks):
            chosen, doubt = [], None
        elif row.kind == "score":
            doubt = doubt or ("washed" if chosen and seen.in_glare else None)
        elif (not chosen and tones.hides) or (
            (not chosen or row.several) and (seen.in_glare or tones.has_hidden)
        ):
            doubt = doubt or "washed"
        yield Reading(row.kind, row.number, _value(row, chosen), doubt)


def _tones(rows: Sequence[_Seen], measured: Measured) -> _Tones:
    """From the printed greys, the pupil's hand, and what their rubber leaves."""
    (light, dark), pupils = measured.greys, [seen for seen in rows if seen.row.kind != "score"]
    darkest = (max(seen.marks, key=lambda mark: mark.tone) for seen in pupils)
    own = [mark.tone for mark in darkest if mark.shape == "fill" or mark.tone >= _FIRM]
    hand = median(own) if len(own) >= _ROWS_FOR_A_HAND else 1
    firm = max(_LIGHTEST, min(_FIRM, _SHARE_OF_THE_HAND * hand))
    is_speckled = measured.grains[1] > _MOST_GRAIN
    hides = dark < _SOLID and (dark < _LEAST_GREY or (is_speckled and light < _LEAST_GREY / 2))
    is_harsh = hides or dark > _SOLID or min(measured.grains) > _MOST_GRAIN
    # A dark copy makes what was rubbed out as dark as the lighter grey.
    if light > _FIRM:
        firm = min(1.3 * light, _SOLID)
    rubbed = max((tone for seen in pupils if not seen.row.several for tone in _rubbed(seen)), default=0)
    is_patchy = any(m.shape == "fill" and _LIGHTEST < m.tone < _PATCHY for seen in rows for m in seen.marks)
    return _Tones(
        firm=firm,
        alone=firm if is_harsh else min(firm, max(_ALONE, 1.2 * rubbed, 1.2 * light)),
        beside=_SOLID if is_harsh else max(1.45 * light, 0.9 * dark, 1.4 * rubbed),
        rubbed=rubbed,
        trace=min(_LIGHTEST, 0.75 * light + 0.25 * dark),
        is_harsh=is_harsh,
        hides=hides,
        has_hidden=hides and is_patchy,
    )


def _rubbed(single: _Seen) -> list[float]:
    """The tones of the fills that a far darker mark has replaced."""
    darkest = max(mark.tone for mark in single.marks)
    return [mark.tone for mark in single.marks if mark.shape == "fill" and mark.tone < 0.6 * darkest]


def _verdict(seen: _Seen, tones: _Tones) -> tuple[list[str], Doubt | None]:
    row, by_value = seen.row, dict(zip((b.value for b in seen.row.bubbles), seen.marks, strict=True))
    likely = {value: mark for value, mark in by_value.items() if mark.shape in ("fill", "stroke")}
    # Where one more mark would be one more answer, less may be passed over.
    adds_up = row.several or row.kind == "score"
    firm = tones.alone if len(likely) == 1 and not adds_up else tones.firm
    meant = {value: mark for value, mark in likely.items() if mark.tone >= firm}
    others = [mark for value, mark in by_value.items() if value not in meant]
    doubts = [doubt for mark in others if (doubt := _doubt(mark, list(meant.values()), tones, adds_up))]
    if not _fit_together(row, list(meant)):
        return list(meant), "several"
    if own := [mark.tone for mark in meant.values()]:
        least = max(min(0.42 * max(own), tones.beside), min(0.6 * max(own), 1.15 * tones.rubbed))
        doubts += ["faint"] if min(own) < least else []
    return list(meant or likely), next(iter(doubts), None)


def _doubt(mark: Mark, meant: Sequence[Mark], tones: _Tones, adds_up: bool) -> Doubt | None:
    """About a bubble that is not plainly marked, beside those that are."""
    if mark.ringed >= (3 if meant else 2):
        return "stray"
    if mark.shape == "none":
        return None
    tone, amount = min((m.tone for m in meant), default=0), min((m.amount for m in meant), default=0)
    if mark.tone < (min(0.4 * tone, tones.trace) if adds_up else min(0.55 * tone, tones.firm)):
        return None
    if mark.shape == "speck" and mark.amount < (min(0.15 * amount, _DOT) if adds_up else 0.4 * amount):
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
