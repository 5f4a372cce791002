"""Other people's ways of writing formulas and blanks, rewritten into ours.

`parse` starts here, so pages, print-outs and search all read the same thing.
"""

import re

from services.richtext.inline import match_formula, trim_latex
from services.richtext.tree import BLANK

# Text-mode names of characters. Exporters also put them inside formulas, where KaTeX refuses them.
_IN_FORMULA = {
    "textless": "<", "textgreater": ">", "textbar": "|", "textquotesingle": "'", "textasciitilde": "~",
    "textbackslash": r"\backslash ", "textasciicircum": r"\wedge ", "textunderscore": r"\_",
    "textdegree": r"{}^\circ ", "textcelsius": r"{}^\circ\mathrm{C}", "textperiodcentered": r"\cdot ",
    "texttimes": r"\times ", "textdiv": r"\div ", "textpm": r"\pm ", "textperthousand": r"\text{‰}",
}  # fmt: skip
_IN_TEXT = {
    "textless": r"\<", "textgreater": ">", "textbar": r"\|", "textquotesingle": "'", "textasciitilde": "~",
    "textbackslash": r"\\", "textasciicircum": "^", "textunderscore": r"\_", "textdegree": "°",
    "textcelsius": "℃", "textperiodcentered": "·", "texttimes": "×", "textdiv": "÷", "textpm": "±",
    "textperthousand": "‰", "ldots": "…", "hfill": " ", "break": "<br>",
}  # fmt: skip
_TEXT_STYLES = {"uline": "u", "underline": "u", "textbf": "b", "emph": "i", "textit": "i"}
_ENTITIES = {"&lt;": "<", "&gt;": ">"}
_MAX_COLUMNS = 40

_COMMAND_END = r"(?![A-Za-z])(?:\{\}| )?"
_FORMULA_PIECE = re.compile(
    r"(?P<words>\\(?:text|textbf|textit|textrm|mbox)\{(?:[^{}]|\{\})*+\})"
    r"|(?<=\d)(?P<range>\\textasciitilde(?:\{\}| )?)(?=\d)"
    rf"|\\(?P<name>{'|'.join(_IN_FORMULA)}){_COMMAND_END}"
    r"|\\(?P<side>left|right) *(?P<brace>[{}])"
    r"|\\begin\{array\} *\{\*\{(?P<count>\d{1,3})\}\{(?P<column>[lcr])\}\}"
    r"|\\(?P<edge>begin|end)\{eqnarray\*?\}"
    r"|&[lg]t;|%|\\."
)
_PERCENT = re.compile(r"\\.|%")
_PIECE = re.compile(
    r"(?P<code>^```.*?^```|(?<!`)`[^`\n]{1,200}`(?!`))"
    r"|\\\((?P<round>(?:[^\\$]|\\[^()])++)\\\)"
    r"|\\\[(?P<square>(?:[^\\$]|\\[^\[\]])++)\\\]"
    r"|\$\$(?P<double>(?:\\.|[^$\\\n]|\n(?!\n))++)\$\$"
    r"|(?P<dollar>\$)"
    r"|(?P<blank>~?\\(?:uline|underline)\{(?:[~ ]|\\q?quad|\\hspace\{[^{}]*\})*+\}~?)"
    rf"|\\(?P<style>{'|'.join(_TEXT_STYLES)})\{{(?P<styled>[^{{}}\n]*+)\}}"
    rf"|\\(?P<name>{'|'.join(_IN_TEXT)}){_COMMAND_END}"
    r"|(?P<bracket>[（(] *+~[~ ]*+[）)])"
    r"|(?P<quote>``(?=[^`\n]{0,500}?''))"
    r"|(?P<unquote>'')"
    r"|\\.",
    re.DOTALL | re.MULTILINE,
)
_MAY_DIFFER = re.compile(r"[\\%&~`]|\$\$")


def standardise(text: str, *, inline: bool = False) -> str:
    """The same text with `$…$` round every formula in a line, and LaTeX that KaTeX knows.

    A formula that has its line to itself stays centred, unless `inline` (as in an option).
    """
    if not _MAY_DIFFER.search(text):
        return text
    written, position, quoting = [], 0, False
    while piece := _PIECE.search(text, position):
        written.append(text[position : piece.start()])
        position = piece.end()
        if piece["dollar"] and (formula := match_formula(text, piece.start())) and "\n" not in formula[0]:
            written.append(f"${standard_latex(formula[0][1:-1])}$")
            position = formula.end()
        elif (latex := piece["round"] or piece["square"] or piece["double"]) and latex.strip():
            fence = "$$" if not inline and not piece["round"] and _stands_alone(piece) else "$"
            written.append(fence + trim_latex(standard_latex(latex.replace("\n", " "))) + fence)
        elif piece["quote"] or (piece["unquote"] and quoting):
            quoting = bool(piece["quote"])
            written.append("“" if quoting else "”")
        else:
            written.append(_respell_text(piece))
    return "".join([*written, text[position:]])


def standard_latex(latex: str) -> str:
    return _FORMULA_PIECE.sub(_respell_formula, latex)


def _stands_alone(piece: re.Match[str]) -> bool:
    text, start, end = piece.string, piece.start(), piece.end()
    # Only the neighbourhood is looked at, so that a line of many formulas is not scanned once for each.
    before, after = text[max(0, start - 40) : start].rpartition("\n")[2], text[end : end + 40]
    return not before.strip(" \t>") and not after.partition("\n")[0].strip()


def _respell_text(piece: re.Match[str]) -> str:
    if piece["blank"]:
        return BLANK
    if piece["bracket"]:
        return "（\u3000）"
    if piece["style"]:
        tag = _TEXT_STYLES[piece["style"]]
        return f"<{tag}>{standardise(piece['styled'], inline=True)}</{tag}>"
    return _IN_TEXT[piece["name"]] if piece["name"] else piece[0]


def _respell_formula(piece: re.Match[str]) -> str:
    if piece["range"]:
        return r"\sim "
    if piece["name"]:
        return _IN_FORMULA[piece["name"]]
    if piece["side"]:
        return f"\\{piece['side']}\\{piece['brace']}"
    if piece["count"]:
        return rf"\begin{{array}}{{{piece['column'] * min(int(piece['count']), _MAX_COLUMNS)}}}"
    if piece["edge"]:
        return r"\begin{array}{rcl}" if piece["edge"] == "begin" else r"\end{array}"
    if piece[0] == r"\/":
        return "{}"
    # A bare % would start a comment and hide the rest of the formula.
    return _ENTITIES.get(piece[0]) or _PERCENT.sub(lambda sign: sign[0].rjust(2, "\\"), piece[0])
