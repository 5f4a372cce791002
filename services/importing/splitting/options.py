"""A question's lettered options: one to a line, several to a line, under pictures or in a table."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from services.bank.schemas import CHOICE_TYPES
from services.bank.stems import ANY_CHOICE
from services.importing.splitting.pieces import Piece, joined
from services.richtext import Skeleton

LETTERS = "ABCDEFGH"

_LABEL = re.compile(r"(?:^[-*+•]\s+)?(?:\(([A-H])\)\.?|([A-H])\s{0,2}([.、:)·]))")
_SMALL_LABEL = re.compile(r"(?<!\S)(?:\(([a-h])\)|([a-h])([.、)]))")
_SET_OFF = r"(?:^|(?<=\t)|(?<=\s\s))"
# A letter whose dot is missing or mistyped, or that follows a capital: taken only to complete a list.
_LOOSE_LABEL = re.compile(
    rf"{_SET_OFF}([A-D])(?:[,。]\s*|\s+|(?![A-Za-z.、]))(?=[^\s.、:)])|(?<=[A-Z])([B-D])(\.)(?=\S)"
)
_ANY_LABEL = re.compile(r"(?<!\S)[A-Za-z]\s?[.、](?![a-z.])")
_BOX = re.compile(r"(?:\(\s*\)|[□○◯☐])\s*(?=\S)")
_ASKS_TO_CHOOSE = re.compile(r"选项|的[是有]|一[项组]是|\([\s▲_]*\)|[a-z] _|_ [a-z]|(?i:which)|\?\s*$")


@dataclass
class Found:
    """`before` and `after` are the lines on either side of the options; `taken` are theirs."""

    options: list[tuple[str, str]]
    before: list[Piece]
    taken: list[Piece]
    after: list[Piece]
    # A letter was mistyped or missing, and has been supplied.
    is_mended: bool = False


class _Label(NamedTuple):
    row: int
    begin: int
    end: int
    letter: str
    mark: str
    # 2 at the start of a line or after a wide gap, 1 after a space or bracket, 0 against other text.
    clearance: int


def own_options(pieces: list[Piece], section_type: str | None) -> Found | None:
    """Lettered choices inside a part, or a choice of tasks, are not the question's options."""
    if any(piece.cue.line.fixed == "option" for piece in pieces):
        return _as_given(pieces)
    is_choice = section_type in (*CHOICE_TYPES, ANY_CHOICE)
    found = find_options(pieces, is_asked=is_choice or any(_ASKS_TO_CHOOSE.search(p.words) for p in pieces))
    if found is None or (len(found.options) < 3 and not is_choice and not any(p.text for p in found.before)):
        return None
    if any(piece.cue.part for piece in [*found.taken, *found.after]):
        return None
    if not is_choice and any("_" in piece.words for piece in found.after if not piece.cue.inline):
        return None  # a list of apparatus or substances, which the blanks below draw on
    last = found.options[-1][1]
    if (
        not is_choice
        and any(piece.cue.inline for piece in found.taken[:1])
        and re.search(r"[。，,].*(?:求|写出|填空|_|？)", last)
    ):
        return None  # a list within the sentence, which goes on to ask
    parts = [piece for piece in found.before if re.match(r"\(\d\)", piece.words)]
    names_parts = all(re.search(r"[(（]\d[)）]|\d\s*个", text) for _, text in found.options)
    sums_up = re.match("其中|以上|上述", found.before[-1].words if found.before else "")
    parts_ask = any("_" in piece.words for piece in found.before) or (
        not sums_up and any(piece.cue.asks or re.search("填[字序标]|选择", piece.words) for piece in parts)
    )
    return found if not parts or names_parts or is_choice or not parts_ask else None


def find_options(pieces: list[Piece], *, is_asked: bool) -> Found | None:
    """`is_asked` says that a choice is expected, so that less plain forms count."""
    found = _under_pictures(pieces) or _in_text(pieces, is_asked)
    if found is None and is_asked:
        found = _in_table(pieces) or _beside_pictures(pieces) or _in_boxes(pieces)
    return found


