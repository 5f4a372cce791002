"""The quick half of an import: a converted paper goes into the bank, in one transaction."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from services.bank.placing import Placement, add_paper
from services.bank.reading import figures
from services.bank.saving import BANK_LOCK, Draft, Match, match_drafts, save_matches
from services.core.context import Context
from services.core.problems import Problem
from services.files import store
from services.files.schemas import InputFile
from services.importing.conversion import ConvertedPaper
from services.importing.splitting.model import SplitQuestion
from services.richtext import brief
from storage import papers
from storage.bank import questions
from storage.papers import Paper, PaperWarning


@dataclass
class Filing:
    """What importing a paper amounts to, worked out before anything is stored."""

    converted: ConvertedPaper
    fingerprint: str
    # The paper that an earlier import of the same questions made.
    earlier: Paper | None
    matches: list[Match]
    warnings: list[Problem]


def plan_filing(ctx: Context, converted: ConvertedPaper, knowledge_id: str | None = None) -> Filing:
    if ctx.writing:
        ctx.lock(BANK_LOCK)
    split = converted.split.questions
    drafts = [draft_of(question, knowledge_id) for question in split]
    outline = [(d.fingerprint(), q.section, q.score) for d, q in zip(drafts, split, strict=True)]
    fingerprint = hashlib.sha256(json.dumps(outline).encode()).hexdigest()
    earlier = papers.find_by_fingerprint(ctx.db, ctx.actor.id, fingerprint)
    earlier_ids = [item.question_id for item in earlier.items] if earlier else []
    stored = questions.by_id(ctx.db, earlier_ids)
    known = {entry[0]: stored[question_id] for entry, question_id in zip(outline, earlier_ids, strict=False)}
    matches = match_drafts(ctx, drafts, known)
    warnings = dict.fromkeys([*converted.split.warnings, *duplicate_warnings(matches)])
    return Filing(converted, fingerprint, earlier, matches, sorted(warnings, key=lambda w: w.position or 0))


def file_paper(ctx: Context, filing: Filing, name: str, source: InputFile | None = None) -> Paper:
    """Carry out a plan, in the write transaction that made it."""
    _store_figures(ctx, filing)
    save_matches(ctx, filing.matches)
    paper = filing.earlier or _new_paper(ctx, filing, name, source)
    paper.name, paper.updated_at = name, ctx.now()
    warnings = filing.warnings
    if filing.earlier is None or any(match.fills for match in filing.matches):
        paper.formulas_found = filing.converted.formulas_found
        paper.formulas_converted = filing.converted.formulas_converted
    else:
        # This copy brought nothing, so what it lacks (its answers, say) is no fault of the stored paper.
        kept = [Problem(w.code, w.message, w.zh, position=w.position) for w in paper.warnings]
        warnings = list(dict.fromkeys([*kept, *duplicate_warnings(filing.matches)]))
    paper.warnings = [
        PaperWarning(ordinal=index, position=w.position, code=w.code, message=w.message, zh=w.zh)
        for index, w in enumerate(warnings)
    ]
    ctx.db.flush()
    return paper


def draft_of(question: SplitQuestion, knowledge_id: str | None = None) -> Draft:
    fields = {name: getattr(question, name) for name in Draft.model_fields}
    return Draft(**fields | {"knowledge_ids": (knowledge_id,) if knowledge_id else ()})


def _store_figures(ctx: Context, filing: Filing) -> None:
    used = {
        asset for match in filing.matches if match.is_new or match.fills for asset in figures(match.draft)
    }
    for asset in sorted(used & filing.converted.images.keys()):
        image = filing.converted.images[asset]
        extension = image.media_type.removeprefix("image/")
        store.put(ctx, image.data, name=f"figure.{extension}", media_type=image.media_type)


def _new_paper(ctx: Context, filing: Filing, name: str, source: InputFile | None) -> Paper:
    placements = [
        Placement(match.question.id, question.number, question.section, question.score)
        for match, question in zip(filing.matches, filing.converted.split.questions, strict=True)
    ]
    paper = add_paper(ctx, name, placements)
    paper.fingerprint = filing.fingerprint
    if source:
        # The original stays with the paper, to check a warning against.
        original = store.put(ctx, source.data, name=source.name, media_type="application/octet-stream")
        store.attach(ctx, "paper", paper.id, [original], owner_id=paper.owner_id)
        paper.source_name, paper.source_file = source.name, original
    return paper


def duplicate_warnings(matches: Sequence[Match]) -> Iterator[Problem]:
    first_position: dict[str, int] = {}
    for position, match in enumerate(matches, 1):
        first = first_position.setdefault(match.question.id, position)
        if first != position:
            yield Problem(
                "repeated_question",
                f"This repeats the question at position {first}; the bank holds it once.",
                f"与本卷从头数第 {first} 道题相同，题库中只存一份。",
                position=position,
            )
        if match.kept_answer is not None:
            yield Problem(
                "different_answer",
                f"The bank has this question with the answer {_quoted(match.kept_answer)}, which stays. "
                f"This paper gives {_quoted(match.draft.answer)}.",
                f"题库中已有此题，答案 {_quoted(match.kept_answer)} 保持不变；"
                f"本卷给出的答案是 {_quoted(match.draft.answer)}，请核对。",
                position=position,
            )


def _quoted(answer: str) -> str:
    return f"“{brief(answer, 200)}”"
