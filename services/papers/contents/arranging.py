"""Turning a list of questions into a stored paper: passages, sections and scores."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from pydantic_core import to_json

from services.bank.placing import Placement, add_paper
from services.bank.questions import content_at, figures
from services.core.context import Context
from services.files import store
from services.papers import headings
from services.papers.contents.scoring import Claim, share
from services.papers.gaps import gap_numbers, is_gap
from services.papers.structure import Choice, Row, Structure, lines_of
from services.richtext import asset_ids
from storage import papers
from storage.bank import Question, questions
from storage.errors import InvalidInput
from storage.papers import Paper, PaperItem


@dataclass
class Entry:
    question: Question
    score: float | None = None
    fixed: bool = False  # the caller chose this score
    section: str | None = None
    item: PaperItem | None = None  # its place before a change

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
    """Those without a section go under the name of their type. Each run of one name is a section."""
    kinds = [entry.question.type for entry in entries]
    for entry in entries:
        if entry.section is None:
            entry.section = headings.name_of_type(entry.question.type, kinds, entry.question.passage)


def keep_outer_headings(before: Mapping[int, str], entries: Sequence[Entry]) -> None:
    """A heading is stored with its first sub-heading. If that has lost its questions, the next takes it.

    `before` has the title of each section, by its position.
    """
    positions, members = list(before), _members(before, entries)
    spans = Structure([Row(position, title, "", None) for position, title in before.items()]).spans
    lines = [line for title in before.values() for line in lines_of(title)]
    for span, line in reversed(list(zip(spans, lines, strict=True))):
        heir = next((at for at in span.rows if members[positions[at]]), span.rows.start)
        is_outer = line != lines_of(before[positions[span.rows.start]])[-1]
        for entry in members[positions[heir]] if is_outer and heir != span.rows.start else ():
            entry.section = f"{line}\n{entry.section}"


def _members(titles: Mapping[int, str], entries: Sequence[Entry]) -> dict[int, list[Entry]]:
    """Each section's entries. Of several with its title, such as 第二节, one is in its own or the nearest."""
    members: dict[int, list[Entry]] = {position: [] for position in titles}
    last = 0
    for entry in entries:
        own = entry.item.section_position if entry.item else None
        if fitting := [(at != own, at < last, at) for at, title in titles.items() if title == entry.section]:
            *_, last = min(fitting)
            members[last].append(entry)
    return members


def settle_scores(entries: Sequence[Entry], total: float | None) -> None:
    """Without a total, a question keeps its own score, or takes the usual one for its type."""
    if total:
        structure = _structure(entries)
        _share_out(entries, _weighed(entries, structure), structure.choices, total)
    else:
        for entry in entries:
            entry.score = entry.claim.weight


def placements(ctx: Context, entries: Sequence[Entry]) -> list[Placement]:
    """Numbered from 1, but a question that asks for a gap of its passage keeps that gap's number."""
    gaps = gap_numbers(ctx, {entry.question.id: entry.question.passage for entry in entries})
    for entry in entries:
        if entry.item and is_gap(entry.question.passage, entry.item.number):
            gaps.setdefault(entry.question.id, entry.item.number)
    return [
        Placement(
            entry.question.id, gaps.get(entry.question.id, str(number)), entry.section or "", entry.score
        )
        for number, entry in enumerate(entries, 1)
    ]


def _structure(entries: Sequence[Entry]) -> Structure:
    runs = enumerate(groupby(enumerate(entries, 1), lambda placed: placed[1].section or ""))
    return Structure(
        [
            Row(section, title, entry.item.number if entry.item else str(number), entry.score)
            for section, (title, run) in runs
            for number, entry in run
        ]
    )


def _weighed(entries: Sequence[Entry], structure: Structure) -> list[Claim]:
    """Questions without a score share what their heading's total leaves."""
    claims = [entry.claim for entry in entries]
    for span in reversed(structure.spans):
        unscored = [at for at in span.rows if claims[at].score is None]
        scored = sum(claims[at].score or 0 for at in span.rows if structure.counted[at])
        left = (headings.stated_total(span.words) or 0) - scored
        sharing = sum(structure.counted[at] for at in unscored)
        for at in unscored if left > 0 and sharing else ():
            claims[at] = replace(claims[at], score=left / sharing)
    return claims


def _share_out(
    entries: Sequence[Entry], claims: list[Claim], choices: Sequence[Choice], total: float
) -> None:
    """The questions of a choice score equally, and only as many count as a pupil answers."""
    like: dict[int, int] = {}
    for number, choice in enumerate(choices, 1):
        rows = sorted(choice.rows, key=lambda at: not claims[at].fixed)
        if len({claims[at].score for at in rows if claims[at].fixed}) > 1:
            raise InvalidInput(
                "With total_score, the questions of one choice score equally. Give them one score.",
                zh="按总分分配时，同一组选做题的分值要相同。",
            )
        for at in rows:
            claims[at] = replace(claims[at], choice=f"elective {number}")
        like |= dict.fromkeys(rows[choice.wanted :], rows[0])
    counted = [at for at in range(len(entries)) if at not in like]
    scores = dict(zip(counted, share([claims[at] for at in counted], total), strict=True))
    for at, entry in enumerate(entries):
        entry.score = scores[like.get(at, at)]


def digest(*parts: object) -> str:
    return hashlib.sha256(to_json(parts)).hexdigest()


def store_paper(ctx: Context, name: str, entries: Sequence[Entry]) -> Paper:
    """Store the paper, unless the caller has the very same one: a retry adds nothing."""
    ctx.lock("papers")
    placed = placements(ctx, entries)
    mark = digest(name, placed)
    paper = papers.find_by_fingerprint(ctx.db, ctx.actor.id, mark)
    if paper is None:
        paper = add_paper(ctx, name, placed)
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
