from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from services.papers.contents.scoring import OBJECTIVE, Claim, share
from services.papers.headings import Marks, bare, with_arithmetic
from services.papers.outlines.filling import fill
from storage.errors import InvalidInput

ROWS = st.lists(
    st.tuples(st.lists(st.sampled_from("abcdefg"), unique=True), st.integers(1, 3)), min_size=1, max_size=4
)
CLAIMS = st.lists(
    st.builds(Claim, st.sampled_from([*OBJECTIVE[:3], "open"]), st.none() | st.integers(1, 12)),
    min_size=1,
    max_size=12,
)


@given(ROWS, st.sets(st.sampled_from("abcdefg")))
def test_an_outline_that_can_be_satisfied_is(rows, alike):
    pools, counts = zip(*rows, strict=True)
    filled = fill(pools, counts, lambda first, second: {first, second} <= alike)
    chosen = [question for row in filled for question in row]
    assert len(chosen) == len(set(chosen))
    assert len(alike & set(chosen)) <= 1
    assert all(
        set(row) <= set(pool) and len(row) <= count for row, (pool, count) in zip(filled, rows, strict=True)
    )

    def lack(some):
        """Hall's theorem: the worst set of rows says how many places must stay empty."""
        offered = {"alike" if question in alike else question for pool, _ in some for question in pool}
        return sum(count for _, count in some) - len(offered)

    worst = max(lack(some) for size in range(len(rows) + 1) for some in combinations(rows, size))
    assert len(chosen) == sum(counts) - worst


@given(CLAIMS, st.integers(1, 30))
def test_scores_add_up_whenever_they_can(claims, total):
    sizes = [size for kind in OBJECTIVE if (size := sum(claim.type == kind for claim in claims))]
    written = len(claims) - sum(sizes)
    choices = product(*(range(size, 2 * total + 1, size) for size in sizes))
    possible = any(
        2 * total - sum(spent) >= written if written else sum(spent) == 2 * total for spent in choices
    )
    if not possible:
        with pytest.raises(InvalidInput, match="cannot be shared"):
            share(claims, total)
        return
    scores = share(claims, total)
    assert sum(scores) == total
    assert min(scores) > 0
    for kind in OBJECTIVE:
        assert len({score for score, claim in zip(scores, claims, strict=True) if claim.type == kind}) <= 1


@pytest.mark.parametrize(
    "title",
    [
        "一、选择题（共10小题，每小题3分）",
        "二．选择题：本题共8小题，每小题5分。",
        "选择题 本大题共 30 分",
        "选择题",
    ],
)
def test_a_changed_section_prints_its_true_count_and_scores(title):
    assert (
        with_arithmetic(bare(title), Marks([2.5, 2.5], [True, True]))
        == "选择题（共 2 小题，每小题 2.5 分，共 5 分）"
    )
