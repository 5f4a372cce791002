"""The walk through an equation: each of OMML's structures as LaTeX."""

import re
from collections.abc import Callable

from services.documents import symbols
from services.documents.latex import environment, tidy
from services.documents.markup import visible
from services.documents.mathtype import UnreadableEquation
from services.documents.mathtype.templates import boxed, stack
from services.documents.word.equations import atoms
from services.documents.word.equations.atoms import Atom, grouped, join
from services.documents.word.ooxml import DRAWINGS, Element, M, W, child, is_on

_UPRIGHT = re.compile(r"(?:\\mathrm\{[A-Za-z]+\})+")
# Upright, `min` and `sec` are more often units.
_UPRIGHT_FUNCTIONS = re.compile("(?:arc)?(?:sin|cos|tan)|cot|log|ln|lg|lim|max")
_FENCES = {fence: atoms.sign(fence) for fence in "()[]{}|‖⟨⟩〈〉\u2329\u232a⌊⌋⌈⌉/\\↑↓"} | {
    "": ".", "<": r"\langle", ">": r"\rangle", "∣": "|", "∥": r"\|", "（": "(", "）": ")",
    "［": r"\lbrack", "］": r"\rbrack", "｛": r"\{", "｝": r"\}", "｜": "|",
}  # fmt: skip
_MATRICES = {"()": "pmatrix", "[]": "bmatrix", "{}": "Bmatrix"}
_BRACES = {"⏟": "underbrace", "︸": "underbrace", "⏞": "overbrace", "︷": "overbrace"}
_BRACES |= {"⎵": "underbracket", "⎴": "overbracket"}
_NO_BAR = r"\genfrac{}{}{0pt}{}"
_NEW_LINE = re.compile("[\r\n\x85\u2028\u2029]")
_BREAK = "\u2001"
_OPERATORS = set("=+-−×÷⋅·<>≤≥≈")
_EDGE = Atom("", typed="=")
_CHARACTERS = {W + "tab": "\t", W + "br": _BREAK, W + "cr": _BREAK, W + "noBreakHyphen": "-"}


def characters(equation: Element) -> str:
    return visible("".join(text.text or "" for text in equation.iter(M + "t", W + "t")))


def to_latex(equation: Element) -> str:
    """Empty for an equation that holds only spaces."""
    try:
        row = _row(equation)
    except RecursionError as error:
        raise UnreadableEquation("it is nested too deeply") from error
    if not row and not any(text.text for text in equation.iter(M + "t", W + "t")):
        raise UnreadableEquation("it is empty")
    if all(atom.typed.isspace() or (atom.font and not atom.latex.strip()) for atom in row):
        return ""
    return tidy(_UPRIGHT.sub(_upright_word, join(row)))


def _upright_word(letters: re.Match[str]) -> str:
    word = letters[0].replace(r"\mathrm{", "").replace("}", "")
    return rf"\{word} " if _UPRIGHT_FUNCTIONS.fullmatch(word) else rf"\mathrm{{{word}}}"


def _row(holder: Element | None) -> list[Atom]:
    row = [] if holder is None else _atoms(holder)
    if holder is not None and holder.tag not in (M + "e", M + "fName"):
        row = atoms.merged(row)
    # A line break parts two statements, but not a sum that goes on below.
    row = [
        atom
        for before, atom, after in zip([_EDGE, *row], row, [*row[1:], _EDGE], strict=False)
        if atom.typed != _BREAK or not (before.typed in _OPERATORS or after.typed in _OPERATORS)
    ]
    return list(atoms.with_typed_scripts(row)) if any(atom.typed in ("^", "_") for atom in row) else row


def _atoms(holder: Element) -> list[Atom]:
    row: list[Atom] = []
    for element in holder.iterchildren("*"):
        if element.tag in (M + "r", W + "r"):
            row += _run(element)
        elif element.tag in _STRUCTURES:
            slots, write = _STRUCTURES[element.tag]
            _check(element, slots)
            row.append(write(element))
        elif element.tag in (M + "t", W + "t"):
            row += atoms.typed_atoms(visible(element.text or ""), upright=False)
        elif not element.tag.endswith("Pr"):
            row += _atoms(element)
    return row


def _check(structure: Element, slots: str) -> None:
    """`slots` is a pattern for the names of its parts, in the order of the alphabet."""
    parts = (part.tag[len(M) :] for part in structure.iterchildren(M + "*"))
    names = " ".join(sorted(name for name in parts if not name.endswith("Pr")))
    stray = any(characters(part) for part in structure.iterchildren(W + "*"))
    if stray or not re.fullmatch(slots, names):
        raise UnreadableEquation("it is damaged")


