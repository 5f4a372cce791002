"""Importing a whole paper in one call, for the first time or again."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from services.bank.origin import Origin, origin_of
from services.bank.placing import add_paper
from services.core.context import Context
from services.core.operation import Spread, operation
from services.core.problems import Problem
from services.core.schemas import Id
from services.files import store
from services.files.schemas import FileRef, InputFile
from services.importing import reporting
from services.importing.converting.albums import paper_and_key, read_files
from services.importing.converting.conversion import (
    ConvertedPaper,
    split_source,
    with_key,
)
from services.importing.converting.images import keep_images
from services.importing.converting.scanning import convert
from services.importing.lines.fixing import forget_absent_lines
from services.importing.lines.source import Source, revision_of, stored_source
from services.importing.recognising import find_earlier, find_first_copy
from services.importing.schemas import ImportedPaper, PaperWarning
from services.importing.splitting.model import SplitPaper
from services.importing.storing.filing import file_split
from services.importing.storing.picturing import Picturing
from services.richtext import plain_text
from storage.bank import knowledge, questions
from storage.errors import InvalidInput
from storage.papers import Paper

_WARNINGS_IN_ERROR = 3


class NoQuestions(InvalidInput):
    """`keep_lines` would import the file."""


class OnlyAKey(NoQuestions):
    title = ""


@dataclass
class _Plan:
    # The paper that an earlier import made, and the revision of it that was seen.
    earlier: tuple[str, int] | None
    source: Source
    split: SplitPaper


@operation(access="teacher", write=True, slow=True)
def import_paper(
    ctx: Context,
    *,
    file: FileRef,
    answer_file: Annotated[
        FileRef | None, Field(description="The answers, when they are a separate file; given like `file`.")
    ] = None,
    more_files: Annotated[
        list[FileRef] | None, Field(description="When `file` is a photo: those of the further pages.")
    ] = None,
    more_answer_files: Annotated[
        list[FileRef] | None, Field(description="Likewise, for `answer_file`.")
    ] = None,
    name: Annotated[
        str,
        Field(
            max_length=reporting.NAME_LENGTH,
            description="The paper's name; by default its title or file name.",
        ),
    ] = "",
    knowledge_id: Annotated[Id | None, Field(description="A topic for the questions that have none.")] = None,
    origin: Spread[Origin],
    keep_lines: Annotated[
        bool,
        Field(description="Store the paper even if no question is found, to mark them with resplit_paper."),
    ] = False,
    dry_run: Annotated[bool, Field(description="Report what would be imported, and store nothing.")] = False,
) -> ImportedPaper:
    """Turn a paper into bank questions with their formulas, figures, options, answers and scores.

    Upload the file first: Word, PDF, a scan or photos. OCR takes seconds a page; if the call times out,
    repeat it, and it goes on. Importing again is safe: corrections stay, and `answer_file` fills in missing
    answers. Questions without a subject, stage, year or source get those given here, or the title's.
    Read `warnings`: each is something lost or doubtful. Mend a wrong split with get_paper_lines and
    resplit_paper. Give the teacher `view_url`, which shows every question beside its lines and warnings.
    """
    told = origin.model_copy(update={"source": origin.source.strip()})
    if more_answer_files and not answer_file:
        raise InvalidInput("Give the first photo of the answers as `answer_file`.")
    files, answers = paper_and_key(file, more_files, answer_file, more_answer_files)
    return import_file(ctx, files, answers, name.strip(), knowledge_id, told, keep_lines, dry_run)


def import_file(
    ctx: Context,
    files: Sequence[str],
    answer_files: Sequence[str],
    name: str,
    knowledge_id: str | None,
    told: Origin,
    keep_lines: bool,
    dry_run: bool,
    doubt: Problem | None = None,
) -> ImportedPaper:
    """`doubt` is one about whether the answer file is this paper's."""
    if knowledge_id:
        with ctx.transaction() as tx:
            knowledge.get_node(tx.db, knowledge_id)
    sent = read_files(ctx, files)
    key = read_files(ctx, answer_files) if answer_files else None
    ctx.progress(0, 2, f"Reading {sent.name}")
    converted = convert(ctx, sent, key)
    if doubt and converted.source.key:
        converted.source.key.problems.append(doubt)
        converted.split = split_source(converted.source)
    first_copy = find_first_copy(ctx, converted)
    plan = _plan(ctx, converted, first_copy)
    reporting.check_size(plan.split, sent.name)
    if not plan.split.questions and not keep_lines:
        raise _no_questions(plan.source, plan.split)
    ctx.progress(1, 2, f"Found {len(plan.split.questions)} questions")
    picturing = Picturing(plan.source, plan.split, dry_run=dry_run)
    own = [sent, key] if key else [sent]
    unstored = [each.data for each in own] + [image.data for image in converted.images.values()]
    picturing.prepare(ctx, plan.earlier[0] if plan.earlier else None, unstored)
    with reporting.filing_transaction(ctx, dry_run=dry_run) as tx:
        earlier = find_earlier(tx, converted, first_copy)
        if _state(earlier) != plan.earlier:
            plan = _plan(tx, converted, first_copy)
            picturing = Picturing(plan.source, plan.split, dry_run=dry_run)
        source = plan.source
        _keep_files(tx, source, converted, own)
        paper = earlier or add_paper(tx, reporting.default_name(source, plan.split.title), [])
        paper.name, paper.updated_at = name or paper.name, tx.now()
        source.told = source.told.model_copy(update=origin_of(told))
        source.knowledge_id = knowledge_id or source.knowledge_id
        _restore_if_all_deleted(tx, paper)
        origin = reporting.paper_origin(source, paper.name, plan.split.title)
        filed = file_split(tx, paper, source, plan.split, origin, picturing)
        result = reporting.report(tx, paper, filed, existed=earlier is not None, dry_run=dry_run)
        result.warnings += [
            _stays_deleted(question.position) for question in result.questions if question.deleted
        ]
        if not dry_run:
            tx.audit(f"imported paper {paper.id}: {result.created} new, {result.reused} reused")
    return reporting.fitted(ctx, result)


