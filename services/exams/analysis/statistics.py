"""Classical test statistics. A figure that the marks do not define is None, never 0."""

from collections import Counter
from collections.abc import Sequence
from math import fsum
from statistics import correlation, fmean

EXTREME_SHARE = 0.27


def variance(values: Sequence[float]) -> float:
    """Of the population."""
    mean = fmean(values)
    return fsum((value - mean) ** 2 for value in values) / len(values) if _varies(values) else 0


def alpha(items: Sequence[Sequence[float]]) -> float | None:
    """Cronbach's, from each item's marks."""
    if len(items) < 2:
        return None
    spread = variance([round(fsum(marks), 6) for marks in zip(*items, strict=True)])
    return len(items) / (len(items) - 1) * (1 - fsum(map(variance, items)) / spread) if spread else None


def top_weights(totals: Sequence[float]) -> list[float]:
    """How far each pupil is in the top 27%. Those who tie for its last places share them equally."""
    places = max(1, round(EXTREME_SHARE * len(totals)))
    weights = {}
    for total, tied in sorted(Counter(totals).items(), reverse=True):
        weights[total], places = min(places, tied) / tied, max(places - tied, 0)
    return [weights[total] for total in totals]


def discrimination(shares: Sequence[float], totals: Sequence[float]) -> float | None:
    """The top group's share of the full mark, less the bottom group's."""
    if not _varies(totals):
        return None
    top, bottom = top_weights(totals), top_weights([-total for total in totals])
    return fmean(shares, top) - fmean(shares, bottom)


def item_rest_correlation(marks: Sequence[float], totals: Sequence[float]) -> float | None:
    rests = [round(total - mark, 6) for mark, total in zip(marks, totals, strict=True)]
    return correlation(marks, rests) if _varies(marks) and _varies(rests) else None


def ranks(totals: Sequence[float]) -> dict[float, int]:
    """By total. Equal totals share a rank, and the next ones are left out: 1, 2, 2, 4."""
    return {total: rank for rank, total in reversed(list(enumerate(sorted(totals, reverse=True), 1)))}


def _varies(values: Sequence[float]) -> bool:
    return len(set(values)) > 1
