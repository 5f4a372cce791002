"""A document while it is being read: marks stand in for what is settled only at the end."""

import hashlib
import re

from services.core.problems import Problem
from services.documents.markup import escape, picture_markup
from services.documents.model import Document, Image

LOST_FORMULA = "〔公式未能读取〕"
LOST_PICTURE = "〔图片未能读取〕"

# Unicode noncharacters, which `markup.visible` removes from a document's own text.
_FORMULA = re.compile("\ufdd0(\\d+)\ufdd1")
_WARNING = re.compile("\ufdd2(\\d+)\ufdd3")
_HEADING = re.compile("\ufdd4(\\d)")


def heading_mark(level: int) -> str:
    return f"\ufdd4{level}"


class Draft:
    def __init__(self) -> None:
        self._formulas: list[str] = []
        self._converted = 0
        self._warnings: list[tuple[str, str, str]] = []
        self._images: dict[str, Image] = {}

    def reserve_formula(self) -> tuple[int, str]:
        """Count a formula as found. Returns its index, for settling it later, and its mark."""
        self._formulas.append(LOST_FORMULA)
        index = len(self._formulas) - 1
        return index, f"\ufdd0{index}\ufdd1"

    def settle_formula(self, index: int, latex: str) -> None:
        self._converted += 1
        self._formulas[index] = f"${latex}$" if latex else ""

    def lose_formula(self, index: int, cause: str, zh: str, *, characters: str = "") -> None:
        mark = self.warn(
            "formula_unread",
            f"A formula could not be read ({cause}). Retype it where the text says {LOST_FORMULA}.",
            f"有公式未能读取（{zh}），请对照原卷补上。",
        )
        self._formulas[index] = LOST_FORMULA + escape(characters) + mark

    def warn(self, code: str, message: str, zh: str) -> str:
        """Returns a mark to leave in the text, which gives the warning its line."""
        self._warnings.append((code, message, zh))
        return f"\ufdd2{len(self._warnings) - 1}\ufdd3"

    def picture(self, image: Image, size: tuple[float, float] | None) -> str:
        digest = hashlib.sha256(image.data).hexdigest()
        self._images[digest] = image
        return picture_markup(digest, size)

    def finish(self, marked_lines: list[str]) -> Document:
        lines: list[str] = []
        placed: dict[int, int] = {}
        headings: dict[int, int] = {}
        for marked in marked_lines:
            line = self._with_formulas(_HEADING.sub("", marked))
            indexes = _WARNING.findall(line)
            line = _WARNING.sub("", line).strip()
            if line or (not marked and lines and lines[-1]):
                lines.append(line)
            if line and (heading := _HEADING.search(marked)):
                headings[len(lines)] = int(heading[1])
            placed |= {int(index): max(1, len(lines)) for index in indexes}
        warnings = [Problem(*words, placed.get(index)) for index, words in enumerate(self._warnings)]
        return Document(
            "\n".join(lines).rstrip(),
            self._images,
            len(self._formulas),
            self._converted,
            sorted(dict.fromkeys(warnings), key=lambda warning: warning.line or 0),
            headings,
        )

    def _with_formulas(self, line: str) -> str:
        def formula(mark: re.Match[str]) -> str:
            text = self._formulas[int(mark[1])]
            return text.replace("|", r"\|") if line.startswith("| ") else text

        # Without a space, two formulas in a row would meet in "$$".
        return _FORMULA.sub(formula, line.replace("\ufdd1\ufdd0", "\ufdd1 \ufdd0"))