def _as_given(pieces: list[Piece]) -> Found:
    """Lines that a person or a list marked as options are options, with letters or without."""
    taken = [piece for piece in pieces if piece.role == "option" and piece.cue.line.fixed != "stem"]
    rest = [piece for piece in pieces if piece not in taken]
    options: list[tuple[str, str]] = []
    for piece in taken:
        facts = piece.cue.line.facts
        labels = [] if facts is not None else [x for x in _labels([piece], _LABEL) if x.clearance]
        if labels and labels[0].begin == 0:
            ends = [label.begin for label in labels[1:]] + [len(piece.words)]
            options += [
                (x.letter, piece.skeleton.slice(x.end, end).strip())
                for x, end in zip(labels, ends, strict=True)
            ]
        elif options and not piece.cue.line.fixed:
            options[-1] = options[-1][0], f"{options[-1][1]}\n{piece.text}"
        else:
            options.append(((facts or {}).get("label", ""), piece.text))
    if len({letter for letter, _ in options if letter}) < len(options):
        options = [(chr(ord("A") + at), text) for at, (_, text) in enumerate(options)]
    return Found(sorted(options), rest, taken, [])


def _labels(pieces: list[Piece], pattern: re.Pattern[str]) -> list[_Label]:
    labels = []
    for row, piece in enumerate(pieces):
        words = "" if piece.cue.rows or piece.cue.line.fixed == "stem" else piece.words
        for match in pattern.finditer(words):
            lead, mark = words[max(0, match.start() - 2) : match.start()], match[3] or "()"
            letter = (match[1] or match[2]).upper()
            if pattern is _LOOSE_LABEL:
                if not re.fullmatch(r"[A-H\s]+", words):
                    labels.append(_Label(row, *match.span(), letter, match[3] or "", 2 * bool(match[1])))
            elif not re.search("[A-Z∠△]$", lead) and not (mark == ")" and lead[-1:].strip()):
                is_wide = not lead.strip() or lead[-1] == "\t"
                clearance = 2 if is_wide else int(lead[-1] in " )。?;$▣^")
                # "A、B两点" names points.
                if is_wide or not (
                    mark == "、" and re.match(r"[A-H](?:[、和与两三四]|\s*两)", words[match.end() :])
                ):
                    labels.append(_Label(row, *match.span(), letter, mark, clearance))
    return labels


def _in_text(pieces: list[Piece], is_asked: bool) -> Found | None:
    labels = _labels(pieces, _LABEL)
    run = _best_run(labels)
    if len(run) < 4:
        taken = {(label.row, label.begin) for label in labels}
        loose = [label for label in _labels(pieces, _LOOSE_LABEL) if (label.row, label.begin) not in taken]
        longer = _best_run(sorted(labels + loose))
        is_whole = LETTERS.startswith("".join(sorted(label.letter for label in longer)))
        if (
            len(longer) > max(len(run), 2)
            and is_whole
            and (is_asked or sum(bool(x.mark) for x in longer) > 1)
        ):
            run = longer
    if not run and is_asked and not any(piece.cue.part for piece in pieces):
        run = _best_run(_labels(pieces, _SMALL_LABEL))
        run = run if len(run) > 2 and not any("_" in piece.words for piece in pieces[run[0].row :]) else []
    # Sentences that open with A、B, then B、C, name substances or points.
    if all(x.mark == "、" and pieces[x.row].words.startswith(chr(ord(x.letter) + 1), x.end) for x in run):
        return None
    whole = _with_mistyped(pieces, run)
    found = _cut(pieces, whole)
    found.is_mended = whole != run
    return found


