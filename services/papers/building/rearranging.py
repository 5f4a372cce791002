"""What the page that arranges a paper does: headings, scores and order as typed, then one step."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import Annotated, Literal

from pydantic import Field

from services.bank.questions import get_visible, viewer_id
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Id, Model, Written
from services.papers import headings
from services.papers.contents import arranging
from services.papers.contents.arranging import Entry
from services.papers.contents.editing import entries_of, rename_paper
from services.papers.contents.rewriting import rewrite
from services.papers.schemas import MAX_QUESTIONS, Name, Score
from storage import papers
from storage.errors import InvalidInput, NotFound, TooLarge

Act = Literal["up", "down", "remove", "swap", "split", "join", "sort", "raise", "lower"]
_NEW_TITLE = "新的大题"


class Step(Model):
    """`join`, `sort`, `raise` and `lower` act on the section that holds the question."""

    act: Act
    key: str
    # For `swap`.
    question_id: Id | None = None


def keys_of(question_ids: Iterable[str]) -> list[str]:
    """A name for each place in a paper: its question's id, numbered if an import has it twice."""
    seen: Counter[str] = Counter()
    keys = []
    for question_id in question_ids:
        seen[question_id] += 1
        keys.append(question_id + f"~{seen[question_id]}" * (seen[question_id] > 1))
    return keys


def require_arrangeable(count: int) -> None:
    if count > MAX_QUESTIONS:
        raise TooLarge(
            f"Only a paper of at most {MAX_QUESTIONS} questions can be arranged or previewed.",
            zh=f"超过 {MAX_QUESTIONS} 道题的试卷不能在页面上编排和预览。请把要用的题加入试题篮，另组一份。",
        )


@operation(access="teacher", write=True)
def arrange_paper(
    ctx: Context,
    *,
    paper_id: Id,
    name: Name | None = None,
    minutes: Annotated[int | None, Field(ge=0, le=1440)] = None,
    titles: dict[str, Annotated[str, Field(max_length=2000)]] | None = None,
    each: dict[str, Score] | None = None,
    scores: dict[str, Score | None] | None = None,
    numbers: dict[str, Annotated[int, Field(ge=1)]] | None = None,
    total_score: Score | None = None,
    step: Step | None = None,
) -> Written:
    """The mappings go by `keys_of`. `titles` and `each` (a score for all) name a section by any question."""
    ctx.lock("papers")
    paper = papers.get_paper(ctx.db, paper_id, viewer_id(ctx))
    require_arrangeable(len(paper.items))
    draft = _Draft(entries_of(ctx, paper))
    for entry, title in [(e, title) for key, title in (titles or {}).items() for e in draft.section(key)]:
        entry.section = "\n".join(title.strip().splitlines())
    typed = [(entry, score) for key, score in (each or {}).items() for entry in draft.section(key)]
    for entry, score in [*typed, *((draft.entry(key), score) for key, score in (scores or {}).items())]:
        entry.score, entry.fixed = score, score is not None
    before = {entry.item.section_position: entry.section or "" for entry in draft.entries if entry.item}
    draft.renumber(numbers or {})
    if step:
        draft.take(ctx, step)
    arranging.keep_outer_headings(before, draft.entries)
    if total_score:
        arranging.settle_scores(draft.entries, total_score)
    rewrite(ctx, paper, draft.entries)
    rename_paper(ctx, paper, name or paper.name)
    if minutes is not None:
        paper.minutes = minutes or None
    arranging.keep_figures(ctx, paper)
    return Written(view_url=ctx.url(f"/papers/{paper.id}/arrange"))


