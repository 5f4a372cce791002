"""Making a paper from chosen questions, and changing one."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from itertools import groupby, zip_longest
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from services.bank.questions import viewer_id
from services.core.context import Context
from services.core.operation import operation
from services.core.problems import Problem
from services.core.schemas import Ids, Model
from services.papers import headings
from services.papers.contents import arranging
from services.papers.contents.arranging import Entry
from services.papers.contents.rewriting import rewrite
from services.papers.contents.scoring import OBJECTIVE
from services.papers.schemas import MAX_QUESTIONS, Name, PaperId, PaperView, Score, TotalScore
from services.papers.viewing import view
from storage import papers
from storage.bank import Question, questions
from storage.errors import InvalidInput, NotFound, TooLarge
from storage.papers import Paper, PaperItem

_REGROUPED = Problem(
    "regrouped", "Questions that share a passage were moved together.", "共用一篇材料的题已排在一起。"
)


class SectionDraft(Model):
    title: Annotated[
        str,
        Field(
            max_length=2000,
            description="Such as 选择题; its number and scores are added. One that starts with （一） is a "
            "sub-heading; a heading and its first sub-heading are two lines. "
            "任选一题 counts one in the total.",
        ),
    ]
    question_ids: Annotated[Ids, Field(min_length=1, description="Its questions, in order.")]
    score: Annotated[Score | None, Field(description="The score of each of its questions.")] = None


def _keyed(scores: Any) -> Any:
    """Agents also send a list: of scores in the paper's order, or of {question_id, score}."""
    if not isinstance(scores, list):
        return scores
    return dict(
        (str(entry.get("question_id")), entry.get("score"))
        if isinstance(entry, dict)
        else (str(number), entry)
        for number, entry in enumerate(scores, 1)
    )


@operation(access="teacher", write=True, destructive=False)
def create_paper(
    ctx: Context,
    *,
    name: Annotated[Name, Field(description="The title to print.")],
    question_ids: Annotated[
        Ids, Field(min_length=1, description="From search_questions, in the paper's order.")
    ],
    total_score: TotalScore = None,
) -> PaperView:
    """Make a paper of the questions you chose, in that order. compose_paper chooses them for you.

    Runs of one type become sections. Without total_score, each question has its own score or the usual one
    for its type. Change it with update_paper and print it with export_paper.
    """
    entries = arranging.with_passages_together([Entry(q) for q in _chosen(ctx, question_ids, already=())])
    arranging.name_sections(entries)
    arranging.settle_scores(entries, total_score)
    moved = [entry.question.id for entry in entries] != question_ids
    return view(ctx, arranging.store_paper(ctx, name, entries).id, [_REGROUPED] * moved + _scattered(entries))


@operation(access="teacher", write=True)
def update_paper(
    ctx: Context,
    *,
    paper_id: PaperId,
    name: Annotated[Name | None, Field(description="A new title.")] = None,
    question_ids: Annotated[
        Ids | None, Field(min_length=1, description="All of its questions, in their new order.")
    ] = None,
    sections: Annotated[
        list[SectionDraft] | None,
        Field(min_length=1, description="All of its questions, under your headings."),
    ] = None,
    scores: Annotated[
        dict[str, Score] | None,
        BeforeValidator(_keyed),
        Field(
            description='Scores by question id, printed number or type, as in {"single_choice": 3, "12": 10}.'
        ),
    ] = None,
    total_score: TotalScore = None,
    minutes: Annotated[
        int | None, Field(ge=0, le=1440, description="The time allowed; 0 removes it.")
    ] = None,
    refresh: Annotated[
        bool, Field(description="Take the edits made to its questions since an export.")
    ] = False,
) -> PaperView:
    """Change a paper's title, questions, sections, scores or time. What you leave out stays.

    With total_score, the scores that you give stay and the others are shared out to reach it exactly.
    What was printed never changes: the next export of the student edition is a new printing.
    """
    ctx.lock("papers")
    paper = papers.get_paper(ctx.db, paper_id, viewer_id(ctx))
    warnings = []
    if question_ids or sections or scores or total_score:
        asked = entries_of(ctx, paper, question_ids, sections)
        entries = arranging.with_passages_together(asked) if question_ids or sections else asked
        warnings += [_REGROUPED] * (entries != asked) + _scattered(entries) * bool(
            question_ids and not sections
        )
        if not sections:
            arranging.keep_outer_headings({s.position: s.title for s in paper.sections}, entries)
        _apply_scores(entries, scores or {})
        if total_score:
            arranging.settle_scores(entries, total_score)
        rewrite(ctx, paper, entries)
    rename_paper(ctx, paper, name or paper.name)
    if minutes is not None:
        paper.minutes = minutes or None
    for item in paper.items if refresh else ():
        item.pinned_version = None
    arranging.keep_figures(ctx, paper)
    return view(ctx, paper.id, warnings)


