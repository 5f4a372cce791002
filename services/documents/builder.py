"""A document while it is being read: marks stand in for what is settled only at the end."""

import hashlib
import re
from dataclasses import replace

from services.core.problems import Problem
from services.documents.markup import escape, picture_markup
from services.documents.model import Document, Image, Line, UnreadablePicture

LOST_FORMULA = "〔公式未能读取〕"
LOST_PICTURE = "〔图片未能读取〕"

# Unicode noncharacters, which `markup.visible` removes from a document's own text.
WRAP = "\ufdd4"  # where a printed line ended, which does not end a formula
_FORMULA = re.compile("\ufdd0(\\d+)\ufdd1")
_WARNING = re.compile("\ufdd2(\\d+)\ufdd3")


class DocumentBuilder:
    def __init__(self) -> None:
        self._formulas: list[str] = []
        self._converted = 0
        self._warnings: list[tuple[str, str, str]] = []
        self._images: dict[str, Image] = {}
        self._furniture: dict[str, Line] = {}

    def formula(self, latex: str) -> str:
        """Returns a mark to leave in the text, so that tables are told apart by their words alone."""
        self._converted += 1
        return self._formula_mark(f"${latex}$" if latex else "")

    def pictured_formula(self) -> str:
        """Count a formula that stays a picture."""
        return self._formula_mark("")

    def lost_formula(self, cause: str, zh: str, *, characters: str = "") -> str:
        return self._formula_mark(LOST_FORMULA + escape(characters)) + self.warn(
            "formula_unread",
            f"A formula could not be read ({cause}). Retype it where the text says {LOST_FORMULA}.",
            f"有公式未能读取（{zh}），请对照原卷补上。",
        )

    def _formula_mark(self, text: str) -> str:
        self._formulas.append(text)
        return f"\ufdd0{len(self._formulas) - 1}\ufdd1"

    def warn(self, code: str, message: str, zh: str) -> str:
        """Returns a mark to leave in the text, which gives the warning its line."""
        self._warnings.append((code, message, zh))
        return f"\ufdd2{len(self._warnings) - 1}\ufdd3"

    def picture(self, image: Image, size: tuple[float, float] | None) -> str:
        digest = hashlib.sha256(image.data).hexdigest()
        self._images[digest] = image
        return picture_markup(digest, size)

    def lost_picture(self, error: UnreadablePicture) -> str:
        return LOST_PICTURE + self.warn(
            "picture_unread",
            f"A picture could not be kept: {error.cause}. Add it again as PNG or JPEG.",
            f"有图片未能读取（{error.zh}），请截图补上。",
        )

    def set_aside(self, line: Line) -> None:
        """Keep what a page shows besides the paper. Of lines that differ only in their numbers, one."""
        self._furniture.setdefault(re.sub(r"\d+", "#", line.text), line)

    def finish(self, marked_lines: list[Line]) -> Document:
        """Settle the marks and number the lines. A warning on an empty line goes to the line above."""
        lines: list[Line] = []
        placed: dict[int, int] = {}
        free = 1
        for marked in marked_lines:
            if text := "\n".join(self._settled(row) for row in marked.text.split("\n")):
                # Empty lines keep the neighbours of a table from being read as its rows.
                apart = bool(lines and (marked.rows or lines[-1].rows))
                rows = tuple(tuple(map(self._settled, row)) for row in marked.rows)
                lines.append(replace(marked, text=text, number=free + apart, rows=rows))
                free += apart + text.count("\n") + 1
            for index in _WARNING.findall(marked.text):
                placed[int(index)] = lines[-1].number if lines else 1
        warnings = [Problem(*words, placed.get(index)) for index, words in enumerate(self._warnings)]
        return Document(
            lines,
            self._images,
            len(self._formulas),
            self._converted,
            sorted(dict.fromkeys(warnings), key=lambda warning: warning.line or 0),
            list(self._furniture.values()),
        )

    def _settled(self, line: str) -> str:
        def formula(mark: re.Match[str]) -> str:
            text = self._formulas[int(mark[1])]
            return text.replace("|", r"\|") if line.startswith("| ") else text

        # Without a space, two formulas in a row would meet in "$$".
        spaced = _WARNING.sub("", line).replace("\ufdd1\ufdd0", "\ufdd1 \ufdd0")
        return _FORMULA.sub(formula, spaced).replace(f"${WRAP}$", " ").replace(WRAP, "").strip()
