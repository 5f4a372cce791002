"""Choosing unseen questions to follow a mistake, from the surest kind of likeness to the least sure."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Literal, get_args

from pydantic import Field

from services.bank.matching import similarity
from services.bank.questions import viewer_id
from services.bank.topics.finding import Place, load_places
from services.core.context import Context
from services.core.schemas import Model
from services.papers.outlines.likeness import Likeness, near_duplicates
from services.prep.wording_index import WordingIndex
from services.printing import PrintWarning
from storage.bank import Question, questions
from storage.bank.questions import Filters
from storage.bank.sampling import Candidate, sample
from storage.prep import list_verified_variants

Basis = Literal["variant", "same_topic", "near_topic", "namesake_topic", "similar_text"]
BASIS_NAMES: dict[Basis, str] = {
    "variant": "已验算的变式",
    "same_topic": "同一知识点",
    "near_topic": "相邻知识点",
    "namesake_topic": "别的知识树里的同名知识点",
    "similar_text": "题干相似",
}
_POOL = 100
_INDEXED = 20_000
_ALIKE_NAMES = 0.7
# A title that one tree has more often, such as 解决问题, names no topic.
_MOST_REPEATS = 2


class Similar(Model):
    question_id: str
    follows: str = Field(description="The id of the question that was missed.")
    basis: Basis = Field(description="Why it counts as similar. similar_text is the least sure.")


class Practice:
    """It remembers what it has looked up, so one serves a whole class, and more than one transaction."""

    def __init__(self) -> None:
        self._pools: dict[tuple[str, Basis], list[Candidate]] = {}
        self._likenesses: dict[str, Likeness] = {}
        self._places: dict[str, Place] | None = None
        self._index: WordingIndex | None = None

    def follow(self, ctx: Context, missed: Question, wanted: int, without: Collection[str]) -> list[Similar]:
        chosen: list[Similar] = []
        present = [self._likeness(Candidate.of(missed))]
        offered = self._offered(ctx, missed)
        while len(chosen) < wanted and (offer := next(offered, None)):
            candidate, basis = offer
            if candidate.id in without or any(candidate.id == other.question_id for other in chosen):
                continue
            likeness = self._likeness(candidate)
            if basis == "variant" or not any(near_duplicates(likeness, other) for other in present):
                chosen.append(Similar(question_id=candidate.id, follows=missed.id, basis=basis))
                present.append(likeness)
        return chosen

    def basis_of(self, ctx: Context, missed: Question, question_id: str) -> Basis | None:
        return next((basis for other, basis in self._offered(ctx, missed) if other.id == question_id), None)

    def _offered(self, ctx: Context, missed: Question) -> Iterator[tuple[Candidate, Basis]]:
        for basis in get_args(Basis):
            if (missed.id, basis) not in self._pools:
                found = self._pool(ctx, missed, basis)
                self._pools[missed.id, basis] = [other for other in found if other.id != missed.id]
            yield from ((candidate, basis) for candidate in self._pools[missed.id, basis])

    def _pool(self, ctx: Context, missed: Question, basis: Basis) -> list[Candidate]:
        if basis == "variant":
            variants = list_verified_variants(ctx.db, missed.id, Filters(viewer_id(ctx)))
            return list(map(Candidate.of, variants))
        if basis == "similar_text":
            return [other for other in self._worded_alike(ctx, missed) if _fits(other, missed)]
        own, found = self._likeness(Candidate.of(missed)), []

        def distance(other: Candidate) -> tuple[bool, int, float]:
            shared = own.shared_with(self._likeness(other))
            return other.type != missed.type, abs(other.difficulty - missed.difficulty), -shared

        for topic in self._topics(ctx, missed, basis):
            pool = sample(
                ctx.db, Filters(viewer_id(ctx), knowledge_id=topic), missed.fingerprint, _POOL, None
            )
            found += sorted(
                (other for other in pool if basis == "same_topic" or _fits(other, missed)), key=distance
            )
        return found

    def _topics(self, ctx: Context, missed: Question, basis: Basis) -> list[str]:
        own = [link.knowledge_id for link in missed.knowledge]
        if basis == "same_topic" or not own:
            return own
        self._places = places = self._places or load_places(ctx)
        known = [places[key] for key in own if key in places]
        if basis == "near_topic":
            # All of a tree is a whole subject, and no neighbourhood.
            return list(dict.fromkeys(p.parent.id for p in known if p.parent and p.parent.parent))
        return list(
            dict.fromkeys(other.id for place in known for other in _namesakes(place, places.values()))
        )

    def _worded_alike(self, ctx: Context, missed: Question) -> list[Candidate]:
        """Not for a question on a passage, whose wording is mostly the passage's."""
        if missed.passage:
            return []
        if self._index is None:
            self._index = WordingIndex(questions.list_wordings(ctx.db, Filters(viewer_id(ctx)), _INDEXED))
        ids = [key for key, _ in self._index.like(missed.search_text, _POOL)]
        found = questions.by_id(ctx.db, ids)
        return [Candidate.of(found[key]) for key in ids]

    def _likeness(self, candidate: Candidate) -> Likeness:
        if candidate.id not in self._likenesses:
            self._likenesses[candidate.id] = Likeness.of(candidate)
        return self._likenesses[candidate.id]


def cautions(found: Sequence[Similar], missing: int) -> list[PrintWarning]:
    warnings = []
    if by_text := len({each.question_id for each in found if each.basis == "similar_text"}):
        message = (
            f"{by_text} practice questions were found by their wording alone, and may test something else. "
            "Check them. With topics from label_question the choice is surer."
        )
        zh = f"有 {by_text} 道巩固题只是题干相似，未必考同一个知识点，请过目。给题目标上知识点会选得更准。"
        warnings.append(PrintWarning(code="similar_by_text", message=message, zh=zh))
    if missing:
        message = (
            f"The bank lacks {missing} of the practice questions: nothing unseen is alike. Add questions, "
            "give them topics with label_question, or make some with make_variants."
        )
        zh = f"有 {missing} 处找不到没做过的相似题。可以补充题库、标上知识点，或生成变式。"
        warnings.append(PrintWarning(code="similar_missing", message=message, zh=zh))
    return warnings


def _fits(other: Candidate, missed: Question) -> bool:
    """As far as both say, it is of the same subject and stage."""
    pairs = (other.subject, missed.subject), (other.stage, missed.stage)
    return all(not theirs or not ours or theirs == ours for theirs, ours in pairs)


def _namesakes(place: Place, places: Collection[Place]) -> list[Place]:
    """In other trees, the closest name first."""
    alike = [
        (score, other)
        for other in places
        if (score := similarity(place.folded, other.folded)) >= _ALIKE_NAMES
    ]
    titles = {other.id: (other.lineage()[0].id, other.folded) for _, other in alike}
    repeats, tree = Counter(titles.values()), place.lineage()[0].id
    if repeats[tree, place.folded] > _MOST_REPEATS:
        return []
    return [
        other
        for _, other in sorted(alike, key=lambda scored: -scored[0])
        if other.parent and titles[other.id][0] != tree and repeats[titles[other.id]] <= _MOST_REPEATS
    ]
