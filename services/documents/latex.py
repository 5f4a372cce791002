"""Converted LaTeX, put on one line and into the dialect that KaTeX draws."""

import re

_SPACES = re.compile(r"\s+")
_ARC = re.compile(r"\\overset\{[⌒︵]\}")
_LAST_SPACE = re.compile(r"(?<!\\)\\ $|(?<!\\) $|(?<=\\\\) $")
_ROW = r" \\ "
_TEXT = re.compile(r"\\(text(?:bf|it|rm|sf|tt)?)\{([^{}]*)\}")
# A function's name typed as ordinary letters. Commands and upright text are matched only to be passed over.
_FUNCTION = re.compile(
    r"\\(?:text\w*|math\w+|operatorname|begin|end)\{[^{}]*\}|\\[A-Za-z]+"
    r"|((?:arc)?(?:sin|cos|tan)|cot|log|(?<![A-Za-z])l[gn](?![a-z]{2})) ?"
)
# Signs that KaTeX knows only outside \text.
_MATHS_ONLY = re.compile("([·≠∉∑∏∫])")


def tidy(latex: str) -> str:
    latex = _ARC.sub(r"\\overset{\\frown}", _SPACES.sub(" ", latex))
    latex = _TEXT.sub(_lift_signs, latex)
    latex = _FUNCTION.sub(lambda name: f"\\{name[1]} " if name[1] else name[0], latex)
    # A closing "\ " would lose its space to trimming and then escape the dollar sign.
    while latex.endswith(" ") and (trimmed := _LAST_SPACE.sub("", latex)) != latex:
        latex = trimmed
    return latex.lstrip()


def environment(name: str, rows: list[list[str]], columns: str = "") -> str:
    # After a row break, a bracket or star would be read as the break's argument.
    lines = [re.sub(r"^(?=[\[*])", "{}", " & ".join(row)) for row in rows]
    return rf"\begin{{{name}}}{columns} {_ROW.join(lines)} \end{{{name}}}"


def _lift_signs(text: re.Match[str]) -> str:
    pieces = _MATHS_ONLY.split(text[2])
    if len(pieces) == 1:
        return text[0]
    lifted = (
        piece if index % 2 else f"\\{text[1]}{{{piece}}}" for index, piece in enumerate(pieces) if piece
    )
    return "{" + "".join(lifted) + "}"
