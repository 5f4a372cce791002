"""The marks of one formula as LaTeX, unless something in how they stand is not explained."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from services.documents.mathtype.signs import is_wording, sign
from services.documents.mathtype.tree import UnreadableEquation
from services.documents.pdf.boxes import Box
from services.documents.pdf.marks import Kind, Mark, box_of
from services.documents.pdf.maths.scripts import with_scripts

OPENING, CLOSING = "([{⟨⌊⌈（［｛", ")]}⟩⌋⌉）］｝"
FUNCTION = re.compile(r"((?:arc)?(?:sin|cos|tan|cot)h?|sec|csc|log|lg|ln|exp|lim|max|min)")

_NARROW = str.maketrans("（）［］｛｝，﹣％．／｜：", "()[]{},-%./|:")
_NEGATED = {"=": "≠", "∈": "∉", "⊂": "⊄", "⊆": "⊈", "⊇": "⊉", "≡": "≢", "⇒": "⇏", "∥": "∦"}
# Parts that joined nothing, and the mark that LibreOffice prints for a formula which it cannot read.
_PARTS = "⎛⎜⎝⎞⎟⎠⎡⎢⎣⎤⎥⎦⎧⎨⎩⎪⎫⎬⎭⌠⎮⌡⎯‾¯˙¨ˆ˜⏞⏟︷︸¿"
_COMMAND_END = re.compile(r"\\[A-Za-z]+$")


class Unexplained(Exception):
    pass


def is_tall(mark: Mark) -> bool:
    return mark.kind == "character" and mark.box.height > 1.3 * mark.size


def rebuilt(write: Callable[[], str], box: Box, baseline: float, size: float, kind: Kind = "latex") -> Mark:
    """One mark for a whole structure. It is ink if any part is."""
    try:
        return Mark(write(), box, baseline, size, kind)
    except Unexplained:
        return Mark("", box, baseline, size, "ink")


def latex_of(marks: list[Mark]) -> str:
    return write_latex(with_scripts(marks))


def write_latex(line: Sequence[Mark]) -> str:
    """`line` has its scripts attached."""
    line = list(_overprinted(line))
    sides = _fenced(line)
    pieces: list[str] = []
    for _, group in groupby(_in_words(line), key=lambda numbered: numbered[0]):
        word = [mark for _, mark in group]
        pieces += [_space_before(word[0], line), sides.get(word[0], ""), _word(word), _scripts(word[-1])]
    latex = ""
    for piece in filter(None, pieces):
        is_second = piece[0] in "^_'" and (not latex or (piece[0] != "_" and latex.endswith(r"^{\circ}")))
        latex += (
            "{}" if is_second else " " if _COMMAND_END.search(latex) and piece[0].isalpha() else ""
        ) + piece
    return re.sub(r"(?:\\cdot){3}", r"\\cdots", latex).replace("...", r"\ldots ")


def write_underlined(line: Sequence[Mark]) -> str:
    """With each stretch underlined as often as it is."""
    stretches = groupby(line, key=lambda mark: mark.tags.count("u"))
    return " ".join(
        "\\underline{" * lines + write_latex(list(marks)) + "}" * lines for lines, marks in stretches
    )


def _overprinted(line: Sequence[Mark]) -> Iterator[Mark]:
    """A struck relation and two slashes are one sign each. Nothing else may share a place, or stray."""
    held = None
    for mark in line:
        if (
            mark.kind == "ink"
            or "em" in mark.tags
            or mark.is_one_of(_PARTS)
            or (mark.is_one_of("√") and mark.face.maths)
        ):
            raise Unexplained
        if held and (joined := _joined(held, mark)):
            held = replace(mark, text=joined, box=held.box.union(mark.box))
            continue
        if held and held.text and mark.text and _strays(held, mark):
            raise Unexplained
        if held:
            yield held
        held = mark
    if held:
        yield held


def _joined(first: Mark, second: Mark) -> str:
    pair, shared = {first.text, second.text}, first.box.shared_width(second.box)
    if pair in ({"/"}, {"|"}) and shared > (-0.2 if "/" in pair else -0.08) * first.size:
        return "∥" if "/" in pair else ""
    strokes = pair & {"/", "\u0338"}
    if len(strokes) == 1 and shared > min(first.box.width, second.box.width) / 2:
        return _NEGATED.get("".join(pair - strokes), "")
    return ""


def _strays(first: Mark, second: Mark) -> bool:
    size, narrower = max(first.size, second.size), min(first.box.width, second.box.width)
    if abs(first.box.x - second.box.x) < narrower / 4 and "," not in (first.text, second.text):
        return True
    if first.kind != "character" and first.box.left < second.box.x < first.box.right:
        return True
    most = 0.45 if is_tall(first) or is_tall(second) else 0.25
    return first.kind == second.kind == "character" and abs(first.baseline - second.baseline) > most * size


def _fenced(line: list[Mark]) -> dict[Mark, str]:
    """Tall brackets that have a partner."""
    sides: dict[Mark, str] = {}
    opened: list[Mark] = []
    for mark in filter(is_tall, line):
        is_second = mark.is_one_of("|‖") and bool(opened) and opened[-1].text == mark.text
        if opened and (is_second or mark.is_one_of(CLOSING)):
            sides |= {opened.pop(): r"\left", mark: r"\right"}
        elif mark.is_one_of(OPENING + "|‖"):
            opened.append(mark)
    if any(mark.text == "{" and mark.box.height > 2 * mark.size for mark in opened):
        raise Unexplained
    return sides


def _style(mark: Mark) -> str:
    """The command that a letter stands in; "" for an ordinary italic one, and "sign" for all else."""
    face, text = mark.face, mark.text
    if mark.kind == "character" and text and is_wording(text[0].translate(_NARROW)):
        return "text"
    if mark.kind != "character" or not (text.isascii() and text.isalpha()):
        return "sign"
    if face.alphabet or face.bold:
        return face.alphabet or ("boldsymbol" if face.italic else "mathbf")
    return "" if face.italic else "mathrm"


def _in_words(line: list[Mark]) -> Iterator[tuple[int, Mark]]:
    """Each mark with the number of its word: letters of one style, up to a script or a space."""
    number = 0
    for before, mark in pairwise([line[0], *line] if line else []):
        is_apart = mark.box.left - before.box.right > (0.45 if mark.is_chinese else 0.14) * mark.size
        is_ended = bool(before.raised or before.lowered) or _style(mark) == "sign"
        number += is_ended or is_apart or _style(before) != _style(mark)
        yield number, mark


def _word(word: list[Mark]) -> str:
    style, text = _style(word[0]), "".join(mark.text for mark in word)
    if style == "sign":
        return _sign(word[0])
    if style == "mathrm":
        parts = enumerate(FUNCTION.split(text))
        return "".join(
            f"\\{part} " if at % 2 else rf"\mathrm{{{part}}}" for at, part in parts if part
        ).strip()
    return f"\\{style}{{{text}}}" if style else text


def _sign(mark: Mark) -> str:
    if mark.kind == "blank":
        return r"\underline{\qquad}"
    if mark.kind != "character" or not mark.text:
        has_own_scripts = re.search(r"\\limits|\\underbrace", mark.text) and (mark.raised or mark.lowered)
        return f"{{{mark.text}}}" if has_own_scripts or not mark.text else mark.text
    try:
        return sign(mark.text.translate(_NARROW))
    except UnreadableEquation:
        raise Unexplained from None


def _scripts(mark: Mark) -> str:
    raised, lowered = write_latex(mark.raised), write_latex(mark.lowered)
    raised = raised.replace(r"{}^{\circ}", r"\circ").removeprefix("{}")
    written = f"_{{{lowered}}}" if lowered else ""
    if raised and not raised.strip("'"):
        return raised + written
    return written + (f"^{{{raised}}}" if raised else "")


def _space_before(mark: Mark, line: list[Mark]) -> str:
    """Only where it means something: between numbers, before a unit, and between statements."""
    at = line.index(mark)
    if not at:
        return ""
    before = line[at - 1]
    gap = (mark.box.left - box_of([before]).right) / max(mark.size, before.size)
    if gap > 0.9:
        return r"\quad"
    if gap > 0.5 and not any(m.kind == "character" and not m.text.isalnum() for m in (before, mark)):
        return r"\ "
    is_word = mark.text[:1].isdigit() or (_style(mark) == "mathrm" and not mark.face.maths)
    return r"\ " if gap > 0.22 and is_word and before.kind == "character" and before.text.isdigit() else ""
