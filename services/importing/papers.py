"""Importing a whole paper in one call."""

from pathlib import PurePath
from typing import Annotated

from pydantic import Field

from services.core import limits
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Id
from services.core.workers import run_isolated
from services.files import store
from services.files.schemas import FileRef
from services.importing.conversion import convert_paper
from services.importing.filing import Filing, file_paper, plan_filing
from services.importing.schemas import FormulaCounts, ImportedPaper, ImportedQuestion, PaperWarning
from services.importing.splitting.model import SplitPaper
from services.richtext import brief
from storage.bank import knowledge
from storage.errors import InvalidInput, TooLarge

_CONVERSION_SECONDS = 120
_BRIEF_LENGTH = 40
_NAME_LENGTH = 200
_WARNINGS_IN_ERROR = 3


@operation(access="teacher", write=True, slow=True)
def import_paper(
    ctx: Context,
    *,
    file: FileRef,
    answer_file: Annotated[
        FileRef | None, Field(description="The answers, when they are a separate file; given like `file`.")
    ] = None,
    name: Annotated[
        str,
        Field(max_length=_NAME_LENGTH, description="The paper's name; by default its title or file name."),
    ] = "",
    knowledge_id: Annotated[Id | None, Field(description="A topic for the questions that have none.")] = None,
    dry_run: Annotated[bool, Field(description="Report what would be imported, and store nothing.")] = False,
) -> ImportedPaper:
    """Turn a paper into bank questions with their formulas, figures, options, answers and scores.

    Upload the file first. Questions that you already have are reused, so importing again is safe, and
    importing again with `answer_file` fills in missing answers. Read `warnings`: each is something lost or
    doubtful. Give the teacher `view_url`, which shows every question beside its warnings; get_question reads
    them in full.
    """
    if knowledge_id:
        with ctx.transaction() as tx:
            knowledge.get_node(tx.db, knowledge_id)
    source = store.read_input(ctx, file)
    answers = store.read_input(ctx, answer_file) if answer_file else None
    ctx.progress(0, 2, f"Reading {source.name}")
    converted = run_isolated(convert_paper, source, answers, seconds=_CONVERSION_SECONDS)
    _check_count(converted.split, source.name)
    ctx.progress(1, 2, f"Found {len(converted.split.questions)} questions")
    with ctx.transaction(write=not dry_run) as tx:
        filing = plan_filing(tx, converted, knowledge_id)
        title = filing.earlier.name if filing.earlier else converted.split.title or PurePath(source.name).stem
        name = name.strip() or title[:_NAME_LENGTH]
        paper = filing.earlier if dry_run else file_paper(tx, filing, name, source)
        report = _report(tx, filing, paper.id if paper else None, name, dry_run)
        if not dry_run:
            tx.audit(f"imported paper {report.paper_id}: {report.created} new, {report.reused} reused")
        return report


def _check_count(split: SplitPaper, file_name: str) -> None:
    if not split.questions:
        causes = split.warnings[:_WARNINGS_IN_ERROR]
        raise InvalidInput(
            f"No question was found in {file_name}, so nothing was stored. A question starts a line with its "
            "number, such as `1.` or `第1题`." + "".join(f" {cause.message}" for cause in causes),
            zh="没有在文件中找到题目。每道题应另起一行，以“1.”或“第1题”这样的题号开头。",
        )
    if len(split.questions) > limits.ITEMS:
        raise TooLarge(
            f"{file_name} has {len(split.questions)} questions; the limit is {limits.ITEMS}. Split it.",
            zh=f"一次最多导入 {limits.ITEMS} 道题，请拆分文件。",
        )


def _report(ctx: Context, filing: Filing, paper_id: str | None, name: str, dry_run: bool) -> ImportedPaper:
    converted = filing.converted
    unstored = {match.question.id for match in filing.matches if match.is_new and dry_run}
    listed = [
        ImportedQuestion(
            position=split.position,
            number=split.number,
            question_id=None if match.question.id in unstored else match.question.id,
            type=match.question.type,
            stem_brief=brief(match.question.stem, _BRIEF_LENGTH),
            option_count=len(match.question.options),
            answer_brief=brief(match.question.answer or match.draft.answer, _BRIEF_LENGTH),
            score=split.score,
            reused=not match.is_new,
        )
        for split, match in zip(converted.split.questions, filing.matches, strict=True)
    ]
    reused = sum(question.reused for question in listed)
    return ImportedPaper(
        paper_id=paper_id,
        name=name,
        dry_run=dry_run,
        already_imported=filing.earlier is not None,
        question_ids=[] if dry_run else [match.question.id for match in filing.matches],
        count=len(listed),
        created=len(listed) - reused,
        reused=reused,
        questions=listed,
        formulas=FormulaCounts(found=converted.formulas_found, converted=converted.formulas_converted),
        warnings=[PaperWarning(position=w.position, code=w.code, message=w.message) for w in filing.warnings],
        view_url=ctx.url(f"/papers/{paper_id}" if paper_id else "/papers"),
    )