def _run(run: Element) -> list[Atom]:
    text = _NEW_LINE.sub(" ", _text(run))
    if not text:
        return []
    settings = {item.tag: item.get(M + "val", "") for held in run if held.tag == M + "rPr" for item in held}
    if is_on(settings.get(M + "nor")) or is_on(settings.get(M + "lit")):
        return [atoms.text_atom(text)]
    style, alphabet = settings.get(M + "sty"), settings.get(M + "scr")
    font = atoms.ALPHABETS.get(alphabet or "") or {"b": "mathbf", "bi": "mathbf", "i": "mathit"}.get(
        style or ""
    )
    if font:
        typed = list(atoms.with_typed_scripts(atoms.typed_atoms(text, upright=False)))
        return [Atom(join(typed), "other", font)]
    upright = style == "p" and alphabet is None and next(run.iterancestors(M + "fName"), None) is None
    return atoms.typed_atoms(text, upright=upright)


def _text(holder: Element) -> str:
    text = ""
    for element in holder:
        tag = element.tag
        if not isinstance(tag, str) or tag.endswith("Pr"):
            continue
        if tag in (M + "t", W + "t"):
            typed = "".join(map(str, element.itertext())) if len(element) else element.text or ""
            text += symbols.decode(visible(typed), "")
        elif tag == W + "sym":
            text += symbols.decode(
                symbols.from_code(element.get(W + "char", "")), element.get(W + "font", "")
            )
        elif tag in _CHARACTERS:
            text += _CHARACTERS[tag]
        elif tag in _STRUCTURES:
            raise UnreadableEquation("it is damaged")
        elif tag not in DRAWINGS:
            text += _text(element)
    return text


def _setting(element: Element, name: str, default: str | None = None) -> str | None:
    found = child(child(element, M + element.tag.rpartition("}")[2] + "Pr"), M + name)
    return default if found is None else found.get(M + "val", "")


def _is_set(element: Element, name: str) -> bool:
    return is_on(_setting(element, name))


def _character(element: Element, name: str, default: str) -> str:
    return symbols.decode(visible(_setting(element, name, default) or ""), "")[:1]


def _slot(element: Element, name: str) -> list[Atom]:
    return [] if _is_set(element, name + "Hide") else _row(child(element, M + name))


def _latex(element: Element, name: str = "e") -> str:
    return join(_slot(element, name))


def _fraction(element: Element) -> Atom:
    command = _NO_BAR if _setting(element, "type") == "noBar" else r"\frac"
    return Atom(f"{command}{{{_latex(element, 'num')}}}{{{_latex(element, 'den')}}}")


def _root(element: Element) -> Atom:
    degree = _latex(element, "deg")
    degree = f"[{{{degree}}}]" if "]" in degree or degree.startswith("{") else f"[{degree}]" if degree else ""
    return Atom(rf"\sqrt{degree}{{{_latex(element)}}}")


def _scripts(element: Element) -> str:
    written = ""
    for name, mark in (("sub", "_"), ("sup", "^")):
        if child(element, M + name) is not None:
            script = _latex(element, name)
            written += script if mark == "^" and re.fullmatch("'+", script) else f"{mark}{{{script}}}"
    return written


def _scripted(element: Element) -> Atom:
    base, scripts = grouped(_slot(element, "e"), as_base=True), _scripts(element)
    # A prime is a raised script itself.
    return Atom((f"{{{base}}}" if base.startswith("'") and element.tag != M + "sSub" else base) + scripts)


def _prescripted(element: Element) -> Atom:
    # Without an empty base, the scripts would be taken for those of the piece before them.
    holder = element.getparent()
    opens = holder is not None and holder.tag == M + "oMath" and element.getprevious() is None
    return Atom("{}" * (not opens) + _scripts(element) + grouped(_slot(element, "e")))


def _operation(element: Element) -> Atom:
    operator = atoms.sign(_character(element, "chr", "∫") or "∫")
    limits = f"_{{{_latex(element, 'sub')}}}^{{{_latex(element, 'sup')}}}"
    return Atom(join([Atom(operator + limits), Atom(grouped(_slot(element, "e")))]))


def _function(element: Element) -> Atom:
    name = _slot(element, "fName")
    word = join(name)
    if re.fullmatch("[A-Za-z]{2,}", word):
        name = [Atom("\\" + word if atoms.FUNCTIONS.fullmatch(word) else rf"\operatorname{{{word}}}")]
    return Atom(join([Atom(grouped(name)), Atom(grouped(_slot(element, "e")))]))


def _limit(element: Element) -> Atom:
    base, limit, below = _slot(element, "e"), _latex(element, "lim"), element.tag == M + "limLow"
    if [atom.kind for atom in base] == ["function"]:
        return Atom(f"{join(base)}{'_' if below else '^'}{{{limit}}}")
    return Atom(stack(join(base), limit, "") if below else stack(join(base), "", limit))


def _accent(element: Element) -> Atom:
    accent, base = _character(element, "chr", "\u0302") or "\u0302", _latex(element)
    if accent in atoms.ACCENTS:
        return Atom(atoms.ACCENTS[accent].replace("#", base))
    return Atom(stack(base, "", atoms.sign(accent)))


def _bar(element: Element) -> Atom:
    return Atom(rf"\{'over' if _setting(element, 'pos') == 'top' else 'under'}line{{{_latex(element)}}}")