class _Draft:
    """Entries are told apart by identity: an import may hold one question twice."""

    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries
        self._named = dict(zip(keys_of(entry.question.id for entry in entries), entries, strict=True))
        self._drawn = [list(run) for _, run in groupby(entries, lambda e: e.item and e.item.section_position)]

    def entry(self, key: str) -> Entry:
        if key not in self._named:
            raise NotFound(f"The paper has no question {key[:50]!r}.", zh="试卷中没有这道题。")
        return self._named[key]

    def section(self, key: str) -> list[Entry]:
        """As it was before any change."""
        return self._drawn[_place(self._drawn, self.entry(key))]

    def renumber(self, numbers: dict[str, int]) -> None:
        """Each question, with the others on its passage, takes the number and section of the one there."""
        units, sections = self._units(), [entry.section for entry in self.entries]
        wanted = {
            _place(units, self.entry(key)): min(number, len(sections)) for key, number in numbers.items()
        }
        self.entries = [entry for at, unit in enumerate(units) if at not in wanted for entry in unit]
        for at, number in sorted(wanted.items(), key=lambda pair: pair[1]):
            staying, before = self._units(), list[Entry]()
            while staying and len(before) < number - 1:
                before += staying.pop(0)
            after = self.entries[len(before) :]
            around = [entry.section for entry in (*before[-1:], *after[:1])]
            title = sections[number - 1]
            # It may stand at either end of a section, but never cuts one in two.
            if len(around) == 2 and around[0] == around[1]:
                title = around[0]
            _put_under(units[at], title)
            self.entries = [*before, *units[at], *after]

    def take(self, ctx: Context, step: Step) -> None:
        entry = self.entry(step.key)
        match step.act:
            case "up" | "down":
                self._shift(entry, -1 if step.act == "up" else 1)
            case "raise" | "lower":
                self._shift_section(entry, -1 if step.act == "raise" else 1)
            case "remove":
                self._remove(entry)
            case "swap":
                self._swap(ctx, entry, step.question_id or "")
            case "split":
                self._split(entry)
            case "join":
                sections = self._sections()
                at = _place(sections, entry)
                _put_under(sections[at], sections[max(at - 1, 0)][0].section)
            case "sort":
                self._sort(entry)

    def _units(self) -> list[list[Entry]]:
        runs = groupby(self.entries, lambda entry: (entry.section, entry.question.passage or id(entry)))
        return [list(run) for _, run in runs]

    def _sections(self) -> list[list[Entry]]:
        return [list(run) for _, run in groupby(self.entries, lambda entry: entry.section)]

    def _shift(self, entry: Entry, by: int) -> None:
        """At the end of its section, it first crosses the heading."""
        units = self._units()
        at = _place(units, entry)
        if 0 <= at + by < len(units) and units[at + by][0].section != entry.section:
            _put_under(units[at], units[at + by][0].section)
        else:
            self.entries = _exchanged(units, at, at + by)

    def _shift_section(self, entry: Entry, by: int) -> None:
        sections = self._sections()
        at = _place(sections, entry)
        self.entries = _exchanged(sections, at, at + by)

    def _remove(self, entry: Entry) -> None:
        if len(self.entries) == 1:
            raise InvalidInput("A paper keeps at least one question.", zh="试卷至少要有一道题。")
        self.entries = [other for other in self.entries if other is not entry]

    def _swap(self, ctx: Context, entry: Entry, question_id: str) -> None:
        if any(other.question.id == question_id for other in self.entries):
            raise InvalidInput("The paper already has that question.", zh="这道题已经在试卷里了。")
        new = Entry(get_visible(ctx, question_id), entry.score, entry.fixed, entry.section)
        self.entries = [new if other is entry else other for other in self.entries]

    def _split(self, entry: Entry) -> None:
        sections = self._sections()
        section = sections[_place(sections, entry)]
        start = next(at for at, other in enumerate(section) if other is entry)
        kinds = [other.question.type for other in self.entries]
        usual = headings.name_of_type(entry.question.type, kinds, entry.question.passage)
        taken = {headings.bare(other.section or "") for other in self.entries}
        names = (usual, _NEW_TITLE, *(f"{_NEW_TITLE} {n}" for n in range(2, len(sections) + 3)))
        _put_under(section[start:], next(title for title in names if title not in taken))

    def _sort(self, entry: Entry) -> None:
        units = self._units()
        sections = [list(run) for _, run in groupby(units, lambda unit: unit[0].section)]
        own = sections[_place(self._sections(), entry)]
        own.sort(key=lambda unit: sum(other.question.difficulty for other in unit) / len(unit))
        self.entries = [other for section in sections for unit in section for other in unit]


def _place(groups: list[list[Entry]], entry: Entry) -> int:
    return next(at for at, group in enumerate(groups) if any(other is entry for other in group))


def _exchanged(groups: list[list[Entry]], one: int, other: int) -> list[Entry]:
    if 0 <= other < len(groups):
        groups[one], groups[other] = groups[other], groups[one]
    return [entry for group in groups for entry in group]


def _put_under(entries: list[Entry], title: str | None) -> None:
    for entry in entries:
        entry.section = title
