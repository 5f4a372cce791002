"""A question's lettered options: one to a line, several to a line, under pictures or in a table."""

import re
from itertools import pairwise, takewhile
from typing import NamedTuple

from services.bank.schemas import CHOICE_TYPES
from services.bank.stems import ANY_CHOICE
from services.importing.splitting.pieces import Block, Passage, Piece, joined
from services.richtext import Skeleton

LETTERS = "ABCDEFGH"

_LABEL = re.compile(r"(?:^[-*+•]\s+)?(?:[(\[](?:选项)?([A-H])[)\]]\.?|([A-H])\s{0,2}([.、:)·]))")
_SMALL_LABEL = re.compile(r"(?<!\S)(?:\(([a-h])\)|([a-h])([.、)]))")
_SET_OFF = r"(?:^|(?<=\t)|(?<=\s\s)|(?<=\s)(?=[B-D][一-鿿]))"
# A letter whose dot is missing or mistyped, or that follows a capital: taken only to complete a list.
_LOOSE_LABEL = re.compile(
    rf"{_SET_OFF}([A-D])(?:[,。]\s*|\s+|(?![A-Za-z.、]))(?=[^\s.、:)])|(?<=[A-Z])([B-D])(\.)(?=\S)"
)
_ANY_LABEL = re.compile(r"(?<!\S)[A-Za-z]\s?[.、](?![a-z.])")
_CLEARING = " )。?;$▣^"
_MARKED = re.compile(r"\s*[(（]正确答案[)）]$")
_BOX = re.compile(r"(?:\(\s*\)|[□○◯☐])\s*(?=\S)")
_ASKS_TO_CHOOSE = re.compile(r"选项|的[是有]|一[项组]是|\([\s▲_A-H]*\)|[a-z] _|_ [a-z]|(?i:which)|\?\s*$")


class Found(NamedTuple):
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


def take_options(block: Block) -> None:
    """Move a question's own options out of the lines that ask it."""
    pieces, is_choice = block.asked, block.section.type in (*CHOICE_TYPES, ANY_CHOICE)
    if any(piece.cue.fixed == "option" for piece in pieces):
        found: Found | None = _as_given(pieces)
    else:
        found = _find(pieces, is_asked=is_choice or any(_ASKS_TO_CHOOSE.search(p.words) for p in pieces))
        found = found or (_circled(pieces) if is_choice else None)
        is_parted = found and any(piece.cue.part for piece in [*found.taken, *found.after])
        found = found if found and not is_parted and (is_choice or _are_own(found)) else None
    for piece in pieces:
        if piece.cue.line.role in ("stem", "option"):
            piece.cue.line.role = "option" if found and piece in found.taken else "stem"
    if found:
        block.options = [(letter, _MARKED.sub("", text)) for letter, text in found.options]
        block.asked = found.before + found.after
        if marked := "".join(letter for letter, text in found.options if _MARKED.search(text)):
            block.solutions.append([Piece(block.start, marked, "answer")])
        if after := [p.cue for p in found.after if not (p.cue.is_figure or p.is_table or p.cue.fixed)]:
            block.warn("text_after_options", after)
        if found.is_mended:
            block.warn("option_letter")


def take_shared(passage: Passage, position: int) -> list[tuple[str, str]]:
    """Move the options that its gaps share out of a passage. A speaker's `A:` is none."""
    offered = [p for p in passage.pieces if p.cue.letter and not p.cue.gaps and ":" not in p.words[:3]]
    found = _find(offered, is_asked=False)
    for piece in found.taken if found else ():
        passage.pieces = [other for other in passage.pieces if other is not piece]
        piece.cue.line.role, piece.cue.line.position = "option", position
    return found.options if found else []


def _are_own(found: Found) -> bool:
    """Lettered choices inside a part, a choice of tasks, or a list of things to use, are not options."""
    if len(found.options) < 3 and not any(piece.text for piece in found.before):
        return False
    if any("_" in piece.words for piece in found.after if not piece.cue.inline):
        return False  # a list of apparatus or substances, which the blanks below draw on
    is_inline = any(piece.cue.inline for piece in found.taken[:1])
    if is_inline and re.search(r"[。，,].*(?:求|写出|填空|_|？)", found.options[-1][1]):
        return False  # a list within the sentence, which goes on to ask
    parts = [piece for piece in found.before if re.match(r"\(\d\)", piece.words)]
    if not parts or all(re.search(r"[(（]\d[)）]|\d\s*个", text) for _, text in found.options):
        return True
    parts_ask = any(piece.cue.asks or re.search("填[字序标]|选择", piece.words) for piece in parts)
    sums_up = found.before[-1].words.startswith(("其中", "以上", "上述"))
    return (sums_up or not parts_ask) and not any("_" in piece.words for piece in found.before)


