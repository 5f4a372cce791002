"""Shares a paper's total among its questions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from storage.errors import InvalidInput

OBJECTIVE = ("single_choice", "multiple_choice", "true_false", "fill_blank")
_USUAL = {"single_choice": 3, "multiple_choice": 4, "true_false": 2, "fill_blank": 3, "calculation": 6}
_USUAL_OTHERWISE = 8
_STEPS = (Fraction(1), Fraction(1, 2))


@dataclass(frozen=True)
class Claim:
    type: str
    score: float | None  # what it has had so far, which sets its weight
    fixed: bool = False
    # Names the choice of questions that it belongs to, if pupils answer only some of them.
    choice: str = ""

    @property
    def peers(self) -> str:
        """Names those that score equally with it, if any do."""
        return self.choice or (self.type if self.type in OBJECTIVE else "")

    @property
    def weight(self) -> float:
        return self.score or _USUAL.get(self.type, _USUAL_OTHERWISE)


def share(claims: Sequence[Claim], total: float) -> list[float]:
    """Whole points if possible, else halves; equal within an objective type; else in proportion."""
    scores = _fixed(claims)
    left = _exact(total) - sum(scores.values())
    free = {index: claim for index, claim in enumerate(claims) if index not in scores}
    if not free and left:
        given = float(_exact(total) - left)
        raise InvalidInput(
            f"The given scores add up to {given:g}, not to {total:g}.",
            zh=f"所填的分值合计 {given:g} 分，不是 {total:g} 分。",
        )
    for step in _STEPS:
        if (left / step).denominator == 1 and (units := _units(free, int(left / step))) is not None:
            scores |= {index: count * step for index, count in units.items()}
            return [float(scores[index]) for index in range(len(claims))]
    kinds = Counter(claim.type for claim in free.values())
    counts = ", ".join(f"{count} {kind}" for kind, count in kinds.items())
    raise InvalidInput(
        f"A total of {total:g} leaves {float(left):g} points for {counts}, which cannot be shared in whole "
        "or half points with equal scores for objective questions of one type. Change the total or the "
        "number of questions, or give the scores yourself.",
        zh=f"总分 {total:g} 分分不开：同一题型的客观题分值要相同，且最小为半分。请换个总分，或逐题填写分值。",
    )


def _exact(score: float) -> Fraction:
    return Fraction(str(score))


def _equals(claims: dict[int, Claim]) -> dict[str, list[int]]:
    kinds = dict.fromkeys([*OBJECTIVE, *(claim.choice for claim in claims.values() if claim.choice)])
    members = {kind: [index for index, claim in claims.items() if claim.peers == kind] for kind in kinds}
    return {kind: indexes for kind, indexes in members.items() if indexes}


def _fixed(claims: Sequence[Claim]) -> dict[int, Fraction]:
    """A score given to one objective question holds for its whole type."""
    scores = {index: _exact(claim.score or 0) for index, claim in enumerate(claims) if claim.fixed}
    for kind, members in _equals(dict(enumerate(claims))).items():
        given = {scores[index] for index in members if index in scores}
        if len(given) > 1:
            raise InvalidInput(
                f"With total_score, {kind} questions score equally, but they were given "
                f"{' and '.join(f'{float(score):g}' for score in sorted(given))}. Leave out total_score.",
                zh="按总分分配时，同一题型的客观题、同一组选做题的分值要相同。请改成相同的，或不填总分。",
            )
        scores |= {index: score for index in members for score in given}
    return scores


def _units(free: dict[int, Claim], total: int) -> dict[int, int] | None:
    """At least one unit each, as near to proportion as the equal scores allow."""
    scale = total / (sum(claim.weight for claim in free.values()) or 1)
    ideal = {index: claim.weight * scale for index, claim in free.items()}
    written = {index: ideal[index] for index, claim in free.items() if not claim.peers}
    # For each number of units spent on objective questions: the least deviation, and how.
    best: dict[int, tuple[float, dict[int, int]]] = {0: (0, {})}
    for members in _equals(free).values():
        best = _with_type(best, members, sum(ideal[index] for index in members) / len(members), total)
    if not written:
        return best[total][1] if total in best else None
    room = [spent for spent in best if total - spent >= len(written)]
    if not room:
        return None
    spent = min(
        room, key=lambda spent: best[spent][0] + (total - spent - sum(written.values())) ** 2 / len(written)
    )
    return best[spent][1] | _apportion(written, total - spent)


def _with_type(
    best: dict[int, tuple[float, dict[int, int]]], members: list[int], ideal: float, total: int
) -> dict[int, tuple[float, dict[int, int]]]:
    cheapest: dict[int, tuple[float, int, int]] = {}
    for spent, (deviation, _) in best.items():
        for each in range(1, (total - spent) // len(members) + 1):
            option = (deviation + len(members) * (each - ideal) ** 2, spent, each)
            reached = spent + each * len(members)
            cheapest[reached] = min(cheapest.get(reached, option), option)
    return {
        reached: (deviation, best[spent][1] | dict.fromkeys(members, each))
        for reached, (deviation, spent, each) in cheapest.items()
    }


def _apportion(ideal: dict[int, float], total: int) -> dict[int, int]:
    """Each further unit goes to whoever lacks most; among equals, to the later and so harder question."""
    units = dict.fromkeys(ideal, 1)
    for _ in range(total - len(ideal)):
        units[max(ideal, key=lambda index: (round(ideal[index] - units[index], 6), index))] += 1
    return units
