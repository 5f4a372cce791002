"""Fills the rows of an outline together: a maximum matching of rows to questions."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

Pools = Sequence[Sequence[str]]  # each row's candidates, the preferred ones first


def fill(pools: Pools, counts: Sequence[int], alike: Callable[[str, str], bool]) -> list[list[str]]:
    """As many places as can be filled, with no question twice and no two alike.

    Questions that turn out alike are merged into one group, of which the next matching takes only one.
    """
    group = {question: question for pool in pools for question in pool}
    while True:
        rows = _match(pools, counts, group)
        chosen = [question for row in rows for question in row]
        clashes = [pair for pair in combinations(chosen, 2) if alike(*pair)]
        if not clashes:
            return rows
        for first, second in clashes:
            kept, merged = group[first], group[second]
            if kept != merged:
                group.update({question: kept for question, name in group.items() if name == merged})


def _match(pools: Pools, counts: Sequence[int], group: Mapping[str, str]) -> list[list[str]]:
    offers = [{group[question]: question for question in reversed(pool)} for pool in pools]
    holder: dict[str, int] = {}
    for row, count in enumerate(counts):
        for _ in range(count):
            if not _claim(row, pools, group, holder):
                break
    return [
        [
            question
            for question in pool
            if holder.get(group[question]) == row and offers[row][group[question]] == question
        ]
        for row, pool in enumerate(pools)
    ]


def _claim(needy: int, pools: Pools, group: Mapping[str, str], holder: dict[str, int]) -> bool:
    """Get a row one more group. A row that holds what another needs hands it over if it can take another."""
    asked_by: dict[int, tuple[int, str] | None] = {needy: None}
    waiting = deque([needy])
    while waiting:
        row = waiting.popleft()
        for name in (group[question] for question in pools[row]):
            if name not in holder:
                holder[name] = row
                while handover := asked_by[row]:
                    row, wanted = handover
                    holder[wanted] = row
                return True
            if holder[name] not in asked_by:
                asked_by[holder[name]] = (row, name)
                waiting.append(holder[name])
    return False
