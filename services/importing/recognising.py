"""Whether a file has been imported before, and as which paper."""

from services.core.context import Context
from services.core.workers import CONVERTING
from services.files import store
from services.files.schemas import InputFile
from services.importing.converting.conversion import CONVERSION_SECONDS, ConvertedPaper, convert_paper
from services.importing.storing.filing import outline_of
from storage import papers
from storage.errors import AppError, InvalidInput
from storage.papers import Paper

# Each costs a conversion.
_FILES_COMPARED = 3


def find_earlier(ctx: Context, converted: ConvertedPaper, first_copy: str | None) -> Paper | None:
    """`first_copy` is what `find_first_copy` gave."""
    reading = converted.source.paper
    return papers.find_by_source(
        ctx.db, ctx.actor.id, first_copy or reading.sha256, reading.text_digest
    ) or papers.find_by_fingerprint(ctx.db, ctx.actor.id, outline_of(converted.source, converted.split))


def find_first_copy(ctx: Context, converted: ConvertedPaper) -> str | None:
    """The SHA-256 of another copy of this file, from which a paper was stored without lines.

    Such a paper was split by other rules, so only reading its file again shows that it is the same. Slow.
    """
    reading, outline = converted.source.paper, outline_of(converted.source, converted.split)
    with ctx.transaction() as tx:
        if find_earlier(tx, converted, None):
            return None
        prints = [question.fingerprint() for question in converted.split.questions]
        likely = papers.list_unlined(tx.db, tx.actor.id, reading.name, prints, limit=_FILES_COMPARED)
        files = [original_of(tx, paper) for paper in likely]
    for file in files:
        try:
            copy = CONVERTING.run(convert_paper, file, None, seconds=CONVERSION_SECONDS)
        except AppError as error:
            if error.retryable:
                raise
            continue  # it is then no copy of the file that has just been read
        same_text = copy.source.paper.text_digest == reading.text_digest
        if same_text or outline_of(copy.source, copy.split) == outline:
            return copy.source.paper.sha256
    return None


def original_of(ctx: Context, paper: Paper) -> InputFile:
    if paper.source_file is None:
        raise InvalidInput(
            f"Paper {paper.id} was not imported from a file, so it has no lines. Use update_paper.",
            zh="这份试卷不是从文件导入的，没有原文。",
        )
    return InputFile(paper.source_name or "", store.read(ctx, paper.source_file).data)