def _find(pieces: list[Piece], *, is_asked: bool) -> Found | None:
    """`is_asked` says that a choice is expected, so that less plain forms count."""
    found = _under_pictures(pieces) or _in_text(pieces, is_asked)
    return found or (_in_table(pieces) or _beside_pictures(pieces) or _in_boxes(pieces) if is_asked else None)


def _as_given(pieces: list[Piece]) -> Found:
    """Lines that a person or a list marked as options are options, with letters or without."""
    taken = [piece for piece in pieces if piece.role == "option"]
    options: list[tuple[str, str]] = []
    for piece in taken:
        facts = piece.cue.line.facts
        labels = [] if facts is not None else [label for label in _labels([piece], _LABEL) if label.clearance]
        if labels and labels[0].begin == 0:
            options += _cut([piece], labels).options
        elif options and not piece.cue.fixed:
            options[-1] = options[-1][0], f"{options[-1][1]}\n{piece.text}"
        else:
            options.append(((facts or {}).get("label", ""), piece.text))
    if len({letter for letter, _ in options if letter}) < len(options):
        options = [(chr(ord("A") + at), text) for at, (_, text) in enumerate(options)]
    return Found(sorted(options), [piece for piece in pieces if piece not in taken], taken, [])


def _labels(pieces: list[Piece], pattern: re.Pattern[str]) -> list[_Label]:
    labels = []
    for row, piece in enumerate(pieces):
        words = "" if piece.cue.fixed == "stem" else piece.skeleton.words
        for match in pattern.finditer(words):
            lead, mark = words[max(0, match.start() - 2) : match.start()], match[3] or "()"
            letter, is_wide = (match[1] or match[2]).upper(), not lead.strip() or lead[-1] == "\t"
            names_points = mark == "、" and re.match(r"[A-H](?:[、和与两三四]|\s*两)", words[match.end() :])
            is_in_word = re.search("[A-Z∠△]$", lead) or (mark == ")" and lead[-1:].strip())
            if pattern is _LOOSE_LABEL and not re.fullmatch(r"[A-H\s]+", words):
                labels.append(_Label(row, *match.span(), letter, match[3] or "", 2 * bool(match[1])))
            elif pattern is not _LOOSE_LABEL and not is_in_word and (is_wide or not names_points):
                labels.append(_Label(row, *match.span(), letter, mark, 2 * is_wide or lead[-1] in _CLEARING))
    return labels


def _in_text(pieces: list[Piece], is_asked: bool) -> Found | None:
    labels = _labels(pieces, _LABEL)
    run = _best_run(labels)
    if len(run) < 4:
        longer = _best_run(sorted({x[:2]: x for x in _labels(pieces, _LOOSE_LABEL) + labels}.values()))
        is_whole = LETTERS.startswith("".join(sorted(label.letter for label in longer)))
        is_likely = is_asked or sum(label.mark != "" for label in longer) > 1
        run = longer if len(longer) > max(len(run), 2) and is_whole and is_likely else run
    if not run and is_asked and not any(piece.cue.part for piece in pieces):
        run = _best_run(_labels(pieces, _SMALL_LABEL))
        run = run if len(run) > 2 and not any("_" in piece.words for piece in pieces[run[0].row :]) else []
    # Sentences that open with A、B, then B、C, name substances or points.
    if all(x.mark == "、" and pieces[x.row].words.startswith(chr(ord(x.letter) + 1), x.end) for x in run):
        return None
    whole = _with_mistyped(pieces, run) if len(run) == 3 else run
    return _cut(pieces, whole)._replace(is_mended=whole != run)


def _best_run(labels: list[_Label]) -> list[_Label]:
    firsts = [label for label in labels if label.letter == "A"]
    runs = [_run(first, [label for label in labels if label > first]) for first in firsts[:20]]
    # Two letters run into a sentence are more likely its words than options.
    runs = [run for run in runs if run[2:] or (run[1:] and run[1].clearance and run[0].clearance == 2)]
    run = max(reversed(runs), key=lambda run: (len(run), run[0].clearance), default=[])
    has_rival = any(other[0].clearance == 2 and (other[-1] < run[0] or other[0] > run[-1]) for other in runs)
    return [] if has_rival else run


def _run(first: _Label, later: list[_Label]) -> list[_Label]:
    """The labels that go with an A, in the order they stand, which in two columns is A C B D."""
    later = list(takewhile(lambda label: label.letter != "A" or label.clearance < 2, later))
    alike = [x for x in later if x.mark == first.mark and (first.clearance or x.row == first.row)]
    run = [first]
    for letter in LETTERS[1:]:
        is_next = ord(letter) == ord(run[-1].letter) + 1
        least = (min(x.clearance for x in run[-2:]) if letter > "D" else 0) if is_next else 2 + (letter > "D")
        named = [label for label in later if label.letter == letter and label.clearance >= least]
        if fitting := [x for x in named if x.clearance == 2 or (x in alike and (x > run[-1] or x.clearance))]:
            run.append(max(fitting, key=lambda label: label.clearance))
    return sorted(run)


