"""The walk through a document's paragraphs, runs and tables, in reading order."""

import re
from dataclasses import dataclass, field, replace
from itertools import groupby

from services.documents import refusals, symbols
from services.documents.builder import DocumentBuilder
from services.documents.markup import Span, is_bold, usual_size, visible, write_line
from services.documents.mathtype import UnreadableEquation
from services.documents.model import Line
from services.documents.word import equations, placement
from services.documents.word.drawings import DrawingReader
from services.documents.word.fields import Field
from services.documents.word.numbering import Label, Numbering
from services.documents.word.ooxml import DRAWINGS, Element, M, W
from services.documents.word.package import Package
from services.documents.word.revisions import accept_changes
from services.documents.word.styles import Look, Properties, Styles, properties_of, setting
from services.documents.word.tables import read_table

_USUAL_SIZE = 10.5
_NEW_LINE = re.compile("[\r\n\x85\u2028\u2029]\\s*")
_PLAIN = Look()
_BREAK = Span("\n")
_CHARACTERS = {W + "tab": "\t", W + "ptab": "\t", W + "noBreakHyphen": "-"}
_NOTES = {W + "footnoteReference": "footnotes", W + "endnoteReference": "endnotes"}
_WARNINGS = {
    "repaired_xml": (
        "The file's XML is not well formed and was repaired. Compare the result with the original.",
        "文件内部格式有误，已尽量修复，请对照原卷核对。",
    ),
    "embedded_chunk": (
        "An embedded web page (altChunk) was not read. Open the file in Word and save it again.",
        "有嵌入的网页内容未能读取，请用 Word 打开后另存。",
    ),
    "hidden_text": (
        "Hidden text was left out. To import it, unhide it in Word.",
        "隐藏文字未导入；如有需要，请在 Word 中取消隐藏。",
    ),
    "struck_text": (
        "Struck-through text was kept without its line. Delete it if it is not meant.",
        "带删除线的文字已按普通文字保留，请核对。",
    ),
    "symbol_unread": (
        f"A character in a symbol font is unknown and shows as {symbols.UNKNOWN}. Retype it.",
        f"有特殊符号未能识别，显示为 {symbols.UNKNOWN}，请对照原卷补上。",
    ),
}


@dataclass
class _Paragraph:
    style: str | None
    # Its own properties, then those of its styles.
    layers: list[Properties]
    spans: list[Span] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    # Floating figures and text boxes, and marks of warnings, are kept out of the sentence.
    below: list[Line] = field(default_factory=list)
    warnings: set[str] = field(default_factory=set)


