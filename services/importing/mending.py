"""Reading a paper's source lines, and splitting it again with some of them fixed."""

from dataclasses import dataclass, field
from operator import not_
from typing import Annotated

from pydantic import Field

from services.bank.questions import viewer_id
from services.core.context import Context
from services.core.names import fold
from services.core.operation import operation
from services.core.schemas import Id, Model, Page, PageSize
from services.core.workers import CONVERTING
from services.documents.model import Image
from services.importing import reporting
from services.importing.converting.conversion import CONVERSION_SECONDS, convert_paper, split_source
from services.importing.converting.images import keep_images
from services.importing.lines.fixing import GivenRole, LineFix, apply_fixes
from services.importing.lines.source import Source, items_of, revision_of, stored_source
from services.importing.recognising import original_of
from services.importing.schemas import ImportedPaper
from services.importing.splitting.model import SplitPaper
from services.importing.splitting.roles import Role
from services.importing.storing.aligning import align
from services.importing.storing.filing import file_split
from services.importing.storing.picturing import Picturing
from services.richtext import brief, plain_text
from storage import papers
from storage.errors import Conflict, InvalidInput

_BRIEF_LENGTH = 60
_READ_AGAIN = (
    "An earlier release stored this paper without lines. These are a new reading of its file, and may differ "
    "from its questions; resplit_paper brings the whole paper up to date with them, so try `dry_run` first."
)

ImportedPaperId = Annotated[Id, Field(description="From import_paper.")]


class SourceLine(Model):
    line: int = Field(description="Its number for good: a piece cut from a line takes the next free one.")
    text: str
    role: Role
    position: int | None = Field(description="Of its question in the paper; null if it is in none.")
    fixed: bool = Field(False, description="Present if resplit_paper changed it.", exclude_if=not_)
    in_key_file: bool = Field(False, description="Present if it is from the answer file.", exclude_if=not_)


class PaperLines(Model):
    total: int
    items: list[SourceLine]
    next_page: int | None
    revision: int
    note: str = Field("", description="Present if the lines were not stored.", exclude_if=not_)
    view_url: str


@dataclass
class _Opened:
    source: Source
    revision: int
    # Only when the paper was stored without lines, and its file has just been read again.
    split: SplitPaper | None = None
    images: dict[str, Image] = field(default_factory=dict)


@operation(access="teacher", slow=True)
def get_paper_lines(
    ctx: Context,
    *,
    paper_id: ImportedPaperId,
    positions: Annotated[
        list[int] | None,
        Field(description="Only these questions' lines, and the left-out ones next to them."),
    ] = None,
    role: Annotated[
        GivenRole | None, Field(description="Only this role; `skip` lists what was left out.")
    ] = None,
    keyword: Annotated[str, Field(description="Only the lines that hold this text.")] = "",
    from_line: Annotated[int | None, Field(description="Only this line and those below it.")] = None,
    full: Annotated[bool, Field(description="Give each text whole, with its markup and pictures.")] = False,
    page: Page = 1,
    page_size: PageSize = 200,
) -> PaperLines:
    """List the lines of an imported paper's file in order, each with its role and its question's position.

    Look here when a question is split wrongly or a warning names a line, then fix it with resplit_paper.
    A long text is shortened and a picture reads [图], unless `full`.
    """
    loaded = load_lines(ctx, paper_id=paper_id)
    lines = loaded.items
    if from_line is not None:
        numbers = [line.line for line in lines]
        if from_line not in numbers:
            raise InvalidInput(f"The paper has no line {from_line}.")
        lines = lines[numbers.index(from_line) :]
    if positions:
        lines = _at(lines, set(positions))
    lines = [line for line in lines if role in (None, line.role)]
    if wanted := fold(keyword):
        lines = [line for line in lines if wanted in fold(line.text) or wanted in fold(plain_text(line.text))]
    items = lines[(page - 1) * page_size : page * page_size]
    for line in items if not full else ():
        line.text = brief(line.text, _BRIEF_LENGTH)
    following = page + 1 if page * page_size < len(lines) else None
    return loaded.model_copy(update={"total": len(lines), "items": items, "next_page": following})


