"""Which stretches of a printed line are formulas. Its scripts are attached already."""

import re
from itertools import pairwise

from services.documents.pdf.marks import Mark
from services.documents.pdf.maths.writing import CLOSING, FUNCTION, OPENING

# A line is searched as one character for each mark, with a space or a tab where it has a gap.
_FORMULA, _BLANK = "§", "▣"
_OPERATORS = "-+=<>×÷±·⋅∙*/|−＋－＝＜＞﹣~"
_SIGN = re.compile(
    r"[!-~§×÷±·°′″‴…℃％＋－＝＜＞﹣Α-ωϑϕϖϵ\u0338‖ℂ-ℹ←-⋿⌀-⏿△▱□⟂-⟿⦀-⫿µ¿\u2126¯˙¨ˆ˜‾\u0300-\u036f]"
)
_LABEL = re.compile(
    r"^(?:\d{1,3}\.(?!\d)|\d{1,3}(?=\t|[．、])|\d{1,2}\.(?=\d+\.\d))(?: ?[(（](?:\d{1,2}|[ivIV]{1,3})[)）])?"
    r"|(?:^|(?<=[\t】：；。]))(?:[(（](?:\d{1,2}|[ivIV]{1,3})[)）] ?)+(?![-+×÷=^])"
    r"|(?:^|(?<=[\t 】。；▣]))(?:[A-H](?:\.|(?=[．、]))|[(（][A-H][)）])"
)
_WORD = re.compile(r"[A-Za-z]+(?:['’][a-z]+)?")
_ENGLISH = re.compile(r"[A-Za-z][a-z]+,? [A-Za-z]{2,},? [a-z]{2}|[A-Za-z][a-z]{2,},? [a-z]{3}")
_NEVER = '"#$&@\\_`?'
_TRAILING = ".,;:!"


def gaps_in(line: list[Mark]) -> list[str]:
    """The white space before each mark."""
    return ["", *(_gap(before, mark) for before, mark in pairwise(line))]


def _gap(before: Mark, mark: Mark) -> str:
    gap = (mark.box.left - before.extent.right) / max(before.size, mark.size)
    if gap < 0.1:
        return ""
    if gap > 1.2:
        return "\u3000\u3000" if before.is_one_of("(（《") and mark.is_one_of(")）》") else "\t"
    is_wide = any(m.kind == "character" and m.text > "\u2e80" for m in (before, mark))
    is_tight = all(m.text.isalnum() or m.kind == "blank" for m in (before, mark)) or before.is_one_of(".,")
    return " " * (mark.spaced or gap > (0.6 if is_wide else 0.15 if is_tight else 0.24))


def formulas_in(line: list[Mark], gaps: list[str]) -> list[range]:
    if not any(
        m.kind != "character" or m.face.italic or m.face.maths or m.raised or m.lowered or not m.text
        for m in line
    ):
        return []
    text, places = "", []
    for at, mark in enumerate(line):
        text += gaps[at] + _character(mark)
        places += [at] * (len(gaps[at]) + 1)
    is_english = any(not FUNCTION.search(words[0]) for words in _ENGLISH.finditer(text))
    may_be = [_may_be_maths(mark) for mark in line]
    for found in _LABEL.finditer(text):
        label = {places[at] for at in range(*found.span()) if text[at] != " "}
        if _is_label([line[at] for at in sorted(label)], text[: found.start()]):
            may_be = [may and at not in label for at, may in enumerate(may_be)]
    for found in _WORD.finditer(text):
        word = range(places[found.start()], places[found.end() - 1] + 1)
        if _is_prose(line[word.start : word.stop], is_english):
            may_be[word.start : word.stop] = [False] * len(word)
    depths = _settle_brackets(line, gaps, may_be)
    runs, start = [], 0
    for at in range(len(line) + 1):
        ends = at == len(line) or not may_be[at] or (not depths[at] and _parts_formulas(line, at))
        if ends or (gaps[at] == "\t" and not depths[at]):
            runs.append(_trimmed(line, range(start, at)))
            start = at + ends
    return [run for run in runs if _is_formula(line[run.start : run.stop])]


def _character(mark: Mark) -> str:
    if mark.kind == "character":
        return mark.text[:1] or _FORMULA
    return _BLANK if mark.kind in ("blank", "figure") else _FORMULA


