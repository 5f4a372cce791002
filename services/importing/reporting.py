"""What an import and a mend have in common: limits, a paper's name and origin, the dry run and the report."""

import json
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate
from pathlib import PurePath

from services.bank.checks import ocr_problems
from services.bank.origin import Origin, origin_of, read_origin
from services.core import limits
from services.core.context import Context
from services.core.problems import Problem
from services.core.schemas import Model
from services.importing.lines.source import Source
from services.importing.schemas import FormulaCounts, ImportedPaper, ImportedQuestion, PaperWarning
from services.importing.splitting.model import SplitPaper
from services.importing.storing import filing
from services.importing.storing.filing import Filed
from services.richtext import brief
from storage.bank import questions
from storage.errors import TooLarge
from storage.papers import Paper
from storage.papers import PaperWarning as StoredWarning

NAME_LENGTH = 200
_BRIEF_LENGTH = 40
# An MCP client refuses an event of over 1 MiB.
_STREAMED_BYTES = 1_000_000


def check_size(split: SplitPaper, file_name: str) -> None:
    if len(split.questions) > limits.ITEMS:
        raise TooLarge(
            f"{file_name} has {len(split.questions)} questions; the limit is {limits.ITEMS}. Split it.",
            zh=f"一次最多导入 {limits.ITEMS} 道题，请拆分文件。",
        )


def default_name(source: Source, title: str) -> str:
    return (title or PurePath(source.paper.name).stem)[:NAME_LENGTH]


def paper_origin(source: Source, *titles: str) -> Origin:
    """Each label as the caller told it, else from the first title that says it, else the file's name."""
    said = [source.told, *map(read_origin, (*titles, PurePath(source.paper.name).stem))]
    return Origin(**{name: label for each in reversed(said) for name, label in origin_of(each).items()})


@contextmanager
def filing_transaction(ctx: Context, *, dry_run: bool) -> Iterator[Context]:
    """A dry run does all that a real one does, and takes it back."""
    with ctx.transaction(write=True, audited=not dry_run) as tx:
        filing.lock(tx)
        yield tx
        if dry_run:
            tx.db.rollback()


def report(ctx: Context, paper: Paper, filed: Filed, *, existed: bool, dry_run: bool) -> ImportedPaper:
    created = {slot.position for slot in filed.slots if slot.created}
    unstored = {slot.question.id for slot in filed.slots if slot.created and dry_run}
    starts = {slot.position: slot.read.lines[0] for slot in filed.slots}
    used = questions.by_id(ctx.db, {item.question_id for item in paper.items})
    listed = [
        ImportedQuestion(
            position=item.position,
            number=item.number,
            line=starts.get(item.position),
            question_id=None if question.id in unstored else question.id,
            type=question.type,
            stem_brief=brief(question.stem, _BRIEF_LENGTH),
            option_count=len(question.options),
            answer_brief=brief(question.answer, _BRIEF_LENGTH),
            score=item.score,
            reused=item.position not in created,
            deleted=question.deleted_at is not None,
            ocr=question.ocr,
        )
        for item, question in ((item, used[item.question_id]) for item in paper.items)
    ]
    unchecked: list[Problem | StoredWarning] = [
        replace(problem, position=item.position)
        for item, question in ((item, used[item.question_id]) for item in paper.items)
        for problem in ocr_problems(question.unchecked.split(), question.pictured)
    ]
    paper_id = paper.id if existed or not dry_run else None
    return ImportedPaper(
        paper_id=paper_id,
        name=paper.name,
        dry_run=dry_run,
        already_imported=existed,
        question_ids=[] if dry_run else [item.question_id for item in paper.items],
        count=len(listed),
        created=len(created),
        reused=len(listed) - len(created),
        revised_ids=filed.revised_ids,
        removed_ids=filed.removed_ids,
        questions=listed,
        formulas=FormulaCounts(found=paper.formulas_found, converted=paper.formulas_converted),
        warnings=[
            PaperWarning(position=w.position, line=w.line, code=w.code, message=w.message, zh=w.zh)
            for w in sorted([*paper.warnings, *unchecked], key=lambda warning: warning.position or 0)
        ],
        view_url=ctx.url(f"/papers/{paper_id}" if paper_id else "/papers"),
    )


def fitted(ctx: Context, result: ImportedPaper) -> ImportedPaper:
    """The report, cut down if it is to be streamed and would be too long for that."""
    room = _STREAMED_BYTES - _streamed_size(result.model_copy(update={"warnings": [], "questions": []}))
    for name in ("warnings", "questions") if ctx.reporter else ():
        listed = getattr(result, name)
        sizes = list(accumulate(map(_streamed_size, listed)))
        fitting = bisect_right(sizes, room)
        room -= sizes[fitting - 1] if fitting else 0
        if fitting < len(listed):
            result.omitted[name] = len(listed) - fitting
            del listed[fitting:]
    return result


def _streamed_size(part: Model) -> int:
    """It is sent as data and again as text, and the MCP library may escape all that is not ASCII."""
    return len(json.dumps([part.model_dump(mode="json"), part.model_dump_json()], separators=(",", ":")))
