"""An equation's tree as LaTeX of the kind that a person would type."""

import re
from collections.abc import Iterator
from itertools import groupby

from services.documents.latex import environment
from services.documents.mathtype.signs import is_wording, sign
from services.documents.mathtype.templates import embellish, scripts, stack, write_template
from services.documents.mathtype.tree import Char, Face, Kind, Line, Matrix, Node, Pile, Template

_FUNCTIONS = re.compile(
    "(?:arc)?(?:sin|cos|tan)|(?:sin|cos|tan|cot)h|cot|sec|csc|log|ln|lg|exp|lim|det|dim|gcd|arg|max|min"
)
# Units that are spelled as a function is.
_UNITS = ("min", "sec")
_SCRIPTS = (Kind.SUBSCRIPT, Kind.SUPERSCRIPT, Kind.BOTH_SCRIPTS)
_SCRIPT_SIGNS = frozenset("_^'")
_FONTS: dict[int, str] = {Face.TEXT: "mathrm", Face.FUNCTION: "mathrm", Face.FAR_EAST: "mathrm"}
_SPACE = r"(?<!\\)\\(?:[ ,:]|q?quad ?)"
_MARGINS = re.compile(rf"^(?:{_SPACE})+|(?:{_SPACE}){{1,200}}$")
_WIDE_GAP = re.compile(r"(?<!\\)(?:\\ ){4}")
_COMMAND_END = re.compile(r"\\[A-Za-z]+$")
_RELATION = re.compile(r"[=<>]|\\(?:le|ge|ne|approx|equiv|leqslant|geqslant)$")


def write(node: Node) -> str:
    match node:
        case Pile(lines=[only]) | Matrix(rows=[[only]]):
            return write(only)
        case Pile():
            return _pile(node)
        case Matrix():
            return _condition(node) or _matrix(node)
    return _joined(_pieces(node))


def _flattened(node: Node) -> Iterator[Node]:
    if isinstance(node, Line):
        for item in node.items:
            yield from _flattened(item)
    else:
        yield node


def _pieces(node: Node) -> Iterator[str]:
    for style, group in groupby(_flattened(node), key=_style):
        if style is None:
            yield from map(_structure, group)
        else:
            yield from _run("".join(char.text for char in group if isinstance(char, Char)), style)


def _style(node: Node) -> int | None:
    """What neighbouring characters must share to be written together; None for anything else."""
    if not isinstance(node, Char) or node.embellishments:
        return None
    return 0 if is_wording(node.text) else node.face


def _run(text: str, face: int) -> Iterator[str]:
    if face == 0:
        yield rf"\text{{{text}}}"
        return
    words = r" ?[A-Za-z]{2,}(?: [A-Za-z]+)+ ?|" if face == Face.TEXT else ""
    for token in re.findall(words + "[A-Za-z]+|.", text, re.S):
        if " " in token and len(token) > 1:
            yield rf"\text{{{token}}}"
        elif not (token.isascii() and token.isalpha()):
            yield sign(token)
        elif face in _FONTS and _FUNCTIONS.fullmatch(token) and not (face == Face.TEXT and token in _UNITS):
            yield "\\" + token
        elif face in _FONTS:
            yield rf"\mathrm{{{token}}}"
        else:
            yield rf"\boldsymbol{{{token}}}" if face == Face.VECTOR else token


def _structure(node: Node) -> str:
    if isinstance(node, Char):
        latex = write(Char(node.text, node.face))
        latex = f"{{{latex}}}" if "^" in latex or not latex else latex
        # Primes go last, outside the accents.
        for embellishment in sorted(node.embellishments, key=lambda mark: mark in (5, 6, 18)):
            latex = embellish(latex, embellishment)
        return latex
    if not isinstance(node, Template):
        return write(node)
    if node.kind is Kind.BRACE and node.variation == 1 and (rows := _case_rows(node)):
        return environment("cases", rows)
    slots = [write(slot) for slot in node.slots]
    if node.kind not in _SCRIPTS:
        return write_template(node, slots)
    written = scripts(*[*slots, "", ""][:2])
    return "{}" + written if written and node.variation & 1 else written