def rename_paper(ctx: Context, paper: Paper, name: str) -> None:
    """The fingerprint of a paper that was not imported holds its name."""
    if name != paper.name and paper.source_name is None:
        paper.fingerprint = None
    paper.name, paper.updated_at = name, ctx.now()


def _chosen(ctx: Context, ids: Sequence[str], already: Sequence[str]) -> list[Question]:
    """What the paper has may stay, even if it is there twice or has since been deleted or withdrawn."""
    if len(ids) > max(MAX_QUESTIONS, len(already)):
        raise TooLarge(
            f"A paper has at most {MAX_QUESTIONS} questions; this would have {len(ids)}.",
            zh=f"一份试卷最多 {MAX_QUESTIONS} 道题。",
        )
    had = Counter(already)
    if repeated := [key for key, count in Counter(ids).items() if count > max(had[key], 1)]:
        raise InvalidInput(
            f"A paper holds a question once, but these are repeated: {', '.join(repeated)}.",
            zh="这道题已经在试卷里了。",
        )
    found = questions.visible_by_id(ctx.db, ids, viewer_id(ctx)) | questions.by_id(ctx.db, already)
    if missing := [question_id for question_id in ids if question_id not in found]:
        raise NotFound(
            f"No question that you may see has the id {', '.join(missing[:20])}.",
            zh="有题目已删除或不再共享。",
        )
    return [found[question_id] for question_id in ids]


def entries_of(
    ctx: Context, paper: Paper, ids: list[str] | None = None, sections: list[SectionDraft] | None = None
) -> list[Entry]:
    """The paper's questions as they stand, or those of `ids` or `sections`."""
    titles = {section.position: section.title for section in paper.sections}
    before = [item.question_id for item in paper.items]
    places: dict[str, deque[PaperItem]] = defaultdict(deque)
    for item in paper.items:
        places[item.question_id].append(item)
    drafts = [section for section in sections or () for _ in section.question_ids]
    listed = [question_id for section in sections or () for question_id in section.question_ids]
    if ids and listed and set(ids) != set(listed):
        raise InvalidInput("question_ids and sections name different questions. Give only sections.")
    entries = []
    for question, draft in zip_longest(_chosen(ctx, listed or ids or before, already=before), drafts):
        entry = Entry(question, item=places[question.id].popleft() if places[question.id] else None)
        if entry.item:
            entry.score, entry.section = entry.item.score, titles[entry.item.section_position]
        else:
            entry.score = entry.claim.weight
        if draft:
            entry.section, entry.score, entry.fixed = (
                draft.title,
                draft.score or entry.score,
                bool(draft.score),
            )
        entries.append(entry)
    _fit_in(entries)
    return entries


def _fit_in(entries: list[Entry]) -> None:
    """A new question takes the section, and the objective score, of the nearest one of its type."""
    for at, entry in enumerate(entries):
        if entry.item:
            continue
        kind = entry.question.type
        peers = [place for place, other in enumerate(entries) if other.item and other.question.type == kind]
        if peers:
            peer = entries[min(peers, key=lambda place: abs(place - at))]
            entry.section = peer.section if entry.section is None else entry.section
            if kind in OBJECTIVE and not entry.fixed:
                entry.score = peer.score or entry.score
    arranging.name_sections(entries)


def _scattered(entries: list[Entry]) -> list[Problem]:
    runs = Counter(title for title, _ in groupby(entry.section for entry in entries) if title)
    names = [headings.bare(title)[:20] for title, count in runs.items() if count > 1]
    message = (
        f"In this order, these headings stand more than once: {', '.join(names)}. Put each one's questions "
        "together, or give `sections` to update_paper."
    )
    zh = f"按这个顺序，“{'”“'.join(names)}”的标题会出现不止一次。"
    return [Problem("scattered", message, zh)] if names else []


def _apply_scores(entries: list[Entry], scores: dict[str, float]) -> None:
    used = set()
    for number, entry in enumerate(entries, 1):
        keys = [key for key in (entry.question.id, str(number), entry.question.type) if key in scores]
        if keys:
            entry.score, entry.fixed = scores[keys[0]], True
        used.update(keys)
    if unknown := sorted(scores.keys() - used):
        raise InvalidInput(
            f"scores names {unknown[:10]}, but the paper has no such question id, number or type."
        )
