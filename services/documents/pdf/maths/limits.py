"""Small rows over or under a sign: limits, a reaction's conditions, and a brace's count."""

from services.documents.pdf.marks import SCRIPT, Area, Mark, box_of, centred
from services.documents.pdf.maths.neighbours import is_condition, label_beside, row_beside
from services.documents.pdf.maths.writing import latex_of, rebuilt

_LONG_SIGNS = {"→": r"\xrightarrow", "←": r"\xleftarrow", "⇌": r"\xrightleftharpoons"}
_LIMITED = "∑∏⋃⋂∫"


def read_limits(area: Area) -> None:
    for mark in area.marks:
        if mark not in area.marks:
            continue
        if mark.is_one_of(_LIMITED) or (mark.is_one_of("→←⇌⇄=") and mark.size > SCRIPT * area.em):
            _read_limit(area, [mark])
        elif mark.is_one_of("⏟︸"):
            _read_underbrace(area, mark)
        elif mark.is_one_of("lm"):
            name = area.marks.within(mark.span._replace(right=mark.box.left + 2.2 * mark.size))
            name = [letter for letter in name if letter.is_level(mark)][:3]
            if "".join(letter.text for letter in name) in ("lim", "max", "min"):
                _read_limit(area, name)


def _read_limit(area: Area, base: list[Mark]) -> None:
    box, first = box_of(base), base[0]
    above, below = label_beside(area, box, upwards=True), label_beside(area, box, upwards=False)
    is_worded = is_condition(above + below)
    # In tight rows, an ordinary equals sign may have anything over it.
    if not (above or below) or (first.text == "=" and box.width < 1.1 * first.size and not is_worded):
        return

    def write() -> str:
        over, under = latex_of(above), latex_of(below)
        name = latex_of(base) if len(base) == 1 else "\\" + "".join(letter.text for letter in base)
        if first.text in _LONG_SIGNS:
            return f"{_LONG_SIGNS[first.text]}{f'[{under}]' if under else ''}{{{over}}}"
        if first.text in "=⇄":
            name = rf"\underset{{{under}}}{{{name}}}" if under else name
            return rf"\overset{{{over}}}{{{name}}}" if over else name

        return name + r"\limits" + (f"_{{{under}}}" if under else "") + (f"^{{{over}}}" if over else "")

    parts = [*base, *above, *below]
    baseline = centred("", box, first.size, "latex").baseline if first.is_one_of(_LIMITED) else first.baseline
    area.marks.replace(parts, rebuilt(write, box_of(parts), baseline, min(first.size, 1.15 * area.em)))


def _read_underbrace(area: Area, brace: Mark) -> None:
    held, count = row_beside(area, brace.box, upwards=True), label_beside(area, brace.box, upwards=False)
    if held:

        def write() -> str:
            return rf"\underbrace{{{latex_of(held)}}}" + (f"_{{{latex_of(count)}}}" if count else "")

        parts, main = [brace, *held, *count], max(held, key=lambda mark: mark.size)
        area.marks.replace(parts, rebuilt(write, box_of(parts), main.baseline, main.size))
