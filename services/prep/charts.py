"""The two charts of a profile."""

import io
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import Literal

from services.core.context import Context
from services.core.operation import operation
from services.core.workers import PRINTING
from services.prep.profiles import Mastery, ReviewScore, TargetId, get_student_profile
from services.printing.axes import AMBER, GREEN, GRID, RED, axes_for

_TOPICS_DRAWN = 12
_LONGEST_LABEL = 12
_DATES_LABELLED = 7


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
    with axes_for(picture, max(2.0, 0.9 + 0.32 * len(topics))) as axes:
        left = [0.0] * len(topics)
        for outcome, label, colour in (
            ("right", "全对", GREEN),
            ("stuck", "卡", AMBER),
            ("wrong", "有失分", RED),
        ):
            shares = [100 * getattr(t, outcome) / (t.right + t.wrong + t.stuck) for t in topics]
            axes.barh(rows, shares, 0.62, left, color=colour, label=label)
            left = [start + share for start, share in zip(left, shares, strict=True)]
        for row, topic in enumerate(topics):
            axes.text(102, row, f"{topic.rate:.0%}", va="center")
        axes.set_yticks(
            rows, [t.name[:_LONGEST_LABEL] + "…" * (len(t.name) > _LONGEST_LABEL) for t in topics]
        )
        axes.set_xticks([0, 50, 100], ["0", "50%", "100%"])
        axes.invert_yaxis()
        axes.legend(ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False)
    return picture.getvalue()


def draw_trend(reviews: Sequence[ReviewScore]) -> bytes:
    """One point a day, since a class's mistake papers are a review each."""
    right: dict[date, float] = defaultdict(float)
    total: dict[date, float] = defaultdict(float)
    for review in reviews:
        right[review.date] += review.score
        total[review.date] += review.full_score
    days, picture = list(total), io.BytesIO()
    with axes_for(picture, 2.8) as axes:
        axes.plot([100 * right[day] / total[day] for day in days], marker="o", color=GREEN, clip_on=False)
        labelled = range(0, len(days), len(days) // _DATES_LABELLED + 1)
        axes.set_xticks(labelled, [f"{days[at].month}月{days[at].day}日" for at in labelled])
        axes.set_yticks(range(0, 101, 25), [f"{share}%" for share in range(0, 101, 25)])
        axes.set(xlim=(-0.5, max(len(days), 1) - 0.5), ylim=(0, 104))
        axes.grid(axis="y", color=GRID)
    return picture.getvalue()