def _best_run(labels: list[_Label]) -> list[_Label]:
    firsts = [label for label in labels if label.letter == "A"]
    runs = [_run(first, [label for label in labels if label > first]) for first in firsts[:20]]
    # Two letters run into a sentence are more likely its words than options.
    runs = [
        run for run in runs if len(run) > 2 or (len(run) == 2 and run[1].clearance and run[0].clearance == 2)
    ]
    run = max(reversed(runs), key=lambda run: (len(run), run[0].clearance), default=[])
    is_one_of_several = any(
        other[0].clearance == 2 and (other[-1] < run[0] or other[0] > run[-1]) for other in runs
    )
    return [] if is_one_of_several else run


def _run(first: _Label, later: list[_Label]) -> list[_Label]:
    """The labels that go with an A, in the order they stand, which in two columns is A C B D."""
    stop = next((label for label in later if label.letter == "A" and label.clearance == 2), None)
    run = [first]
    for letter in LETTERS[1:]:
        is_next = ord(letter) == ord(run[-1].letter) + 1
        least = (min(x.clearance for x in run[-2:]) if letter > "D" else 0) if is_next else 2 + (letter > "D")
        fitting = [
            label
            for label in later
            if label.letter == letter and label.clearance >= least and (stop is None or label < stop)
            if label.clearance == 2
            or (label.mark == first.mark and label > run[-1] and (first.clearance or label.row == first.row))
        ]
        if fitting:
            run.append(max(fitting, key=lambda label: label.clearance))
    return sorted(run)


def _with_mistyped(pieces: list[Piece], run: list[_Label]) -> list[_Label]:
    """Three of A to D, and one other letter set off just as they are, in the missing one's place."""
    missing = set("ABCD") - {label.letter for label in run}
    taken = {(label.row, label.begin) for label in run}
    strays = [
        _Label(row, *match.span(), min(missing), run[0].mark, 2)
        for row in range(run[0].row, min(len(pieces), run[-1].row + 2) if len(run) == 3 and missing else 0)
        for match in _ANY_LABEL.finditer(pieces[row].words)
        if (row, match.start()) not in taken and not pieces[row].cue.rows
    ]
    whole = sorted(run + strays)
    return whole if [label.letter for label in whole] == list("ABCD") else run


def _cut(pieces: list[Piece], run: list[_Label]) -> Found:
    def part(row: int, begin: int = 0, end: int | None = None) -> Piece:
        piece = pieces[row]
        return piece if piece.cue.rows else Piece(piece.cue, piece.skeleton.slice(begin, end))

    first, last = run[0], run[-1]
    before = [*pieces[: first.row], *([part(first.row, 0, first.begin)] if first.begin else [])]
    texts: dict[str, list[Piece]] = {}
    for label, following in pairwise(run):
        rows = range(label.row, following.row + 1)
        cut = (
            part(row, label.end * (row == label.row), following.begin if row == following.row else None)
            for row in rows
        )
        texts[label.letter] = [piece for piece in cut if piece.text.strip()]
    closing, stop = [part(last.row, last.end)], last.row + 1
    others = list(texts.values())
    while stop < len(pieces) and _continues(closing, pieces[stop], others):
        closing.append(pieces[stop])
        stop += 1
    texts[last.letter] = closing
    # A lone figure that floats between two options illustrates the stem.
    floating = []
    if not all(any("▣" in piece.words for piece in own) for own in texts.values()):
        for own in texts.values():
            while len(own) > 1 and own[0].text.strip() and own[-1].cue.is_figure:
                floating.append(own.pop())
    moved = {piece.cue for piece in floating}
    taken = [piece for piece in pieces[first.row + bool(first.begin) : stop] if piece.cue not in moved]
    options = [(letter, joined(texts[letter])) for letter in sorted(texts)]
    return Found(
        options,
        before + sorted(floating, key=lambda p: p.cue.line.source.number),
        taken or [part(first.row)],
        pieces[stop:],
    )


def _continues(closing: list[Piece], piece: Piece, others: list[list[Piece]]) -> bool:
    """Whether the line after the last option is the rest of that option."""
    if piece.cue.part or piece.cue.rows or piece.cue.line.fixed:
        return False
    if not any(own.text.strip() for own in closing):
        return any(others)
    if piece.cue.is_figure:
        return len(closing) == 1 and all(len(own) > 1 and own[-1].cue.is_figure for own in others)
    return piece.role == "option" or (len(closing) == 1 and all(len(own) > 1 for own in others))