def _may_be_maths(mark: Mark) -> bool:
    if mark.kind == "character" and mark.text and mark.face.maths and mark.text not in "_“”":
        return not mark.text > "\u2e80"
    return bool(_SIGN.match(_character(mark))) and not mark.is_one_of(_NEVER)


def _is_label(marks: list[Mark], before: str) -> bool:
    """In the middle of a line, a point's name may end a sentence too."""
    if any(mark.raised or mark.lowered or (mark.face.maths and mark.text.isalnum()) for mark in marks):
        return False
    is_slanted = any(mark.face.italic for mark in marks)
    return (
        not before or before[-1] == "\t" or (not is_slanted and before.rstrip()[-1:] not in tuple(_OPERATORS))
    )


def _is_prose(word: list[Mark], is_english: bool) -> bool:
    text = "".join(mark.text for mark in word)
    if any(mark.face.maths or mark.raised or mark.lowered for mark in word) or FUNCTION.fullmatch(text):
        return False
    if is_english:
        return len(text) > 1 or not word[0].face.italic or text in "aI"
    is_word = len(text) > 4 and text[1:].islower() and len({mark.face for mark in word}) == 1
    return is_word and not FUNCTION.search(text) and bool(re.search("[aeiou].*[aeiouy]", text))


def _settle_brackets(line: list[Mark], gaps: list[str], may_be: list[bool]) -> list[int]:
    """A pair belongs to a formula if all that it holds does. Returns how many such pairs hold each mark."""
    depths, opened = [0] * len(line), []
    for at, mark in enumerate(line):
        if mark.is_one_of(OPENING) and (may_be[at] or not mark.text.isascii()):
            opened.append(at)
        elif mark.is_one_of(CLOSING) and opened:
            first = opened.pop()
            held = range(first + 1, at)
            is_maths = bool(held) and all(may_be[i] or line[i].is_one_of("，") for i in held)
            if is_maths and mark.text > "\u2e80":
                neighbours = [
                    i for i in (first - 1, at + 1) if 0 <= i < len(line) and gaps[max(i, first)] != "\t"
                ]
                is_maths = bool(mark.raised) or any(
                    may_be[i] and not line[i].is_one_of(_TRAILING) for i in neighbours
                )
            may_be[first] = may_be[at] = is_maths
            for i in range(first + 1, at + 1) if is_maths else ():
                may_be[i], depths[i] = True, depths[i] + 1
    return depths


def _parts_formulas(line: list[Mark], at: int) -> bool:
    """The punctuation of the sentence, rather than that of a formula or a number."""
    mark, neighbours = line[at], line[max(at - 1, 0) : at + 2 : 2]
    is_decimal = len(neighbours) == 2 and all(neighbour.text.isdigit() for neighbour in neighbours)
    is_inside = mark.text == "." and (is_decimal or any(neighbour.text == "." for neighbour in neighbours))
    return mark.is_one_of(".,;") and not mark.face.maths and not is_inside


def _trimmed(line: list[Mark], run: range) -> range:
    while run and line[run[0]].is_one_of(_TRAILING) and not line[run[0]].raised:
        run = run[1:]
    while run and not (last := line[run[-1]]).face.maths and not last.raised:
        # A bracket that nothing here opens or closes is the sentence's.
        is_unopened = (
            last.is_one_of(")") and not any(line[at].is_one_of(OPENING) for at in run) and run[0] > 0
        )
        if not is_unopened and not last.is_one_of(_TRAILING + "(["):
            break
        run = run[:-1]
    return run


def _is_formula(marks: list[Mark]) -> bool:
    """What plain text can hold as it is printed, such as 3×4, CO₂ or 10 m/s², stays text."""
    every = [part for mark in marks for part in (mark, *mark.raised, *mark.lowered)]
    if any(mark.kind != "character" or not mark.text or (mark.raised and mark.lowered) for mark in every):
        return True
    if any(part.raised or part.lowered for mark in marks for part in mark.raised + mark.lowered):
        return True
    if any(mark.face.italic and mark.text.isalpha() for mark in every):
        return True
    if any(mark.face.maths and not mark.is_one_of(_TRAILING + "•()") for mark in every):
        return True
    has_script = any(mark.raised or mark.lowered for mark in marks)
    return has_script and any(mark.is_one_of("+=<>×−＋－＝＜＞≤≥") for mark in marks)