def _with_mistyped(pieces: list[Piece], run: list[_Label]) -> list[_Label]:
    """Three of A to D, and one other letter set off just as they are, in the missing one's place."""
    missing, labels = min(set("ABCD") - {x.letter for x in run}), {label[:2]: label for label in run}
    for row, piece in list(enumerate(pieces))[run[0].row : run[-1].row + 2]:
        for match in _ANY_LABEL.finditer(piece.skeleton.words):
            labels.setdefault((row, match.start()), _Label(row, *match.span(), missing, run[0].mark, 2))
    whole = sorted(labels.values())
    return whole if [label.letter for label in whole] == list("ABCD") else run


def _cut(pieces: list[Piece], run: list[_Label]) -> Found:
    def part(row: int, begin: int = 0, end: int | None = None) -> Piece:
        piece = pieces[row]
        return piece if piece.is_table else Piece(piece.cue, piece.skeleton.slice(begin, end))

    first, last = run[0], run[-1]
    texts = []
    for label, after in pairwise(run):
        rows = range(label.row, after.row + 1)
        cut = (part(r, label.end * (r == label.row), after.begin if r == after.row else None) for r in rows)
        texts.append([piece for piece in cut if piece.text.strip()])
    closing, stop = [part(last.row, last.end)], last.row + 1
    while stop < len(pieces) and _continues(closing, pieces[stop], texts):
        closing, stop = [*closing, pieces[stop]], stop + 1
    texts.append(closing)
    # A lone figure that floats between two options illustrates the stem.
    floating: list[Piece] = []
    for own in [] if all(any("▣" in piece.words for piece in own) for own in texts) else texts[::-1]:
        while len(own) > 1 and own[0].text.strip() and own[-1].cue.is_figure:
            floating.insert(0, own.pop())
    before = [*pieces[: first.row], *([part(first.row, 0, first.begin)] if first.begin else []), *floating]
    taken = [p for p in pieces[first.row + bool(first.begin) : stop] if p.cue not in {b.cue for b in before}]
    options = sorted((label.letter, joined(own)) for label, own in zip(run, texts, strict=True))
    return Found(options, before, taken or [part(first.row)], pieces[stop:])


def _continues(closing: list[Piece], piece: Piece, others: list[list[Piece]]) -> bool:
    """Whether the line after the last option is the rest of that option."""
    if piece.cue.part or piece.cue.rows or piece.cue.fixed:
        return False
    if not any(own.text.strip() for own in closing):
        return any(others)
    if piece.cue.is_figure:
        return len(closing) == 1 and all(len(own) > 1 and own[-1].cue.is_figure for own in others)
    return piece.role == "option" or (len(closing) == 1 and all(len(own) > 1 for own in others))


def _pictures(piece: Piece) -> list[str]:
    return [piece.skeleton.source(found.start()) for found in re.finditer("▣", piece.skeleton.words)]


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
            options = list(zip(letters, pictures or letters, strict=True))
            return Found(options, pieces[:row], [piece], pieces[row + 1 :])
    return None


def _circled(pieces: list[Piece]) -> Found | None:
    """Primary schools number their choices ①②③, below a stem with a bracket."""
    found = [(row, m) for row, p in enumerate(pieces) for m in re.finditer(r"[①-④][.、]?", p.skeleton.words)]
    run = [_Label(row, *m.span(), LETTERS[ord(m[0][0]) - ord("①")], "", 2) for row, m in found]
    is_whole = "".join(label.letter for label in run) in ("ABC", "ABCD")
    return _cut(pieces, run) if is_whole and run[0].row and pieces[0].cue.has_blank else None


def _in_boxes(pieces: list[Piece]) -> Found | None:
    """Lines that open with a box to tick, in place of letters."""
    boxed = [(piece, box) for piece in pieces[1:] if not piece.cue.rows and (box := _BOX.match(piece.words))]
    is_boxed = 2 < len(boxed) == len(pieces) - 1 <= len(LETTERS)
    if not is_boxed or not re.fullmatch(r"(?!.*判断).*(?:\(\s*\)|的[是有])\W*", pieces[0].words):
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
    words = re.sub(r"\\text|[${}]", "", cell.text) if cell.words == "$" else cell.words
    if bare := re.fullmatch(r"[\s(]*([A-H])[\s.、)]*", words):
        return bare[1], bare[1]
    label = _LABEL.match(cell.words)
    return (label[1] or label[2], cell.slice(label.end()).replace("<br>", " ").strip()) if label else None
