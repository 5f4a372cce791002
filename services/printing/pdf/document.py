"""Sets printouts as one PDF."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

import pypdfium2  # type: ignore[import-untyped]
import typst
from pylopdf_fonts_zh_cn import serif_path

from services.printing import model
from services.printing.arranging import GAP, LABEL_WIDTH, arrange, rough_height
from services.printing.layouts import LAYOUTS, SEAL_WORDS, Layout
from services.printing.lines import one_line
from services.printing.model import Block, Heading, Note, Printed, Printout, Question, Text
from services.printing.pdf.literals import string
from services.printing.pdf.markup import Markup
from services.printing.rejoining import rejoined
from services.printing.supplies import Supplies
from services.richtext import parse
from storage.errors import InvalidInput

_NOTE_PADDING = 13
_SURELY_SHORT = 0.3  # of a page; measuring a question costs as much as setting it
_printable: dict[str, bool] = {}


def write_pdf(printouts: Sequence[Printout], pictures: dict[str, bytes]) -> Printed:
    layout = LAYOUTS[printouts[0].layout]
    markup = Markup(Supplies(pictures, layout))
    try:
        data = _compile(_source(printouts, markup), markup.files, layout)
    except typst.TypstError:
        # One formula must not cost the paper: find which, and print those as their source.
        tried = markup.formulas
        refused = _failing(list(tried), lambda some: " ".join(tried[latex] for latex in some))
        markup = Markup(Supplies(pictures, layout), refused)
        try:
            data = _compile(_source(printouts, markup), markup.files, layout)
        except typst.TypstError as error:
            raise InvalidInput(f"This cannot be set as a PDF ({error}). Export it as docx.") from None
    _warn_of_missing_characters(markup)
    with pypdfium2.PdfDocument(data) as document:
        return Printed(data, len(document), markup.supplies.warnings)


def _source(printouts: Sequence[Printout], markup: Markup) -> str:
    parts = [f"#set document(title:{string(printouts[0].title)},date:none)"]
    for index, out in enumerate(printouts):
        markup.supplies.number = None
        seal = f"seal({markup.literal(out.seal_line)},{string(SEAL_WORDS)})" if out.seal else "none"
        head = _head(out, markup)
        body = "\n".join(_block(block, markup) for block in out.blocks)
        parts += ['#pagebreak(weak:true,to:"odd")'] * (out.own_sheet and index > 0)
        parts.append(
            f"#page(footer:footer(<end{index}>,{string(out.code)}),background:{seal})"
            f"[#counter(page).update(1)\n{head}\n{body}\n#metadata(none)<end{index}>]"
        )
    return "\n".join(parts)


def _head(out: Printout, markup: Markup) -> str:
    head = f"#masthead({','.join(map(markup.literal, (out.school, out.title, out.subtitle, out.names)))})"
    if out.score_columns:
        width, rows = out.score_width(markup.supplies.layout.text_width), out.score_table()
        cells = ",".join(markup.literal(text) for row in rows for text in row)
        head += f"#score-table({len(rows[0])},{width:.1f}pt,{cells})"
    return head + (f"#notices({','.join(map(markup.literal, out.notices))})" if out.notices else "")


def _block(block: Block, markup: Markup) -> str:
    markup.supplies.number = block.number if isinstance(block, Question) else None
    room = markup.supplies.layout.text_width
    match block:
        case Heading():
            return f"#heading(level:{block.level})[{markup.inline(one_line(block.text), room)}]"
        case Text():
            body = markup.blocks(rejoined(parse(block.text, block.prose).children), room)
            indent = "" if block.prose else "#set par(first-line-indent:(amount:2em,all:true));"
            return f"#block(above:1em)[{indent}{body}]"
        case Note():
            return _notes([block], markup, room)
        case Question():
            return _question(block, markup, room - model.HANG)


def _question(question: Question, markup: Markup, room: float) -> str:
    bands, body = arrange(question, markup.supplies), ""
    for band, following in zip_longest(bands, bands[1:]):
        number = f"#numbered({markup.literal(question.number)});" * (band is bands[0])
        if question.is_picture and question.stem.startswith("!["):  # beside its top, not on its baseline
            number, body = "", f"#block(height:0pt,below:0pt,sticky:true)[#v(3pt){number}]"
        width = room - band.plates_width
        leads_on = band.has_options or bool(following and not (following.blocks or band.plates))
        text = markup.blocks(band.blocks, width, number, sticky_end=leads_on)
        text += _options(question, markup, width) if band.has_options else ""
        plates = "".join(
            f"({plate.width:.1f}pt,[{markup.inline([plate.picture], room)}],{markup.literal(plate.caption)}),"
            for plate in band.plates
        )
        body += f"#pictured({f'[{text}]' if band.has_text else 'none'},({plates}))" if plates else text
    notes = f"[{_notes(question.notes, markup, room)}]" if question.notes else "none"
    has_figure = str(any(band.plates for band in bands)).lower()
    rough = rough_height(bands, question, room)
    is_short = rough is not None and rough + question.space < _SURELY_SHORT * markup.supplies.layout.height
    height = f"{rough:.0f}pt" if is_short else "auto"
    written = f"#question([{body}],{notes},{question.space:.0f}pt,{has_figure},{height})"
    written += f"#ruled({question.ruled_lines})" * bool(question.ruled_lines)
    least, most = (question.square_rows(spare) for spare in model.SPARE_SQUARES)
    return written + f"#squares({least},{most},{question.characters})" * bool(question.characters)


def _options(question: Question, markup: Markup, room: float) -> str:
    options = (
        f"({markup.literal(label + '.')},[{markup.inline(one_line(text), room - LABEL_WIDTH)}])"
        for label, text in question.options
    )
    return f"#options({room:.1f}pt,{','.join(options)})"


def _notes(notes: Sequence[Note], markup: Markup, room: float) -> str:
    written = (
        markup.blocks(
            parse(note.text).children,
            room - _NOTE_PADDING,
            f"#strong({markup.literal(f'【{note.label}】')});",
        )
        for note in notes
    )
    return f"#note[{''.join(written)}]"


@cache
def _preamble(layout: Layout) -> str:
    sizes = {
        **{name: getattr(layout, name) for name in ("width", "height", "margin", "binding", "gutter")},
        "column": layout.text_width,
        "seal": layout.seal_at,
        "text": model.TEXT_SIZE,
        "hang": model.HANG,
        "gap": GAP,
        "ruled-line": model.RULED_LINE,
        "score-row": model.SCORE_ROW,
    }
    stated = ",".join(f"{name}:{points}pt" for name, points in sizes.items())
    look = f"columns:{layout.columns},compact:{str(layout.compact).lower()},squares:{model.SQUARES_A_ROW}"
    rules = Path(__file__).with_name("preamble.typ").read_text(encoding="utf-8")
    return f"#let sizes = ({stated})\n#let look = ({look})\n{rules}"


@cache
def _fonts() -> typst.Fonts:
    return typst.Fonts(include_system_fonts=False, font_paths=[str(serif_path().parent)])


def _compile(
    body: str, files: dict[str, bytes], layout: Layout = LAYOUTS["a4"], *, archival: bool = False
) -> bytes:
    """Typst can read nothing but this folder, which holds only the pictures."""
    with TemporaryDirectory() as folder:
        for name, data in files.items():
            Path(folder, name).write_bytes(data)
        main = Path(folder, "main.typ")
        main.write_text(_preamble(layout) + body, encoding="utf-8")
        standard = {"pdf_standards": ["a-2b"], "timestamp": 0} if archival else {}
        compiled: bytes = typst.compile(
            main, root=Path(folder), font_paths=_fonts(), pdf_tags=False, **standard
        )  # type: ignore[call-overload]
        return compiled


def _failing(items: list[str], source: Callable[[list[str]], str], *, archival: bool = False) -> set[str]:
    """Those items that keep a document from compiling, found by halving."""
    try:
        if items:
            _compile(source(items), {}, archival=archival)
    except typst.TypstError:
        if len(items) == 1:
            return set(items)
        halves = items[: len(items) // 2], items[len(items) // 2 :]
        return {item for half in halves for item in _failing(half, source, archival=archival)}
    return set()


def _warn_of_missing_characters(markup: Markup) -> None:
    """Typst draws a box for a character that no font has, and says so only when it writes PDF/A."""
    visible = [
        c for c in markup.characters if not c.isascii() and unicodedata.category(c) not in ("Cf", "Zs")
    ]
    unknown = [character for character in visible if character not in _printable]
    missing = _failing(unknown, lambda some: f"#{string(' '.join(some))}", archival=True)
    _printable.update({character: character not in missing for character in unknown})
    for character in visible:
        if not _printable[character]:
            named = f"{character} (U+{ord(character):04X})"
            markup.supplies.warn(
                "character_missing",
                f"The fonts lack {named}, so it prints as a box. Replace it, or export as docx.",
                f"字体中没有 {named}，会印成方框。请替换该字，或改用 Word 格式。",
                markup.characters[character],
            )