class BodyReader:
    def __init__(self, package: Package, builder: DocumentBuilder) -> None:
        self._package, self._builder = package, builder
        self._part = package.main
        self._styles = Styles(package.xml(package.related(package.main, "styles")))
        self._numbering = Numbering(package.xml(package.related(package.main, "numbering")))
        self._drawings = DrawingReader(package, builder)
        self._notes: dict[str, dict[str | None, Element]] = {}

    def read(self) -> list[Line]:
        root = self._package.xml(self._part)
        if root is None or root.find(W + "body") is None:
            raise refusals.invalid("no_body")
        if self._part in self._package.repaired:
            self._warn("repaired_xml")
        accept_changes(root)
        return self._blocks(root)

    def _warn(self, code: str) -> str:
        return self._builder.warn(code, *_WARNINGS[code])

    def _blocks(self, container: Element) -> list[Line]:
        lines = []
        for child in container.iterchildren("*"):
            if child.tag in (W + "p", M + "oMathPara", M + "oMath", W + "r"):
                lines += self._paragraph(child)
            elif child.tag == W + "tbl":
                lines += read_table(child, self._styles, self._blocks)
            elif child.tag == W + "altChunk":
                lines.append(Line(self._warn("embedded_chunk")))
            elif not child.tag.endswith("Pr"):
                lines += self._blocks(child)
        return lines

    def _paragraph(self, element: Element) -> list[Line]:
        own = properties_of(element)
        style = setting([own], "pStyle")
        paragraph = _Paragraph(style, [own, *self._styles.properties(style)])
        label = self._numbering.label(paragraph.layers)
        self._inline(element, paragraph, _PLAIN)
        lines = self._lines(paragraph, label)
        if not lines:
            paragraph.below = [
                replace(line, anchor="here") if line.anchor else line for line in paragraph.below
            ]
        if marks := "".join(map(self._warn, sorted(paragraph.warnings))):
            lines[-1:] = [replace(lines[-1], text=lines[-1].text + marks) if lines else Line(marks)]
        return lines + paragraph.below

    def _lines(self, paragraph: _Paragraph, label: Label) -> list[Line]:
        """A line for each stretch between the paragraph's line breaks."""
        groups = groupby(paragraph.spans, key=lambda span: span is _BREAK)
        stretches = [list(spans) for broken, spans in groups if not broken]
        written = [(text, spans) for spans in stretches if (text := write_line(spans))]
        number = write_line([Span(visible(label.text))]) if label.text else ""
        if number:
            text, spans = written[0] if written else ("", [])
            written[:1] = [(f"{number} {text}".rstrip(), spans)]
        listed = [] if label.level is None else [properties_of(label.level)]
        styled = self._styles.properties(self._styles.of_paragraph(paragraph.style))
        layers = [paragraph.layers[0], *listed, *styled]
        centred = setting(layers, "jc") == "center"
        lines: list[Line] = []
        for text, spans in written:
            size, first = usual_size(spans), not lines
            em = size or _USUAL_SIZE
            indent = placement.set_indent(layers, em, first=first) + placement.typed_indent(spans, em)
            lines.append(
                Line(
                    text,
                    label=number if first else "",
                    series=label.series if first and number else "",
                    style=self._styles.name(paragraph.style),
                    heading=(first and self._styles.heading_level(paragraph.style, paragraph.layers)) or 0,
                    bold=is_bold(spans),
                    centred=centred,
                    size=size,
                    indent=round(indent, 1),
                    continues=not first,
                )
            )
        return lines

    def _inline(self, element: Element, paragraph: _Paragraph, look: Look) -> None:
        tag = element.tag
        if tag == W + "r":
            self._run(element, paragraph)
        elif tag in (W + "t", W + "instrText"):
            self._text_element(element, paragraph, look)
        elif tag in _CHARACTERS:
            self._text(_CHARACTERS[tag], paragraph, look)
        elif tag in (W + "br", W + "cr"):
            paragraph.spans.append(_BREAK)
        elif tag == W + "sym":
            self._symbol(element, paragraph, look)
        elif tag == M + "oMath":
            self._equation(element, paragraph, look)
        elif tag in DRAWINGS:
            self._drawing(element, paragraph, look)
        elif tag == W + "fldChar":
            self._field_boundary(element.get(W + "fldCharType"), paragraph)
        elif tag == W + "fldSimple":
            paragraph.fields.append(
                Field([Span(visible(element.get(W + "instr", "")))], len(paragraph.spans))
            )
            self._children(element, paragraph, look)
            self._field_boundary("end", paragraph)
        elif tag == W + "ruby":
            self._ruby(element, paragraph)
        elif tag in _NOTES:
            self._note(_NOTES[tag], element.get(W + "id"), paragraph)
        elif tag == W + "tbl":
            paragraph.below += read_table(element, self._styles, self._blocks)
        else:
            self._children(element, paragraph, look)

    def _run(self, run: Element, paragraph: _Paragraph) -> None:
        look = self._styles.of_run(run, paragraph.style)
        if look.hidden and run.find(W + "t") is not None:
            paragraph.warnings.add("hidden_text")
        else:
            self._children(run, paragraph, look)

    def _children(self, element: Element, paragraph: _Paragraph, look: Look) -> None:
        for child in element:
            tag = child.tag
            if not isinstance(tag, str) or tag.endswith("Pr"):
                continue
            # A paragraph inside a paragraph comes from a missing end tag.
            if tag == W + "p" or (tag == M + "oMath" and _follows_equation(child)):
                paragraph.spans.append(_BREAK)
            self._inline(child, paragraph, look)

    def _text_element(self, element: Element, paragraph: _Paragraph, look: Look) -> None:
        if element.tag == W + "instrText" and not paragraph.fields:
            return
        self._text(element.text or "", paragraph, look)
        # Some exporters nest runs and pictures inside w:t.
        for child in element:
            if isinstance(child.tag, str) and not child.tag.endswith("Pr"):
                self._inline(child, paragraph, look)
            self._text(child.tail or "", paragraph, look)

    def _text(self, typed: str, paragraph: _Paragraph, look: Look) -> None:
        text = _NEW_LINE.sub(" ", visible(typed))
        text = symbols.decode(text, look.font)
        if not text:
            return
        if symbols.UNKNOWN in text:
            paragraph.warnings.add("symbol_unread")
        if look.struck and text.strip():
            paragraph.warnings.add("struck_text")
        in_code = paragraph.fields and paragraph.fields[-1].start is None
        span = Span(text, look.tags, size=look.size)
        (paragraph.fields[-1].code if in_code else paragraph.spans).append(span)

    def _symbol(self, element: Element, paragraph: _Paragraph, look: Look) -> None:
        character = symbols.from_code(element.get(W + "char", ""))
        self._text(character, paragraph, replace(look, font=element.get(W + "font", "")))

    def _equation(self, element: Element, paragraph: _Paragraph, look: Look) -> None:
        try:
            mark = self._builder.formula(equations.to_latex(element))
        except UnreadableEquation as error:
            typed = " ".join(equations.characters(element).split())
            mark = self._builder.lost_formula(
                f"a Word equation: {error}", "公式为空或已损坏", characters=typed
            )
        paragraph.spans.append(Span(mark, ready=True))
        for drawing in element.iter(*DRAWINGS):
            if next(drawing.iterancestors(M + "oMath", *DRAWINGS)) is element:
                self._drawing(drawing, paragraph, look)

    def _drawing(self, element: Element, paragraph: _Paragraph, look: Look) -> None:
        drawing = self._drawings.read(element, self._part)
        self._text(drawing.text, paragraph, look)
        if markup := "".join(drawing.markup):
            if drawing.floats:
                paragraph.below.append(Line(markup, anchor="above", drop=drawing.drop))
            else:
                paragraph.spans.append(Span(markup, ready=True))
        for box in drawing.text_boxes:
            paragraph.below += [
                replace(line, anchor="above", drop=drawing.drop) for line in self._blocks(box)
            ]

    def _field_boundary(self, kind: str | None, paragraph: _Paragraph) -> None:
        if kind == "begin":
            paragraph.fields.append(Field())
        elif paragraph.fields and kind == "separate":
            paragraph.fields[-1].start = len(paragraph.spans)
        elif paragraph.fields:
            ended = paragraph.fields.pop()
            start = len(paragraph.spans) if ended.start is None else ended.start
            if paragraph.fields and paragraph.fields[-1].start is None:
                _nest(ended, paragraph.fields[-1], paragraph.spans[start:])
                del paragraph.spans[start:]
            elif span := ended.computed(self._builder, has_result=len(paragraph.spans) > start):
                paragraph.spans[start:] = [span]

    def _ruby(self, element: Element, paragraph: _Paragraph) -> None:
        for base in element.iterfind(W + "rubyBase"):
            self._children(base, paragraph, _PLAIN)
        reading = "".join(text.text or "" for text in element.iterfind(f"{W}rt//{W}t"))
        self._text(f"（{reading}）", paragraph, _PLAIN)

    def _note(self, kind: str, note_id: str | None, paragraph: _Paragraph) -> None:
        """A footnote or endnote follows its reference in brackets, so it stays with its question."""
        part = self._package.related(self._package.main, kind)
        if kind not in self._notes and (root := self._package.xml(part)) is not None:
            accept_changes(root)
            self._notes[kind] = {note.get(W + "id"): note for note in root.iterchildren("*")}
        if part and (note := self._notes.get(kind, {}).pop(note_id, None)) is not None:
            outer, self._part = self._part, part
            text = " ".join(line.text for line in self._blocks(note)).replace("\n", " ")
            paragraph.spans.append(Span(f"（注：{text}）", ready=True))
            self._part = outer


def _follows_equation(equation: Element) -> bool:
    """Each equation of a displayed group has a line of its own."""
    parent = equation.getparent()
    return parent is not None and parent.tag == M + "oMathPara" and parent.find(M + "oMath") is not equation


def _nest(inner: Field, outer: Field, result: list[Span]) -> None:
    """A field inside another's code lends it its result, or its own code if both are EQ fields."""
    if result:
        outer.code += result
    elif match := re.match(r"\s*eq\b", "".join(span.text for span in inner.code), re.I):
        skip = match.end()
        for span in inner.code:
            outer.code.append(Span(span.text[skip:], span.tags))
            skip = max(0, skip - len(span.text))
