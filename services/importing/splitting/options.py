"""Finding a question's lettered options: one to a line, several to a line, under pictures or in a table."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from services.importing.splitting.lines import (
    PART,
    PICTURE,
    Line,
    is_figure,
    is_table,
    join,
    masked,
    plain,
    table_rows,
    table_spans,
)
from services.importing.splitting.model import Option

LETTERS = "ABCDEFGH"

_LABEL = re.compile(r"[(（]([A-H])[)）][.．]?|([A-H])[ \u00a0]?([.．、:：)）])")
# A letter whose dot is missing or mistyped, or that follows a capital: taken only to complete a list.
_LOOSE_LABEL = re.compile(
    r"(?:^|(?<=[\t\u3000])|(?<=\s\s))([A-D])(?:[，,。]\s*|\s+|(?![A-Za-z.．、]))(?=[^\s.．、:：)）])"
    r"|(?<=[A-Z])([B-D])．(?=\S)"
)
_BARE_LABEL = re.compile(r"[\s$(（]*(?:\\text\{)?([A-H])[\s$}.．、)）]*")


@dataclass
class Found:
    """`before` and `after` are the lines on either side of the options."""

    options: list[Option]
    before: list[Line]
    after: list[Line]


class _Label(NamedTuple):
    row: int
    begin: int
    end: int
    letter: str
    mark: str
    # 2 at the start of a line or after a wide gap, 1 after a space or bracket, 0 against other text.
    clearance: int


def find_options(lines: list[Line]) -> Found | None:
    return _under_pictures(lines) or _in_text(lines) or _in_table(lines) or _beside_pictures(lines)


def _labels(lines: list[Line]) -> list[_Label]:
    labels = []
    for row, line in enumerate(lines):
        text = "" if is_table(line.text) else masked(line.text)
        for match in _LABEL.finditer(text):
            lead = text[max(0, match.start() - 2) : match.start()]
            if re.search("[A-Z∠△]$", lead) or (match[3] in (")", "）") and lead[-1:].strip()):
                continue
            wide = not lead.strip() or lead[-1] in "\t\u3000"
            clearance = 2 if wide else int(lead[-1].isspace() or lead[-1] in ")）。？?；;\ufffc")
            mark = {"．": ".", "：": ":", "）": ")", None: "()"}.get(match[3], match[3])
            # "A、B两点" names points.
            if wide or not (mark == "、" and re.match(r"[A-H](?:[、和与两三四]|\s*两)", text[match.end() :])):
                labels.append(_Label(row, match.start(), match.end(), match[1] or match[2], mark, clearance))
    return labels


def _loose_labels(lines: list[Line]) -> list[_Label]:
    return [
        _Label(
            row, match.start(), match.end(), match[1] or match[2], "" if match[1] else ".", 2 * bool(match[1])
        )
        for row, line in enumerate(lines)
        if not is_table(line.text) and not re.fullmatch(r"[A-H\s]+", line.text)
        for match in _LOOSE_LABEL.finditer(masked(line.text))
    ]


def _in_text(lines: list[Line]) -> Found | None:
    labels = _labels(lines)
    run = _best_run(labels)
    if len(run) < 4 and (loose := _loose_labels(lines)):
        longer = _best_run(sorted(labels + loose))
        letters = "".join(sorted(label.letter for label in longer))
        marked = sum(bool(label.mark) for label in longer)
        if len(longer) > max(len(run), 2) and LETTERS.startswith(letters):
            stem = lines[: longer[0].row + 1]
            is_english_gap = any(re.search("[a-z] ___|___ [a-z]", line.text) for line in stem)
            run = longer if marked > 1 or is_english_gap or _asks_to_choose(stem) else run
    # Sentences that open with A、B, then B、C, name substances or points.
    if all(x.mark == "、" and lines[x.row].text.startswith(chr(ord(x.letter) + 1), x.end) for x in run):
        return None
    return _cut(lines, run)


def _best_run(labels: list[_Label]) -> list[_Label]:
    firsts = [label for label in labels if label.letter == "A"]
    runs = [_run(first, [label for label in labels if label > first]) for first in firsts[:20]]
    # Two letters run into a sentence are more likely its words than options.
    runs = [
        run
        for run in runs
        if len(run) > 2 or (len(run) == 2 and min(x.clearance for x in run) > 0 and run[0].clearance == 2)
    ]
    if not runs:
        return []
    run = max(reversed(runs), key=lambda run: (len(run), run[0].clearance))
    if any(other[0].clearance == 2 and (other[-1] < run[0] or other[0] > run[-1]) for other in runs):
        return []  # several lists, each of which belongs to a part
    return run


def _run(first: _Label, later: list[_Label]) -> list[_Label]:
    """The labels that go with an A, in the order they stand, which in two columns is A C B D."""
    stop = next((label for label in later if label.letter == "A" and label.clearance == 2), None)
    later = [label for label in later if stop is None or label < stop]
    run = [first]
    for letter in LETTERS[1:]:
        fitting = [
            label
            for label in later
            if label.letter == letter
            and (label.clearance == 2 or (label.mark == first.mark and label > run[-1]))
            and (first.clearance > 0 or label.row == first.row or label.clearance == 2)
            and (
                letter <= "D" or label.clearance >= min(run[-1].clearance, run[1].clearance)
                if run[1:]
                else True
            )
        ]
        if ord(letter) - ord(run[-1].letter) > 1:
            fitting = [label for label in fitting if label.clearance == 2 and letter <= "D"]
        if fitting:
            run.append(max(fitting, key=lambda label: label.clearance))
    return sorted(run)


def _cut(lines: list[Line], run: list[_Label]) -> Found:
    first, last = run[0], run[-1]
    lead = lines[first.row].text[: first.begin].rstrip()
    before = lines[: first.row] + ([Line(lines[first.row].number, lead)] if lead else [])
    texts: dict[str, list[str]] = {}
    for label, following in pairwise(run):
        rows = [line.text for line in lines[label.row : following.row + 1]]
        rows[-1] = rows[-1][: following.begin]
        rows[0] = rows[0][label.end :]
        texts[label.letter] = [row for row in rows if row.strip()]
    after = lines[last.row + 1 :]
    closing = [lines[last.row].text[last.end :]]
    while after and _continues(closing, after[0].text, list(texts.values())):
        closing.append(after.pop(0).text)
    texts[last.letter] = closing
    # A lone figure that floats between two options illustrates the stem.
    if not all(any(PICTURE.search(row) for row in rows) for rows in texts.values()):
        for rows in texts.values():
            while len(rows) > 1 and rows[0].strip() and PICTURE.fullmatch(rows[-1]):
                before.append(Line(lines[first.row].number, rows.pop()))
    return Found([Option(letter, join(texts[letter])) for letter in sorted(texts)], before, after)


def _continues(closing: list[str], text: str, others: list[list[str]]) -> bool:
    """Whether the line after the last option is the rest of that option."""
    if PART.match(text) or is_table(text):
        return False
    if not "".join(closing).strip():
        return any(others)
    if is_figure(text):
        return len(closing) == 1 and all(len(rows) > 1 and is_figure(rows[-1]) for rows in others)
    words = plain(masked(closing[-1])).replace("\ufffc", "")
    return len(words) >= 32 and not re.search(r"[。.!?！？”)）]$", words) and len(text) < len(words)


def _under_pictures(lines: list[Line]) -> Found | None:
    """A row of pictures with a row of bare letters below it, once or twice."""
    options: list[Option] = []
    rows = []
    for row, (above, below) in enumerate(pairwise(lines)):
        pictures, letters = PICTURE.findall(above.text), re.sub(r"[\s.．、()（）]", "", below.text)
        expected = LETTERS[len(options) : len(options) + len(pictures)]
        if pictures and letters == expected and not plain(above.text):
            options += map(Option, letters, pictures)
            rows.append(row)
    if len(options) < 3 or rows[-1] - rows[0] != 2 * (len(rows) - 1):
        return None
    return Found(options, lines[: rows[0]], lines[rows[-1] + 2 :])


def _beside_pictures(lines: list[Line]) -> Found | None:
    """Each picture followed by its letter, or the letters under one picture that holds every option."""
    for row, line in enumerate(lines[1:], 1):
        if re.sub(r"[\s.．、()（）]", "", plain(line.text)) not in ("ABC", "ABCD"):
            continue
        letters, pictures = re.findall("[A-D]", plain(line.text)), PICTURE.findall(line.text)
        if len(pictures) == len(letters):
            return Found(list(map(Option, letters, pictures)), lines[:row], lines[row + 1 :])
        if not pictures and PICTURE.search(lines[row - 1].text) and _asks_to_choose(lines[:row]):
            return Found(list(map(Option, letters, letters)), lines[:row], lines[row + 1 :])
    return None


def _in_table(lines: list[Line]) -> Found | None:
    for span in reversed(table_spans(lines)):
        rows = table_rows([lines[at].text for at in span])
        cells = [cell.replace("<br>", " ") for row in rows for cell in row if cell]
        whole = _in_text([Line(0, cell) for cell in cells]) if all(map(_LABEL.match, cells)) else None
        if whole and all(option.text for option in whole.options):
            return Found(whole.options, lines[: span.start], lines[span.stop :])
        # Letters that head rows or columns: the table is needed to read them, so it stays in the stem.
        for heads in ([row[0] for row in rows if row], *rows, cells):
            options = [option for head in heads if (option := _heading_option(plain(head)))]
            letters = "".join(option.label for option in options)
            asks = any("___" in line.text for line in lines)
            if len(letters) > 2 and LETTERS.startswith(letters) and not asks and _asks_to_choose(lines):
                return Found(options, lines[: span.stop], lines[span.stop :])
    return None


def _heading_option(cell: str) -> Option | None:
    if bare := _BARE_LABEL.fullmatch(cell):
        return Option(bare[1], bare[1])
    label = _LABEL.match(cell)
    return Option(label[1] or label[2], cell[label.end() :].strip()) if label else None


def _asks_to_choose(lines: list[Line]) -> bool:
    return any(re.search(r"选项|的是|一[项组]是|[(（][\s▲]*[)）]", line.text) for line in lines)
