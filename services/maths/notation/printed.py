"""Rich text as one line of formula text, and its lists of formulas."""

import re

from services.maths.notation.tokens import respell
from services.maths.notation.tree import MAX_CHARACTERS
from services.maths.problems import OverLimit, Unreadable

_MAX_LENGTH = 4 * MAX_CHARACTERS
_SYSTEM = re.compile(
    r"(?:\\\{\s*)?\\begin\{(cases|array|matrix|aligned|align\*?|gathered)\}(?:\{[lcr ]*\})?(.*?)\\end\{\1\}",
    re.DOTALL,
)
_JOINS = r"-+=<>×÷*/(（,，;；:："


def flatten(text: str) -> str:
    """Without dollar signs, so that a formula split over several is whole again."""
    if len(text) > _MAX_LENGTH:
        raise OverLimit(f"the text has more than {_MAX_LENGTH} characters")
    text = re.sub(r"</?[bi]>", "", text).replace(r"\_", "_").replace(r"\*", "*")
    # Formulas that only a space or line break parts are two, unless a sign joins them.
    text = re.sub(rf"(?<=[^{_JOINS}\s$])(\$+)\s+(\$+)(?=[A-Za-z0-9(]|\\[dt]?frac|\\sqrt)", r"\1;\2", text)
    text = re.sub(r"(?<=[\d)}])(\$+)\s{3,}(\$+)(?=-)", r"\1;\2", text)
    text = re.sub(r"(?<=[0-9A-Za-z)}$])[ \t]*\n\s*(?=[$0-9A-Za-z(\\-])", ";", text)
    return respell(re.sub(r"\$\$([^$]+)\$\$|\$([^$]+)\$", _as_typeset, text)).strip()


def _as_typeset(formula: re.Match[str]) -> str:
    """TeX raises one digit only: `2^10` prints as 2¹0."""
    latex = re.sub(r"\^\s*(\d)", r"^{\1}", formula[1] or formula[2])
    return latex + " " if re.search(r"\\[A-Za-z]+$", latex) else latex


def open_systems(text: str) -> str:
    """The rows of each braced system, parted by semicolons."""
    return _SYSTEM.sub(_rows, text)


def _rows(system: re.Match[str]) -> str:
    rows = [re.sub("[&①-⑨]", " ", row).strip(" ,;.\n") for row in system[2].split("\\\\")]
    if any(len(re.findall(r"[<>]=?|[=≤≥]|\\[lg]e(?!ft)", row)) > 1 for row in rows):
        raise Unreadable("the rows of a system run together")
    return ";".join(filter(None, rows))


def split_list(text: str, separators: str = ",;、") -> list[str]:
    """Split at the separators that stand outside every bracket."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character in separators and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]


def stem_key(stem: str) -> str:
    """Equal for two stems that differ only in how they are typed."""
    return re.sub(r"[\s${}]|[.。]\s*$", "", respell(stem).replace(r"\dfrac", r"\frac").replace("}{", "|"))
