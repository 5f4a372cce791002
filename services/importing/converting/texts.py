"""The two steps of an import as tools of their own: a file to text, and text to questions."""

import re
from pathlib import PurePath
from typing import Annotated

from pydantic import Field

from services.core import limits
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Model
from services.core.workers import CONVERTING
from services.documents.formats import read_document
from services.documents.model import Document
from services.files import store
from services.files.schemas import FileRef, InputFile
from services.importing.converting.conversion import CONVERSION_SECONDS
from services.importing.converting.images import keep_images
from services.importing.converting.scanning import convert
from services.importing.schemas import FormulaCounts, PaperWarning
from services.importing.splitting.model import SplitQuestion
from storage.errors import InvalidInput, TooLarge

PART_LENGTH = 20_000

_CURSOR = re.compile(r"([0-9a-f]{64}):([0-9]{1,9})")
_ASSET = re.compile(r"\(asset:([0-9a-f]{64})")


class TextWarning(Model):
    line: int | None = Field(description="Its line in the whole text, from 1; null if it concerns all of it.")
    code: str
    message: str


class TextImage(Model):
    asset_id: str
    url: str


class ConvertedText(Model):
    text: str
    images: list[TextImage] = Field(description="The pictures in this part of the text.")
    formulas: FormulaCounts | None = Field(description="Of the whole file; given with the first part only.")
    warnings: list[TextWarning] = Field(description="Of the whole file; given with the first part only.")
    text_file: str = Field(description="A handle to the whole text, for any `file` argument.")
    next_cursor: str | None


class ParsedOption(Model):
    label: str
    text: str


class ParsedQuestion(Model):
    position: int
    number: str
    section: str
    type: str
    stem: str
    options: list[ParsedOption]
    answer: str
    analysis: str
    passage: str
    score: float | None
    source: str
    year: int | None


class ParsedPaper(Model):
    title: str
    count: int
    questions: list[ParsedQuestion]
    warnings: list[PaperWarning]
    next_start: int | None = Field(description="Pass it as `start` for the questions that did not fit.")


@operation(access="teacher", slow=True)
def convert_doc(
    ctx: Context,
    *,
    file: FileRef,
    cursor: Annotated[
        str | None, Field(description="`next_cursor` of the last reply, for the next part.")
    ] = None,
) -> ConvertedText:
    """Read a Word file (.docx, or .doc through LibreOffice) as Markdown, with every formula as LaTeX.

    Use it to read or rewrite a text yourself; import_paper does the whole job. The pictures are stored, so
    their marks can be copied into questions. A long text comes in parts: repeat the call with `cursor` until
    `next_cursor` is null. parse_paper_text and import_paper take `text_file`.
    """
    if cursor:
        place = _CURSOR.fullmatch(cursor)
        if place is None:
            raise InvalidInput("`cursor` must be a `next_cursor` that convert_doc or convert_pdf returned.")
        return text_part(
            ctx, place[1], store.read(ctx, place[1]).data.decode(errors="replace"), int(place[2])
        )
    source = store.read_input(ctx, file)
    document = CONVERTING.run(read_document, source.name, source.data, seconds=CONVERSION_SECONDS)
    return keep_text(ctx, source.name, document)


def keep_text(ctx: Context, name: str, document: Document) -> ConvertedText:
    """Store a document's text and pictures as the caller's files, and return its first part."""
    keep_images(ctx, document.images)
    text = document.text
    sha256 = store.put(ctx, text.encode(), name=f"{PurePath(name).stem}.md", media_type="text/markdown")
    part = text_part(ctx, sha256, text, 0)
    part.formulas = FormulaCounts(found=document.formulas_found, converted=document.formulas_converted)
    part.warnings = [TextWarning(line=w.line, code=w.code, message=w.message) for w in document.warnings]
    return part


def text_part(ctx: Context, sha256: str, text: str, begin: int) -> ConvertedText:
    end = begin + PART_LENGTH
    if end < len(text):
        end = text.rfind("\n", begin, end) + 1 or end
    assets = dict.fromkeys(_ASSET.findall(text, begin, end))
    return ConvertedText(
        text=text[begin:end],
        images=[TextImage(asset_id=asset, url=store.url_of(ctx, asset)) for asset in assets],
        formulas=None,
        warnings=[],
        text_file=f"upload:{sha256}",
        next_cursor=f"{sha256}:{end}" if end < len(text) else None,
    )


@operation(access="teacher", slow=True)
def parse_paper_text(
    ctx: Context,
    *,
    text: Annotated[str | None, Field(description="The paper as Markdown, one paragraph a line.")] = None,
    file: Annotated[
        FileRef | None,
        Field(description="In place of `text`: a `text_file`, or any file import_paper takes."),
    ] = None,
    start: Annotated[int, Field(ge=1, description="The position of the first question to return.")] = 1,
) -> ParsedPaper:
    """Split a paper's text into questions, without adding them to the bank.

    Check `warnings`, correct what needs it, and store the questions with ingest_items. `count` is that of the
    whole paper; a very long one comes in parts, so repeat with `start` until `next_start` is null.
    """
    if bool(file) == bool(text and text.strip()):
        raise InvalidInput("Give either `text` or `file`.")
    source = store.read_input(ctx, file) if file else InputFile("text", (text or "").encode(errors="replace"))
    converted = convert(ctx, source, None)
    split = converted.split
    if len(split.questions) > limits.ITEMS:
        raise TooLarge(
            f"The text has {len(split.questions)} questions; the limit is {limits.ITEMS}. Split it."
        )
    keep_images(ctx, converted.images)
    questions = _fitting(split.questions[start - 1 :])
    following = start + len(questions)
    return ParsedPaper(
        title=split.title,
        count=len(split.questions),
        questions=questions,
        warnings=[
            PaperWarning(position=w.position, code=w.code, message=w.message, zh=w.zh) for w in split.warnings
        ],
        next_start=following if following <= len(split.questions) else None,
    )


def _fitting(questions: list[SplitQuestion]) -> list[ParsedQuestion]:
    """As many as make a reply of a long paper's size."""
    taken: list[ParsedQuestion] = []
    room = 8 * PART_LENGTH
    for question in questions:
        fields = {name: getattr(question, name) for name in ParsedQuestion.model_fields}
        taken.append(ParsedQuestion(**fields | {"options": [o.model_dump() for o in question.options]}))
        room -= len(taken[-1].model_dump_json())
        if room < 0:
            break
    return taken