def _state(paper: Paper | None) -> tuple[str, int] | None:
    return (paper.id, revision_of(paper)) if paper else None


def _plan(ctx: Context, converted: ConvertedPaper, first_copy: str | None) -> _Plan:
    """The lines to file. An earlier import's, with all that was fixed in them, stay wherever they can."""
    with ctx.transaction() as tx:
        paper = find_earlier(tx, converted, first_copy)
        earlier, source = _state(paper), stored_source(paper) if paper else None
    new = converted.source
    if source is None:
        return _Plan(earlier, new, converted.split)
    if source.paper.sha256 == new.paper.sha256 or source.paper.text_digest == new.paper.text_digest:
        # The same file may read otherwise, as once OCR is installed. But fixes need the lines that they name.
        if source.paper.text_digest != new.paper.text_digest and not (source.fixed_lines or source.cuts):
            _replace_paper(source, new)
        if new.key and (source.key is None or source.key.text_digest != new.key.text_digest):
            _replace_key(source, new)
    elif _brings_solutions(source, converted.split):
        source.paper, source.key, source.lines = new.paper, new.key, []
        forget_absent_lines(source)
        source.lines = new.lines
        return _Plan(earlier, source, converted.split)
    return _Plan(earlier, source, split_source(source))


def _replace_paper(source: Source, new: Source) -> None:
    key_lines = [line for line in source.lines if line.in_key_file]
    source.paper, source.lines = new.paper, []
    forget_absent_lines(source)
    source.lines = with_key([line for line in new.lines if not line.in_key_file], key_lines)


def _replace_key(source: Source, new: Source) -> None:
    source.key, source.lines = new.key, [line for line in source.lines if not line.in_key_file]
    forget_absent_lines(source)
    source.lines = with_key(source.lines, [line for line in new.lines if line.in_key_file])


def _brings_solutions(source: Source, split: SplitPaper) -> bool:
    """Of another file with the same questions. What such a copy lacks is no fault of the stored paper."""
    return any(
        getattr(read, name) not in ("", getattr(entry.read, name))
        for entry, read in zip(source.entries, split.questions, strict=True)
        for name in ("answer", "analysis")
    )


def _keep_files(ctx: Context, source: Source, converted: ConvertedPaper, sent: list[InputFile]) -> None:
    keep_images(ctx, converted.images)
    for file, reading in zip(sent, converted.source.readings(), strict=True):
        if reading in source.readings():
            store.put(ctx, file.data, name=file.name, media_type="application/octet-stream")


def _restore_if_all_deleted(ctx: Context, paper: Paper) -> None:
    """Whoever deleted one question meant it; whoever deleted all and imports again wants them back."""
    own = [
        q
        for q in questions.by_id(ctx.db, [i.question_id for i in paper.items]).values()
        if q.owner_id == paper.owner_id
    ]
    for question in own if all(question.deleted_at for question in own) else ():
        question.deleted_at = None


def _stays_deleted(position: int) -> PaperWarning:
    message = "This question was deleted, and stays so. update_question with `restore` brings it back."
    return PaperWarning(
        position=position, code="stays_deleted", message=message, zh="这道题已从题库删除，导入不会恢复它。"
    )


def _no_questions(source: Source, split: SplitPaper) -> NoQuestions:
    file_name = source.paper.name
    if any(warning.code == "only_a_key" for warning in split.warnings):
        error = OnlyAKey(
            f"No question was found in {file_name}, which holds only answers, so nothing was stored. "
            "Give it as `answer_file`, with its paper as `file`. If it holds questions, use `keep_lines`.",
            zh="这个文件只有答案，没有题目。请把它和试卷一起导入。",
        )
        error.title = split.title or plain_text(source.lines[0].source.text)
        return error
    return NoQuestions(
        f"No question was found in {file_name}, so nothing was stored. Import it with `keep_lines`, read "
        "get_paper_lines, and give resplit_paper the line that each question starts on."
        + "".join(f" {cause.message}" for cause in split.warnings[:_WARNINGS_IN_ERROR]),
        zh="没有在文件中找到题目。可以先保留原文，再标出每道题从哪一行开始。",
    )