def _joined(pieces: Iterator[str]) -> str:
    """A script attaches to whatever precedes it; where LaTeX would refuse that, it gets an empty base."""
    written: list[str] = []
    taken = "^_"
    for piece in filter(None, pieces):
        marks = _script_marks(piece)
        last = written[-1] if written else ""
        if marks and last.endswith("'") and (piece[0] == "^" or piece.strip("'") == ""):
            taken = taken.replace("^", "")
        if piece[0] in "^_'" and (set(marks) & set(taken) or re.fullmatch(_SPACE, last)):
            piece, taken = piece if not written and not piece.strip("'") else "{}" + piece, ""
        elif piece[0].isalpha() and _COMMAND_END.search(last[-30:]):
            piece = " " + piece
        taken = (taken if piece[0] in "^_'" else "") + marks
        written.append(piece)
    return _MARGINS.sub("", _WIDE_GAP.sub(r"\\quad ", "".join(written)))


def _script_marks(piece: str) -> str:
    """Which scripts a piece opens or ends with. One that ends in a structure is taken to have both."""
    if _SCRIPT_SIGNS.isdisjoint(piece):
        return ""
    if piece[0] == "_":
        return "_^" if re.search(r"\}[\^']", piece) else "_"
    if piece[0] in "^'" or re.fullmatch(r"[^_^]*'", piece):
        return "^"
    return "" if re.search(r"[)\]|]$", piece) or piece.startswith((r"\frac", r"\sqrt")) else "_^"


def _only(nodes: list[Node]) -> Node | None:
    inner = list(_flattened(Line(nodes)))
    return inner[0] if len(inner) == 1 else None


def _case_rows(brace: Template) -> list[list[str]]:
    match _only(brace.slots):
        case Pile(lines=lines):
            return [[write(line)] for line in lines]
        case Matrix(rows=rows) if len(rows[0]) <= 2:
            return [[write(cell) for cell in row] for row in rows]
    return []


def _pile(pile: Pile) -> str:
    if pile.alignment == 4:
        return environment("aligned", [_at_relation(line) for line in pile.lines])
    lines = [latex for line in pile.lines if (latex := write(line))]
    if len(lines) < 2:
        return "".join(lines)
    return environment("array", [[line] for line in lines], {2: "{c}", 3: "{r}"}.get(pile.alignment, "{l}"))


def _at_relation(line: Node) -> list[str]:
    pieces = list(_pieces(line))
    at = next((at for at, piece in enumerate(pieces) if _RELATION.match(piece)), 0)
    return [_joined(iter(pieces[:at])), _joined(iter(pieces[at:]))]


def _condition(matrix: Matrix) -> str:
    """Chemistry's long equals sign is drawn as two cells, one with a double line along their border."""
    match [_only(row) for row in matrix.rows]:
        case [Template(Kind.UNDERLINE, 1, slots), _] if len(matrix.rows[0]) == 1:
            return stack("=", write(matrix.rows[1][0]), write(Line(slots)))
        case [_, Template(Kind.OVERLINE, 1, slots)] if len(matrix.rows[0]) == 1:
            return stack("=", write(Line(slots)), write(matrix.rows[0][0]))
    return ""


def _matrix(matrix: Matrix) -> str:
    rows = [[write(cell) for cell in row] for row in matrix.rows]
    letter = {0: "l", 2: "r"}.get(matrix.alignment, "c")
    if letter == "c" and not any(matrix.row_rules + matrix.column_rules):
        return environment("matrix", rows)
    if matrix.row_rules[-1]:
        rows.append([""])
    for row, rule in zip(rows, matrix.row_rules, strict=False):
        row[0] = r"\hline " + row[0] if rule else row[0]
    columns = letter.join("|" if rule else "" for rule in matrix.column_rules)
    return environment("array", rows, f"{{{columns}}}")