def _pictures(piece: Piece) -> list[str]:
    return (
        []
        if piece.cue.rows
        else [piece.skeleton.source(found.start()) for found in re.finditer("▣", piece.words)]
    )


def _bare_letters(piece: Piece) -> str:
    return re.sub(r"[\s.、()▣]", "", piece.words)


def _under_pictures(pieces: list[Piece]) -> Found | None:
    """A row of pictures with a row of bare letters below it, once or twice."""
    options: list[tuple[str, str]] = []
    rows = []
    for row, (above, below) in enumerate(pairwise(pieces)):
        pictures = [] if _bare_letters(above) else _pictures(above)
        if pictures and _bare_letters(below) == LETTERS[len(options) : len(options) + len(pictures)]:
            options += zip(_bare_letters(below), pictures, strict=False)
            rows.append(row)
    if len(options) < 3 or rows[-1] - rows[0] != 2 * (len(rows) - 1):
        return None
    return Found(options, pieces[: rows[0]], pieces[rows[0] : rows[-1] + 2], pieces[rows[-1] + 2 :])


def _beside_pictures(pieces: list[Piece]) -> Found | None:
    """Each picture followed by its letter, or the letters under one picture that holds every option."""
    for row, piece in enumerate(pieces[1:], 1):
        letters, pictures = _bare_letters(piece), _pictures(piece)
        is_under = not pictures and "▣" in pieces[row - 1].words
        if letters in ("ABC", "ABCD") and not piece.cue.rows and (len(pictures) == len(letters) or is_under):
            return Found(
                list(zip(letters, pictures or letters, strict=True)), pieces[:row], [piece], pieces[row + 1 :]
            )
    return None


def _in_boxes(pieces: list[Piece]) -> Found | None:
    """Lines that open with a box to tick, in place of letters."""
    boxed = [(piece, box) for piece in pieces[1:] if not piece.cue.rows and (box := _BOX.match(piece.words))]
    is_choice = re.search(r"\(\s*\)\W*$|的[是有]\W*$", pieces[0].words) and "判断" not in pieces[0].words
    if not is_choice or not 2 < len(boxed) == len(pieces) - 1 <= len(LETTERS):
        return None
    texts = [piece.skeleton.slice(box.end()) for piece, box in boxed]
    return Found(list(zip(LETTERS, texts, strict=False)), pieces[:1], pieces[1:], [])


def _in_table(pieces: list[Piece]) -> Found | None:
    for at, piece in reversed(list(enumerate(pieces))):
        rows = [[Skeleton(cell) for cell in row if cell] for row in piece.cue.rows]
        cells = [cell for row in rows for cell in row]
        # Letters that head rows or columns: the table is needed to read them, so it stays in the stem.
        for heads in (cells, [row[0] for row in rows if row], *rows):
            options = sorted(option for head in heads if (option := _cell_option(head)))
            letters = "".join(letter for letter, _ in options)
            if len(letters) > 2 and LETTERS.startswith(letters):
                if len(options) == len(cells) and all(letter != text for letter, text in options):
                    return Found(options, pieces[:at], [piece], pieces[at + 1 :])
                if not any("_" in other.words.replace("(_)", "") for other in pieces):
                    return Found(options, pieces[: at + 1], [], pieces[at + 1 :])
    return None


def _cell_option(cell: Skeleton) -> tuple[str, str] | None:
    if bare := re.fullmatch(
        r"[\s(]*([A-H])[\s.、)]*", re.sub(r"\\text|[${}]", "", cell.text) if cell.words == "$" else cell.words
    ):
        return bare[1], bare[1]
    label = _LABEL.match(cell.words)
    return (label[1] or label[2], cell.slice(label.end()).replace("<br>", " ").strip()) if label else None
