"""Turning a list of questions into a stored paper: passages, sections and scores."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from pydantic_core import to_json

from services.bank.placing import Placement, add_paper
from services.bank.questions import content_at, figures
from services.core.context import Context
from services.files import store
from services.papers import headings
from services.papers.contents.scoring import Claim, share
from services.richtext import asset_ids
from storage import papers
from storage.bank import Question, questions
from storage.papers import Paper


@dataclass
class Entry:
    question: Question
    score: float | None = None
    fixed: bool = False  # the caller chose this score
    section: str | None = None

    @property
    def claim(self) -> Claim:
        return Claim(self.question.type, self.score or self.question.score, self.fixed)


def with_passages_together(entries: Sequence[Entry]) -> list[Entry]:
    """Questions on one passage follow the first of them, in its section."""
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(entry.question.passage or entry.question.id, []).append(entry)
    for first, *rest in groups.values():
        for entry in rest:
            entry.section = first.section
    return [entry for group in groups.values() for entry in group]


def name_sections(entries: Sequence[Entry]) -> None:
    """A section for each run of one type, unless the types are mixed: then the paper has no headings."""
    kinds = [entry.question.type for entry in entries]
    names = [
        "阅读题" if e.question.passage else headings.name_of_type(e.question.type, kinds) for e in entries
    ]
    tidy = len(list(groupby(names))) == len(set(names))
    for entry, name in zip(entries, names, strict=True):
        entry.section = name if tidy else ""


def settle_scores(entries: Sequence[Entry], total: float | None) -> None:
    """Without a total, a question keeps its own score, or takes the usual one for its type."""
    claims = [entry.claim for entry in entries]
    scores = share(claims, total) if total else [claim.weight for claim in claims]
    for entry, score in zip(entries, scores, strict=True):
        entry.score = score


def placements(entries: Sequence[Entry]) -> list[Placement]:
    return [
        Placement(entry.question.id, str(number), entry.section or "", entry.score)
        for number, entry in enumerate(entries, 1)
    ]


def digest(*parts: object) -> str:
    return hashlib.sha256(to_json(parts)).hexdigest()


def store_paper(ctx: Context, name: str, entries: Sequence[Entry]) -> Paper:
    """Store the paper, unless the caller has the very same one: a retry adds nothing."""
    ctx.lock("papers")
    mark = digest(name, placements(entries))
    paper = papers.find_by_fingerprint(ctx.db, ctx.actor.id, mark)
    if paper is None:
        paper = add_paper(ctx, name, placements(entries))
        paper.fingerprint = mark
        keep_figures(ctx, paper)
    return paper


def keep_figures(ctx: Context, paper: Paper) -> None:
    """The paper keeps its figures even if a shared question is withdrawn."""
    used = questions.by_id(ctx.db, [item.question_id for item in paper.items])
    contents = (content_at(ctx, used[item.question_id], item.pinned_version) for item in paper.items)
    shown = {asset for content in contents for asset in figures(content)}
    shown.update(asset for section in paper.sections for asset in asset_ids(section.title))
    assets = store.readable(ctx, shown)
    store.attach(ctx, "paper_figures", paper.id, assets, owner_id=paper.owner_id)
