"""Dividing a document into papers, keys and appendices, and finding the title in a paper's front matter."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from services.importing.splitting import clutter
from services.importing.splitting.cues import Cues
from services.importing.splitting.key_rows import listed_answers

Kind = Literal["paper", "key", "appendix"]

_KEY_TITLE = re.compile(
    r"(?!.*(?:[。?_]|[填写涂选].{0,8}答案|答案.{0,3}[填写涂选在是为]))(?:.*(?:参考答案|答案[与及和、]?(?:试题)?(?:解析|详解|精析|评分|提示|要点|部分)"
    r"|评分(?:标准|细则|参考|意见)$|详解详析|解析版|教师版|答案[卷页]?\W*$|答案\(.*\)$).{0,24}|\W*(?i:keys?|answers?|answerkeys?)\W*)"
)
_HAS_KEY_TOO = re.compile("[及含附带和有](?:参考|详细)?(?:答案|解析)")
_APPENDIX_TITLE = re.compile(r"[^。,]{0,20}(?:(?:听力|录音)(?:材料|原文|文稿|稿|文本)|细目表)[:\]]?")
_SHEET_TITLE = re.compile(r"[^。,:请在]{0,40}答题[卡卷纸]")
_OF_PAPER = ("question", "stem", "option", "passage")
_FRONT_LINES = 6
_LOOK_BACK = 14


@dataclass
class Zone:
    kind: Kind
    cues: list[Cues]


def cut_zones(cues: list[Cues]) -> list[Zone]:
    paper = [cue for cue in cues if not cue.line.in_key_file]
    document = _Document(cues)
    zones = [*document.zones("paper", 0, len(paper)), *document.zones("key", len(paper), len(cues))]
    return [zone for zone in zones if zone.cues]


def find_title(cues: list[Cues]) -> Cues | None:
    """The line of the front matter that names the paper."""
    front = []
    for cue in cues[:_FRONT_LINES]:
        if cue.number or cue.letter or (cue.heading.weight > 1 and (cue.heading.level or cue.is_notice)):
            break
        is_line = cue.rows or cue.is_figure or cue.is_furniture or cue.announces or cue.line.fixed
        if not is_line and len(cue.words) <= 70 and not re.search(r"[。;?_$]|\(\s*\)", cue.words):
            front.append(cue)
    named = [cue for cue in front if clutter.names_paper(cue.words)]
    plain = [cue for cue in front if cue in cues[:2] and not (cue.is_notice or cue.asks or cue.numbers)]
    plain = [cue for cue in plain if not (cue.has_options or cue.is_solved or cue.heading.weight > 1)]
    given = [cue for cue in cues if cue.line.fixed == "title"]
    return next(iter(given or named or plain), None)


def is_key_title(cue: Cues) -> bool:
    words = "".join(cue.words.split()).lstrip("#")
    says_more = cue.label is not None and cue.words[cue.label.end :].strip() and cue.label.end > 0
    is_line = cue.rows or cue.number or cue.letter or cue.part or len(words) > 70
    return (
        not is_line
        and not (says_more and ":" in words)
        and bool(_KEY_TITLE.fullmatch(words))
        and not (cue.label and cue.label.of)
    )


def _signature(cue: Cues, below: Cues | None) -> tuple[int, str]:
    """What stays the same when a question is printed again above its solution."""
    number = cue.numbers[0]
    text = cue.skeleton.slice(number.end) + (below.skeleton.text if below and cue.has_options else "")
    return number.value, re.sub(r"[(（]\s*[A-H]+\s*[)）]|<.*?>|\W|_", "", text)[:60]


class _Document:
    def __init__(self, cues: list[Cues]) -> None:
        self._cues = cues
        below = [*cues[1:], None]
        self._signs = {at: _signature(cue, below[at]) for at, cue in enumerate(cues) if cue.number}
        self._first_at: dict[tuple[int, str], int] = {}
        for at, sign in self._signs.items():
            self._first_at.setdefault(sign, at)

    def zones(self, kind: Kind, start: int, stop: int) -> Iterator[Zone]:
        while start < stop:
            following, end = (self._paper_end if kind == "paper" else self._key_end)(start, stop, kind)
            yield Zone(kind, self._cues[start:end])
            kind, start = following, end

    def _paper_end(self, start: int, stop: int, _: Kind) -> tuple[Kind, int]:
        asked: list[Cues] = []
        labels = 0
        for at in range(start, stop):
            cue = self._cues[at]
            if cue.line.fixed not in _OF_PAPER and cue.line.facts is None and (at > start or not start):
                if asked and self._opens_appendix(at, stop):
                    return "appendix", at
                if self._opens_key(at, stop, asked, is_first_label=not labels):
                    return "key", max(self._with_headings(at, start), start + bool(start))
            labels += bool(cue.label and cue.label.role == "answer" and not cue.label.weak)
            is_part = cue.part and asked and not asked[0].part
            if cue.number or (
                cue.numbers and not is_part and (cue.asks or cue.has_options or cue.heading.ordinal)
            ):
                asked.append(cue)
        return "paper", stop

    def _opens_key(self, at: int, stop: int, asked: list[Cues], *, is_first_label: bool) -> bool:
        cue = self._cues[at]
        is_title = is_key_title(cue)
        if not any(earlier.is_evident or earlier.asks_below for earlier in asked) and len(asked) < 2:
            return (
                is_title and not _HAS_KEY_TOO.search(cue.words) and self._are_answers(at, stop, bool(asked))
            )
        if is_title and (cue.line.fixed or not cue.label or cue.words.strip()[-1] not in ":]"):
            is_in_solution = "评分" in cue.words and len(cue.words) < 7 and not is_first_label
            return not is_in_solution and (is_first_label or self._are_answers(at, stop, True))
        if at in self._signs and self._first_at[self._signs[at]] < at:
            first = self._cues[self._first_at[self._signs[at]]]
            if first is next(
                (earlier for earlier in asked if earlier.is_evident and not earlier.is_notice), None
            ):
                return cue.is_solved and not first.is_solved
        # Without a title, answers are a key only if the paper does not go on below them.
        named = cue.label.of if cue.label and cue.label.role == "answer" else 0
        is_entry = cue.answers and cue.numbers[0].value == asked[0].numbers[0].value and not cue.has_options
        is_entry = is_entry or bool(listed_answers(cue, self._cues[at + 1 : at + 2])) or named == 1
        is_label = bool(cue.label and not cue.label.weak and cue.label.role == "answer" and not named)
        if (
            not is_first_label
            or len(asked) < 2
            or not (is_entry or (is_label and self._are_answers(at, stop, True)))
        ):
            return False
        highest = max(earlier.numbers[0].value for earlier in asked)
        for below in range(at + 1, self._key_end(at, stop, "key", only_at_title=True)[1]):
            later = self._cues[below]
            if later.number and (
                self._is_fresh(below) or (later.number.value > highest and later.is_evident)
            ):
                return False
            if is_label and later.words == cue.words:
                return False
        return True

    def _are_answers(self, at: int, stop: int, has_paper: bool) -> bool:
        """Whether the first numbered lines below a key's title read as its entries."""
        below = self._cues[at : min(stop, at + 40)]
        if any(listed_answers(cue, below[k + 1 : k + 2]) for k, cue in enumerate(below[:6])):
            return True
        numbered = [k for k, cue in enumerate(below, at) if cue.number][:3]
        if has_paper:
            first = numbered and self._signs[numbered[0]][0] in (
                1,
                min(value for value, _ in self._signs.values()),
            )
            is_headed = any(cue.heading.weight > 2 and cue.heading.ordinal == 1 for cue in below[1:2])
            return bool(numbered and (first or is_headed)) and not self._is_fresh(numbered[0])
        asking = [k for k in numbered if self._cues[k].has_options or self._cues[k].asks]
        return bool(numbered) and numbered[0] not in asking and len(asking) < 2

    def _is_fresh(self, at: int) -> bool:
        """A question that has not been asked above."""
        cue = self._cues[at]
        is_question = cue.has_options or (re.search(r"_|\(\s*\)|\?\s*$", cue.rest) and not cue.explains)
        return bool(is_question) and not cue.answers and self._first_at[self._signs[at]] == at

    def _key_end(self, start: int, stop: int, kind: Kind, *, only_at_title: bool = False) -> tuple[Kind, int]:
        is_above_paper = not start
        in_file = self._cues[start].line.in_key_file
        for at in range(start + 1, stop):
            cue = self._cues[at]
            if cue.line.fixed in _OF_PAPER:
                return "paper", self._with_headings(at, start + 1)
            if kind == "appendix":
                if is_key_title(cue) or listed_answers(cue, []) or (cue.answers and not cue.asks):
                    return "key", self._with_headings(at, start + 1)
            elif self._opens_appendix(at, stop) and not only_at_title:
                return "appendix", at
            if cue.number and not in_file and self._is_fresh(at):
                top = self._with_headings(at, start + 1)
                is_titled = any(
                    clutter.names_paper(above.words) for above in self._cues[top:at] if not above.is_notice
                )
                is_plain = (
                    kind == "key" and not only_at_title and (is_above_paper or (top < at and cue.has_options))
                )
                if (is_titled and kind == "key") or is_plain:
                    return "paper", top
        return kind, stop

    def _with_headings(self, at: int, floor: int) -> int:
        """Where the titles, headings and notices above a line begin."""
        top = at
        for above in range(at - 1, max(floor, at - _LOOK_BACK) - 1, -1):
            cue = self._cues[above]
            is_heading = cue.heading.weight > 1.9 and not cue.label
            if (
                is_heading
                or (clutter.names_paper(cue.words) and not cue.numbers and not cue.asks and not cue.explains)
            ) and cue.line.fixed not in _OF_PAPER:
                top = above
            elif not (cue.is_notice or cue.is_furniture):
                break
        return top

    def _opens_appendix(self, at: int, stop: int) -> bool:
        """A tapescript, a table of what is tested, or an answer sheet, whose numbers have no words."""
        words = "".join(self._cues[at].words.split())
        is_sheet = _SHEET_TITLE.fullmatch(words)
        if (
            len(words) > 50
            or (self._cues[at].numbers[:1] and self._cues[at].number)
            or not (is_sheet or _APPENDIX_TITLE.fullmatch(words))
        ):
            return False
        numbered = False
        for cue in self._cues[at + 1 : stop]:
            if is_key_title(cue) or listed_answers(cue, []):
                break
            if (cue.label and not cue.label.weak) or (cue.number and cue.has_options and not is_sheet):
                return False
            if is_sheet and cue.number and re.search(r"[^\W\d_]{2}", re.sub("本小?题|满分", "", cue.rest)):
                return False
            numbered = numbered or bool(cue.number)
        return numbered or not is_sheet
