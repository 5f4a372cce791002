"""The two charts of a profile. They are drawn in a worker process, as matplotlib is not safe in threads."""

import io
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from functools import cache
from typing import TYPE_CHECKING, Literal

from services.core.context import Context
from services.core.operation import operation
from services.core.workers import PRINTING
from services.prep.profiles import Mastery, ReviewScore, TargetId, get_student_profile

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TOPICS_DRAWN = 12
_LONGEST_LABEL = 12
_DATES_LABELLED = 7
_RIGHT, _WRONG, _STUCK, _GRID = "#1f6b5c", "#c8553d", "#e0a93b", "#e2e1d9"


@operation(access="teacher", slow=True)
def draw_chart(ctx: Context, *, target_id: TargetId, chart: Literal["mastery", "trend"]) -> bytes:
    """One chart of a profile, as PNG."""
    with ctx.transaction() as tx:
        profile = get_student_profile(tx, target_id=target_id)
    if chart == "mastery":
        return PRINTING.run(draw_mastery, profile.mastery[:_TOPICS_DRAWN])
    return PRINTING.run(draw_trend, profile.trend)


def draw_mastery(topics: Sequence[Mastery]) -> bytes:
    rows, picture = range(len(topics)), io.BytesIO()
    with _chart(picture, max(2.0, 0.9 + 0.32 * len(topics))) as axes:
        left = [0.0] * len(topics)
        for outcome, label, colour in (
            ("right", "对", _RIGHT),
            ("stuck", "卡", _STUCK),
            ("wrong", "错", _WRONG),
        ):
            shares = [100 * getattr(t, outcome) / (t.right + t.wrong + t.stuck) for t in topics]
            axes.barh(rows, shares, 0.62, left, color=colour, label=label)
            left = [start + share for start, share in zip(left, shares, strict=True)]
        for row, topic in enumerate(topics):
            axes.text(102, row, f"{topic.right}/{topic.right + topic.wrong + topic.stuck}", va="center")
        axes.set_yticks(
            rows, [t.name[:_LONGEST_LABEL] + "…" * (len(t.name) > _LONGEST_LABEL) for t in topics]
        )
        axes.set_xticks([0, 50, 100], ["0", "50%", "100%"])
        axes.invert_yaxis()
        axes.legend(ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False)
    return picture.getvalue()


def draw_trend(reviews: Sequence[ReviewScore]) -> bytes:
    """One point a day, since a class's mistake papers are a review each."""
    right: Counter[date] = Counter()
    total: Counter[date] = Counter()
    for review in reviews:
        right[review.date] += review.right
        total[review.date] += review.total
    days, picture = list(total), io.BytesIO()
    with _chart(picture, 2.8) as axes:
        axes.plot([100 * right[day] / total[day] for day in days], marker="o", color=_RIGHT, clip_on=False)
        labelled = range(0, len(days), len(days) // _DATES_LABELLED + 1)
        axes.set_xticks(labelled, [f"{days[at].month}月{days[at].day}日" for at in labelled])
        axes.set_yticks(range(0, 101, 25), [f"{share}%" for share in range(0, 101, 25)])
        axes.set(xlim=(-0.5, max(len(days), 1) - 0.5), ylim=(0, 104))
        axes.grid(axis="y", color=_GRID)
    return picture.getvalue()


@contextmanager
def _chart(picture: io.BytesIO, inches_high: float) -> Iterator["Axes"]:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    # A topic's name is text, even with dollar signs in it.
    with rc_context({"font.family": _font_family(), "text.parse_math": False}):
        figure = Figure(figsize=(5, inches_high), layout="constrained")
        axes = figure.subplots()
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0, pad=6)
        yield axes
        figure.savefig(picture, format="png", dpi=200)


@cache
def _font_family() -> str:
    from matplotlib import font_manager
    from pylopdf_fonts_zh_cn import sans_path

    font_manager.fontManager.addfont(sans_path())
    return font_manager.FontProperties(fname=sans_path()).get_name()