@operation(access="teacher", slow=True)
def load_lines(ctx: Context, *, paper_id: Id) -> PaperLines:
    """Every line of an imported paper, whole."""
    opened = _open(ctx, paper_id)
    source = opened.source
    keep_images(ctx, opened.images)
    with ctx.transaction() as tx:
        paper = papers.get_paper(tx.db, paper_id, viewer_id(tx))
        if opened.split:
            items = [
                known.item if known else None
                for known in align(tx, paper, source, opened.split.questions).found
            ]
        else:
            items = items_of(paper, source.entries)
    positions = {at: item.position for at, item in enumerate(items, 1) if item}
    fixed = {*source.fixed_lines, *(piece for cut in source.cuts for piece in cut.pieces)}
    lines = [
        SourceLine(
            line=line.number,
            text=line.source.text,
            role=line.role,
            position=positions.get(line.position or 0),
            fixed=line.number in fixed,
            in_key_file=line.in_key_file,
        )
        for line in source.lines
    ]
    return PaperLines(
        total=len(lines),
        items=lines,
        next_page=None,
        revision=opened.revision,
        note=_READ_AGAIN if opened.split else "",
        view_url=ctx.url(f"/papers/{paper_id}"),
    )


@operation(access="teacher", write=True, slow=True)
def resplit_paper(
    ctx: Context,
    *,
    paper_id: ImportedPaperId,
    lines: Annotated[
        list[LineFix],
        Field(description="The fixes, in order.", examples=[[{"line": 12, "role": "question"}]]),
    ],
    revision: Annotated[
        int | None, Field(description="From get_paper_lines; the call is refused if the lines changed since.")
    ] = None,
    dry_run: Annotated[bool, Field(description="Report what would result, and store nothing.")] = False,
) -> ImportedPaper:
    """Mend a wrong split without retyping: fix the roles of some lines, and the rest is worked out again.

    Take line numbers from get_paper_lines, and give a run of wrong lines with `to_line`. Earlier fixes stay.
    Questions keep their ids, edits and labels; one that is no more leaves the bank unless it is used.
    Returns what import_paper does: check `count` and `warnings` again.
    """

    def prepare(ctx: Context) -> tuple[_Opened, set[int], SplitPaper, Picturing]:
        opened = _open(ctx, paper_id)
        if revision not in (None, opened.revision):
            raise Conflict(
                "The paper's lines have changed since you read them; nothing was changed. Read them again.",
                zh="这份试卷刚被调整过，本次未做任何修改。请刷新页面后再试。",
            )
        overwritten = apply_fixes(opened.source, lines)
        split = split_source(opened.source)
        reporting.check_size(split, opened.source.paper.name)
        return opened, overwritten, split, Picturing(opened.source, split, dry_run=dry_run)

    opened, overwritten, split, picturing = prepare(ctx)
    picturing.prepare(ctx, paper_id)
    with reporting.filing_transaction(ctx, dry_run=dry_run) as tx:
        paper = papers.get_paper(tx.db, paper_id, viewer_id(tx))
        if revision_of(paper) != opened.revision:
            opened, overwritten, split, picturing = prepare(tx)
        source = opened.source
        keep_images(tx, opened.images)
        if paper.name == reporting.default_name(source, source.title):
            paper.name = reporting.default_name(source, split.title)
        origin = reporting.paper_origin(source, paper.name, split.title)
        filed = file_split(tx, paper, source, split, origin, picturing, mending=True, overwritten=overwritten)
        result = reporting.report(tx, paper, filed, existed=True, dry_run=dry_run)
        if not dry_run:
            tx.audit(f"split paper {paper.id} again: {result.created} new, {len(filed.removed_ids)} removed")
    return reporting.fitted(ctx, result)


def _open(ctx: Context, paper_id: str) -> _Opened:
    with ctx.transaction() as tx:
        paper = papers.get_paper(tx.db, paper_id, viewer_id(tx))
        if source := stored_source(paper):
            return _Opened(source, revision_of(paper))
        file = original_of(tx, paper)
    converted = CONVERTING.run(convert_paper, file, None, seconds=CONVERSION_SECONDS)
    return _Opened(converted.source, 0, converted.split, converted.images)


def _at(lines: list[SourceLine], positions: set[int]) -> list[SourceLine]:
    chosen: list[SourceLine] = []
    between: list[SourceLine] = []
    follows = False
    for line in lines:
        if line.position is None:
            between.append(line)
            continue
        if follows or line.position in positions:
            chosen += between
        between, follows = [], line.position in positions
        chosen += [line] * follows
    return chosen + between * follows
