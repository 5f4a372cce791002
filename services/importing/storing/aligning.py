"""Which of a paper's questions each question of a new split is."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from rapidfuzz import fuzz, process

from services.bank.schemas import Content, Pictured
from services.core.context import Context
from services.importing.lines.source import Entry, Source, content_of, items_of
from services.importing.splitting.model import SplitQuestion
from services.importing.storing.merging import fingerprint_of, wording
from storage.bank import Question, questions
from storage.papers import Paper, PaperItem

# An import stores its questions, then its paper, within this time.
_ONE_IMPORT = timedelta(seconds=60)
# Of 100: how alike two readings of one question are, and how alike they begin if one of them ran on.
_ALIKE = 70
_BEGINS_ALIKE = 90
_BEGINNING = 30


@dataclass(eq=False)
class Known:
    entry: Entry
    # None if a person took the question out of the paper, or if it is `retired`.
    item: PaperItem | None = None
    retired: bool = False


@dataclass
class Alignment:
    # One for each question of the new split; None for a new one.
    found: list[Known | None]
    # Those that the new split does not have.
    left: list[Known]


def align(ctx: Context, paper: Paper, source: Source, split: Sequence[SplitQuestion]) -> Alignment:
    if paper.source is None and paper.items:
        return _recall(ctx, paper, split)
    live = [Known(*pair) for pair in zip(source.entries, items_of(paper, source.entries), strict=True)]
    retired = [Known(entry, retired=True) for entry in reversed(source.retired)]
    pairs = _Pairs(split)
    pairs.join(live, lambda line, content: (line, fingerprint_of(content)))
    pairs.join(live + retired, lambda _, content: fingerprint_of(content))
    pairs.join(live + retired, lambda line, _: line)
    pairs.join_alike([known for known in live if known.entry.line is None])
    return Alignment(pairs.found, pairs.unpaired(live + retired))


def _recall(ctx: Context, paper: Paper, split: Sequence[SplitQuestion]) -> Alignment:
    """A paper that was stored without lines: what was read then is the first version of each question."""
    made = questions.created_between(ctx.db, paper.owner_id, paper.created_at - _ONE_IMPORT, paper.created_at)
    made_ids = {question.id for question in made}
    used = questions.by_id(ctx.db, [item.question_id for item in paper.items])
    listed = [Known(_first_read(ctx, used[item.question_id]), item) for item in paper.items]
    for known, item in zip(listed, paper.items, strict=True):
        known.entry = replace(known.entry, number=item.number, made=item.question_id in made_ids)
    rearranged = paper.fingerprint is None
    taken_out = [Known(_first_read(ctx, q)) for q in made if q.id not in used] if rearranged else []
    pairs = _Pairs(split)
    pairs.join(listed + taken_out, lambda _, content: fingerprint_of(content))
    pairs.join(listed + taken_out, lambda _, content: wording(content.passage, content.stem, content.options))
    pairs.join(listed, lambda _, content: wording(content.stem, content.options))
    pairs.join_alike(listed)
    # In a rearranged paper, a question from elsewhere is one that a person put there.
    return Alignment(pairs.found, [k for k in pairs.unpaired(listed) if k.entry.made or not rearranged])


def _first_read(ctx: Context, question: Question) -> Entry:
    earlier = questions.earlier_contents(ctx.db, [question.id])[question.id] if question.version > 1 else []
    return Entry(question.id, None, content_of(Pictured(**earlier[0])) if earlier else Content.of(question))


class _Pairs:
    """Each step pairs only what the surer steps before it have left."""

    def __init__(self, split: Sequence[SplitQuestion]) -> None:
        self._split = split
        self.found: list[Known | None] = [None] * len(split)

    def unpaired(self, candidates: list[Known]) -> list[Known]:
        paired = set(self.found)
        return [known for known in candidates if known not in paired]

    def _waiting(self) -> list[tuple[int, SplitQuestion]]:
        return [(index, question) for index, question in enumerate(self._split) if not self.found[index]]

    def join(self, candidates: list[Known], key: Callable[[int | None, Content], Hashable]) -> None:
        by_key: dict[Hashable, deque[Known]] = defaultdict(deque)
        for known in self.unpaired(candidates):
            by_key[key(known.entry.line, known.entry.read)].append(known)
        for index, question in self._waiting() if by_key else ():
            if same := by_key.get(key(question.lines[0], question)):
                self.found[index] = same.popleft()

    def join_alike(self, candidates: list[Known]) -> None:
        """The likest first. One of the two may have run on into the next question, or stopped short."""
        left = self.unpaired(candidates)
        texts = [wording(known.entry.read.stem, known.entry.read.options) for known in left]
        scored = []
        for index, question in self._waiting() if left else ():
            text = wording(question.stem, question.options)
            scores = {
                at: s for _, s, at in process.extract(text, texts, scorer=fuzz.ratio, score_cutoff=_ALIKE)
            }
            for at, known in enumerate(left):
                if known.entry.number == question.number:
                    length = min(len(text), len(texts[at]), _BEGINNING)
                    if at in scores or fuzz.ratio(text[:length], texts[at][:length]) >= _BEGINS_ALIKE:
                        scores[at] = 100 + fuzz.ratio(text, texts[at])
            scored += [(-score, index, at) for at, score in scores.items()]
        taken = set()
        for _, index, at in sorted(scored):
            if self.found[index] is None and at not in taken:
                self.found[index] = left[at]
                taken.add(at)