def _group_character(element: Element) -> Atom:
    """A brace over or under its content, or an arrow with a condition."""
    above, base = _setting(element, "pos") == "top", _latex(element)
    character = _character(element, "chr", "") or ("⏞" if above else "⏟")
    if character in _BRACES:
        return Atom(rf"\{_BRACES[character]}{{{base}}}")
    if character in atoms.ACCENTS and above:
        return Atom(atoms.ACCENTS[character].replace("#", base))
    sign = atoms.sign({"\u20d7": "→", "\u20d6": "←"}.get(character, character))
    if character in "⏜⏝" and not above:
        return Atom(stack(base, sign, ""))
    return Atom(stack(base, "", sign) if above else stack(sign, "", base))


def _delimited(element: Element) -> Atom:
    left, right = _character(element, "begChr", "("), _character(element, "endChr", ")")
    parts = [_row(part) for part in element.iterchildren(M + "e")]
    only = parts[0][0].latex if len(parts) == len(parts[0]) == 1 else ""
    if left + right == "()" and only.startswith(_NO_BAR):
        return Atom(r"\binom" + only.removeprefix(_NO_BAR), "fenced")
    if left + right in _MATRICES and (cells := re.fullmatch(r"\\begin\{matrix\}(.*)\\end\{matrix\}", only)):
        name = _MATRICES[left + right]
        return Atom(rf"\begin{{{name}}}{cells[1]}\end{{{name}}}", "fenced")
    low = len(parts) == 1 and all(atom.kind == "plain" for atom in parts[0])
    stretches = not (low and left in ("(", "[", "|") and right in (")", "]", "|"))
    row = _fence(left, "left" * stretches)
    for index, part in enumerate(parts):
        if index and (between := _character(element, "sepChr", "|")):
            row += _fence(between, "middle" * (between in _FENCES))
        row += part
    closing = _fence(right, "right" * stretches)
    # Stored formulas have this space beside a missing fence.
    row[1:1] = [Atom(r"\ ")] * (not left)
    return Atom(join(row + closing + [Atom(r"\ ")] * (not right)), "fenced")


def _fence(character: str, side: str) -> list[Atom]:
    if side and character in _FENCES:
        return [Atom("\\" + side + _FENCES[character])]
    return [Atom(rf"\{side}.")] * bool(side) + [Atom(atoms.sign(character))]


def _matrix(element: Element) -> Atom:
    rows = []
    for row in element.iterchildren(M + "mr"):
        _check(row, "(e ?)*")
        rows.append([join(_row(cell)) for cell in row.iterchildren(M + "e")])
    return Atom(environment("matrix", rows), "fenced")


def _array(element: Element) -> Atom:
    """Equations above one another. A typed & is where they align, and # sets a number apart."""
    marks = {r"\&": "&"} | ({r"\#": r"\quad"} if _is_set(element, "maxDist") else {})
    rows = [
        [Atom(marks[atom.latex]) if atom.typed and atom.latex in marks else atom for atom in _row(row)]
        for row in element.iterchildren(M + "e")
    ]
    lines = [[join(row)] for row in rows]
    if any(Atom("&") in row for row in rows):
        return Atom(environment("aligned", lines), "fenced")
    return Atom(environment("array", lines, "{r}"), "fenced")


def _box(element: Element) -> Atom:
    row = _slot(element, "e")
    return row[0] if len(row) == 1 else Atom(join(row))


def _border_box(element: Element) -> Atom:
    latex = _latex(element)
    rising = any(_is_set(element, "strike" + way) for way in ("BLTR", "H", "V"))
    falling = _is_set(element, "strikeTLBR")
    if rising or falling:
        latex = rf"\{'x' if rising and falling else 'b' if falling else ''}cancel{{{latex}}}"
    left, right, top, bottom = (
        not _is_set(element, "hide" + side) for side in ("Left", "Right", "Top", "Bot")
    )
    return Atom(boxed(latex, left=left, right=right, top=top, bottom=bottom))


def _phantom(element: Element) -> Atom:
    """It shows its content unless told not to."""
    return (
        _box(element) if is_on(_setting(element, "show", "on")) else Atom(rf"\phantom{{{_latex(element)}}}")
    )


_STRUCTURES: dict[str, tuple[str, Callable[[Element], Atom]]] = {
    M + "acc": ("e", _accent),
    M + "bar": ("e", _bar),
    M + "borderBox": ("e", _border_box),
    M + "box": ("e", _box),
    M + "d": ("(e ?)+", _delimited),
    M + "eqArr": ("(e ?)+", _array),
    M + "f": ("den num", _fraction),
    M + "func": ("e fName", _function),
    M + "groupChr": ("e", _group_character),
    M + "limLow": ("e lim", _limit),
    M + "limUpp": ("e lim", _limit),
    M + "m": ("(mr ?)+", _matrix),
    M + "nary": ("e( sub)?( sup)?", _operation),
    M + "phant": ("e", _phantom),
    M + "rad": ("(deg )?e", _root),
    M + "sPre": ("e sub sup", _prescripted),
    M + "sSub": ("e sub", _scripted),
    M + "sSubSup": ("e sub sup", _scripted),
    M + "sSup": ("e sup", _scripted),
}
