"""The pieces of an equation's row: made from typed characters, and joined into LaTeX."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from services.documents.mathtype import signs

FUNCTIONS = re.compile(
    "(?:arc)?(?:sin|cos|tan)|(?:sin|cos|tan|cot)h|cot|sec|csc|log|ln|lg|exp|lim(?:inf|sup)?|det|dim|gcd|arg"
    "|max|min|sup|inf|deg|hom|ker|Pr"
)
# By the character that Word stores. `#` is what the accent stands on.
ACCENTS = {
    character: rf"\{command}{{#}}"
    for characters, command in {
        "\u0300`": "grave", "\u0301´": "acute", "\u0302": "widehat", "^ˆ": "hat", "\u0303˜": "widetilde",
        "\u0304": "bar", "\u0305¯‾": "overline", "\u0306˘": "breve", "\u0307˙": "dot", "\u0308¨": "ddot",
        "\u20db": "dddot", "\u030a": "mathring", "\u030cˇ": "check", "\u0332_": "underline", "\u0338": "not",
        "\u20d7\u20d1": "overrightarrow", "\u20d6\u20d0": "overleftarrow", "\u20e1": "overleftrightarrow",
        "\u0311⏜": r"overset{\frown}", "\u0323": "underset{.}", "\u0330": "utilde",
    }.items()
    for character in characters
} | {"\u033f": r"\overline{\overline{#}}"}  # fmt: skip

# Where these differ from MathType's, or it has none.
_COMMANDS = r"""
[ \lbrack ] \rbrack ≤ \leq ≥ \geq ≠ \neq △ \bigtriangleup ▽ \bigtriangledown ▵ \vartriangle ∗ \ast ∙ \bullet
∧ \land ∖ \smallsetminus ‖ \| ℏ \hslash ° {^\circ} ∆ \mathrm{\Delta} √ \sqrt{} ∛ \sqrt[3]{} ∜ \sqrt[4]{}
^ \hat{} ⋂ \bigcap ⋃ \bigcup ⋀ \bigwedge ⋁ \bigvee ∄ \nexists ∊ \in ∤ \nmid ∦ \nparallel ≮ \nless ≯ \ngtr
≰ \nleq ≱ \ngeq ⟵ \longleftarrow ⟶ \longrightarrow ⟷ \longleftrightarrow ⟸ \Longleftarrow ⟹ \Longrightarrow
⟺ \Longleftrightarrow ⇏ \nRightarrow ⇎ \nLeftrightarrow ⇋ \leftrightharpoons ⇆ \leftrightarrows ∕ /
■ \blacksquare ∎ \blacksquare ◇ \Diamond ◎ \circledcirc ⊖ \ominus ⋆ \star ⋄ \diamond † \dagger £ \pounds
≒ \fallingdotseq ⋍ \backsimeq ⟦ \llbracket ⟧ \rrbracket ⏜ \frown ⏝ \smile ∯ \oiint ∰ \oiiint
""".split()  # noqa: SIM905
_SIGNS = {
    **dict(zip(_COMMANDS[::2], _COMMANDS[1::2], strict=True)),
    **{sign: sign for sign in "℃℉⊄µ⌒∶ΑΒΕΖΗΙΚΜΝΟΡΤΧο"},
    **{sign: f"{{{signs.sign(sign)}}}" for sign in "ℂℍℕℙℚℝℤ"},
    **dict.fromkeys("‐‑‒–﹣", "-"),
    **dict.fromkeys("\u2061\u2062\u2063\u2064", ""),
    **dict.fromkeys("\u2000\u2002", r"\mkern9mu "),
    **dict.fromkeys("\u2001\u2003\t", r"\quad"),
    **dict.fromkeys("\u2004\u2007", r"\mkern6mu "),
    **dict.fromkeys("\u2005\u205f", r"\ "),
    **dict.fromkeys("\u2006\u2008\u2009\u202f", r"\,"),
    "\u200a": r"\mkern2mu ",
    "\u3000": " ",
    "\u2126": r"\mathrm{\Omega}",
    "\u212b": r"\mathring{\mathrm{A}}",
    "ℎ": "h",
}
_IN_TEXT = {sign: "\\" + sign for sign in "{}%#&$_"} | {
    "^": r"\textasciicircum",
    "~": r"\textasciitilde",
    "\\": r"\textbackslash",
    "\u00a0": "~",
    "\u2003": r"\quad",
    "′": "'",
    "″": "''",
}
# Unicode's mathematical letters say their alphabet in their names.
ALPHABETS = {
    "double-struck": "mathbb",
    "script": "mathcal",
    "fraktur": "mathfrak",
    "sans-serif": "mathsf",
    "monospace": "mathtt",
    "bold": "mathbf",
}
_COMMAND_END = re.compile(r"\\[A-Za-z]+$")
_TYPED_SCRIPT = re.compile(r"(?<=[0a)\]}|#])\^(?:[-+]?(?:0\.0|[0a#])|\([^()]+\))|(?<=a)_[0a](?![a_])")

# Brackets need not stretch around what is plain. Only a structure needs braces under a script.
Kind = Literal["plain", "function", "fenced", "structure", "other"]


@dataclass(frozen=True)
class Atom:
    """`font` is a command still to be put around `latex`. `typed` is the text that it was made from."""

    latex: str
    kind: Kind = "structure"
    font: str = ""
    typed: str = ""

    def written(self) -> str:
        return rf"\{self.font}{{{self.latex}}}" if self.font else self.latex


def sign(character: str) -> str:
    return _SIGNS[character] if character in _SIGNS else signs.sign(character)


def text_atom(text: str) -> Atom:
    """Ordinary text inside an equation."""
    for character in text:
        if not unicodedata.combining(character):
            sign(character)  # refuses what has no meaning
    return Atom(join([Atom(_IN_TEXT.get(character, character)) for character in text]), "other", "text")


def typed_atoms(text: str, *, upright: bool) -> list[Atom]:
    if not upright and FUNCTIONS.fullmatch(text):
        return [Atom("\\" + text, "function")]
    atoms: list[Atom] = []
    for token in re.findall("[0-9]+|.", text, re.S):
        if unicodedata.combining(token[0]) and token in ACCENTS and atoms:
            atoms[-1] = Atom(ACCENTS[token].replace("#", atoms[-1].written()))
        elif token.isascii() and token.isalnum():
            latex = rf"\mathrm{{{token}}}" if upright and token.isalpha() else token
            atoms.append(Atom(latex, "plain", typed=token))
        elif latex := _styled_letter(token) or sign(token):
            atoms.append(Atom(latex, "other" if token in "()[]{}|√" else "plain", typed=token))
    return atoms


def _styled_letter(character: str) -> str:
    """𝑥 or ℒ as the plain letter in its alphabet; empty for any other character."""
    if character in _SIGNS or not unicodedata.decomposition(character).startswith("<font>"):
        return ""
    name, letter = unicodedata.name(character).lower(), sign(unicodedata.normalize("NFKC", character))
    font = next((font for word, font in ALPHABETS.items() if word in name), "")
    return signs.sign(character) if character in "ℓℜℑ" else rf"\{font}{{{letter}}}" if font else letter


def merged(atoms: list[Atom]) -> list[Atom]:
    """Word cuts a stretch in one font into runs wherever it was edited."""
    row: list[Atom] = []
    for atom in atoms:
        if atom.font and row and row[-1].font == atom.font:
            row[-1] = replace(atom, latex=join([Atom(row[-1].latex), Atom(atom.latex)]))
        else:
            row.append(atom)
    return row


def with_typed_scripts(atoms: list[Atom]) -> Iterator[Atom]:
    """`y^2` and `a_1` that were typed and never built up are the scripts that they stand for."""
    shapes = "".join(map(_shape, atoms))
    done, marks = 0, ""
    for found in _TYPED_SCRIPT.finditer(shapes):
        start, end = found.span()
        yield from atoms[done:start]
        script = atoms[start + 2 : end - 1] if found[0][1] == "(" else atoms[start + 1 : end]
        # What has a script already can take no second of its kind.
        taken = (start == done and found[0][0] in marks) or atoms[start - 1].kind == "structure"
        yield Atom("{}" * taken + f"{found[0][0]}{{{join(script)}}}")
        done, marks = end, marks * (start == done) + found[0][0]
    yield from atoms[done:]


def _shape(atom: Atom) -> str:
    """One character an atom: 0 for a number, a for a letter, # for a structure, or the sign itself."""
    if not atom.typed:
        return "#"
    if atom.typed.isalnum():
        return "0" if atom.typed.isdigit() else "a"
    return "-" if atom.latex == "-" else "?" if atom.typed == "#" else atom.typed


def join(atoms: list[Atom]) -> str:
    pieces, raised = [""], False
    for atom in atoms:
        if not (piece := atom.written()):
            continue
        if piece[0].isalnum() and _COMMAND_END.search(pieces[-1][-30:]):
            piece = " " + piece
        elif piece[0] == "'" and raised:
            piece = "{}" + piece
        pieces.append(piece)
        raised = atom.kind == "structure" and ("^" in piece or "'" in piece) and bool(piece.strip("'"))
    return "".join(pieces)


def grouped(atoms: list[Atom], *, as_base: bool = False) -> str:
    """As one unit. A script's base needs braces even if it is a single structure."""
    single = len(atoms) == 1 and not (as_base and atoms[0].kind == "structure")
    return join(atoms) if single else f"{{{join(atoms)}}}"
