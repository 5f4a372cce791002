"""Dividing a document into papers, keys and appendices, and finding the title in a paper's front matter."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import Literal

from services.importing.splitting import clutter
from services.importing.splitting.cues import Cues
from services.importing.splitting.key_rows import listed_answers

Kind = Literal["paper", "key", "appendix"]

_KEY_TITLE = re.compile(
    r"(?!.*(?:[。?_]|\(正确答案|[填写涂选].{0,8}答案|答案.{0,3}[填写涂选在是为]))(?:.*(?:参考答案|答案[与及和、]?(?:试题)?(?:解析|详解|精析|评分|提示|要点|部分)"
    r"|评分(?:标准|细则|参考|意见)$|详解详析|解析版|教师版|答案[卷页]?\W*$|答案\(.*\)$).{0,24}|\W*(?i:keys?|answers?|answerkeys?)\W*)"
)
_HAS_KEY = re.compile("[及含附带和有](?:参考|详细)?(?:答案|解析)")
_APPENDIX_TITLE = re.compile(r"[^。,]{0,20}(?:(?:听力|录音)(?:材料|原文|文稿|稿|文本)|细目表)[:\]]?|考点卡片")
_SHEET_TITLE = re.compile(r"[^。,:请在]{0,40}答题[卡卷纸]")
_OF_PAPER = ("question", "stem", "option", "passage")
_FRONT_LINES, _LOOK_BACK = 6, 14


def cut_zones(cues: list[Cues]) -> list[tuple[Kind, list[Cues]]]:
    document, own = _Document(cues), sum(not cue.line.in_key_file for cue in cues)
    return [*document.zones("paper", 0, own), *document.zones("key", own, len(cues))]


def find_title(cues: list[Cues]) -> Cues | None:
    """The line of the front matter that names the paper."""

    front = []
    for cue in cues[:_FRONT_LINES]:
        if cue.number or cue.letter or (cue.heading.weight > 1 and (cue.heading.level or cue.is_notice)):
            break
        is_sentence = cue.has_blank or cue.announces or re.search("[。;?$]|.{71}", cue.words)
        front += [] if is_sentence or cue.fixed or cue.rows or cue.is_figure or cue.is_furniture else [cue]
    named = [cue for cue in front if clutter.names_paper(cue.words)]
    plain = [cue for cue in front if cue in cues[:2] and not (cue.is_notice or cue.asks or cue.numbers)]
    plain = [cue for cue in plain if not (cue.has_options or cue.is_solved or cue.heading.weight > 1)]
    return next(iter([cue for cue in cues if cue.fixed == "title"] or named or plain), None)


def is_key_title(cue: Cues) -> bool:
    words = "".join(cue.words.split())
    is_solution = cue.names or (cue.label_end and cue.said and re.search(r"[:\]]", words))
    is_other = is_solution or cue.rows or cue.number or cue.letter or cue.part or len(words) > 70
    return not is_other and bool(_KEY_TITLE.fullmatch(words))


def is_marking(cue: Cues) -> bool:
    """评分标准 alone may head a key, or a part of one solution."""
    return "评分" in cue.words and len(cue.words) < 7


def _starts_answers(cue: Cues) -> bool:
    return is_key_title(cue) or bool(listed_answers(cue, []))


def _signature(cue: Cues, below: Cues) -> tuple[int, str]:
    """What stays the same when a question is printed again above its solution."""
    text = cue.skeleton.slice(cue.numbers[0].end) + (below.skeleton.text if cue.has_options else "")
    return cue.numbers[0].value, re.sub(r"[(（]\s*[A-H]+\s*[)）]|<.*?>|\W|_", "", text)[:60]


class _Document:
    def __init__(self, cues: list[Cues]) -> None:
        self._cues = cues
        signs = {cue: _signature(cue, below) for cue, below in pairwise([*cues, *cues[-1:]]) if cue.number}
        firsts = {sign: cue for cue, sign in reversed(signs.items())}
        # For each numbered line, where the same question was first printed.
        self._first = {cue: firsts[sign] for cue, sign in signs.items()}
        self._lowest = min((value for value, _ in firsts), default=1)

    def zones(self, kind: Kind, start: int, stop: int) -> Iterator[tuple[Kind, list[Cues]]]:
        while start < stop:
            after, end = self._paper_end(start, stop) if kind == "paper" else self._key_end(start, stop, kind)
            if end > start:
                yield kind, self._cues[start:end]
            kind, start = after, end

    def _paper_end(self, start: int, stop: int) -> tuple[Kind, int]:
        asked: list[Cues] = []
        has_answers = False
        for at, cue in enumerate(self._cues[start:stop], start):
            if cue.fixed not in _OF_PAPER and cue.line.facts is None and (at > start or not start):
                if asked and self._opens_appendix(at, stop):
                    return "appendix", at
                if self._opens_key(at, stop, asked, has_answers):
                    return "key", max(self._with_headings(at, start), start + bool(start))
            has_answers |= cue.is_answer
            is_own = cue.numbers and not (cue.part and asked and not asked[0].part)
            if cue.number or (is_own and (cue.asks or cue.has_options or cue.heading.ordinal)):
                asked.append(cue)
        return "paper", stop

    def _opens_key(self, at: int, stop: int, asked: list[Cues], has_answers: bool) -> bool:
        """`asked` are the numbered lines above, and `has_answers` says that answers stand among them."""
        cue, is_title = self._cues[at], is_key_title(self._cues[at])
        if len(asked) < 2 and not any(earlier.is_evident or earlier.asks_below for earlier in asked):
            return is_title and not _HAS_KEY.search(cue.words) and self._are_answers(at, stop, bool(asked))
        if is_title and (cue.fixed or not cue.label or cue.words[-1] not in ":]" or self._is_headed(at)):
            return not has_answers or (not is_marking(cue) and self._are_answers(at, stop, True))
        first = self._first.get(cue, cue)
        if first is not cue and first is next((c for c in asked if c.is_evident and not c.is_notice), None):
            return cue.is_solved and not first.is_solved
        return not has_answers and len(asked) > 1 and self._opens_untitled_key(at, stop, asked)

    def _opens_untitled_key(self, at: int, stop: int, asked: list[Cues]) -> bool:
        """Without a title, answers are a key only if the paper does not go on below them."""
        cue = self._cues[at]
        named = cue.names * cue.is_answer
        is_entry = cue.answers and cue.numbers[0].value == asked[0].numbers[0].value and not cue.has_options
        is_entry = is_entry or named == 1 or bool(listed_answers(cue, self._cues[at + 1 : at + 2]))
        is_label = cue.is_answer and not named
        if not (is_entry or (is_label and self._are_answers(at, stop, True))):
            return False
        highest = max(earlier.numbers[0].value for earlier in asked)
        below = self._cues[at + 1 : self._key_end(at, stop, "key", only_at_title=True)[1]]
        goes_on = any(c.number and c.number.value > highest and c.is_evident for c in below)
        return not goes_on and not any(self._is_new(c) or (is_label and c.words == cue.words) for c in below)

    def _are_answers(self, at: int, stop: int, has_paper: bool) -> bool:
        """Whether the first numbered lines below a key's title read as its entries."""
        below = self._cues[at : min(stop, at + 40)]
        if any(listed_answers(cue, below[k + 1 : k + 2]) for k, cue in enumerate(below[:6])):
            return True
        if not (numbered := [cue for cue in below if cue.number][:3]):
            return False
        if has_paper:
            starts = self._is_headed(at) or numbered[0].numbers[0].value in (1, self._lowest)
            return starts and not self._is_new(numbered[0])
        asking = [cue for cue in numbered if cue.has_options or cue.asks]
        return numbered[0] not in asking and len(asking) < 2

    def _is_headed(self, at: int) -> bool:
        return any(c.heading.weight >= 2 and c.heading.ordinal == 1 for c in self._cues[at + 1 : at + 2])

    def _is_new(self, cue: Cues) -> bool:
        """A numbered question that has not been asked above."""
        is_question = cue.has_options or (cue.has_blank and not cue.explains)
        return is_question and not cue.answers and self._first.get(cue) is cue

    def _key_end(self, start: int, stop: int, kind: Kind, *, only_at_title: bool = False) -> tuple[Kind, int]:
        for at in range(start + 1, stop):
            cue = self._cues[at]
            if cue.fixed in _OF_PAPER:
                return "paper", self._with_headings(at, start + 1)
            if kind == "appendix":
                if _starts_answers(cue) or (cue.answers and not cue.asks):
                    return "key", self._with_headings(at, start + 1)
            elif not only_at_title and self._opens_appendix(at, stop):
                return "appendix", at
            elif self._is_new(cue) and not cue.line.in_key_file:
                top = self._with_headings(at, start + 1)
                above = [c.words for c in self._cues[top:at] if not c.is_notice]
                is_titled = any(clutter.names_paper(w) or re.match("第.{1,3}[章课]", w) for w in above)
                if is_titled or (not only_at_title and (not start or (top < at and cue.has_options))):
                    return "paper", top
        return kind, stop

    def _with_headings(self, at: int, floor: int) -> int:
        """Where the titles, headings and notices above a line begin."""
        top = at
        for above in range(at - 1, max(floor, at - _LOOK_BACK) - 1, -1):
            cue = self._cues[above]
            is_title = clutter.names_paper(cue.words) and not (cue.numbers or cue.asks or cue.explains)
            if (is_title or (cue.heading.weight >= 2 and not cue.label)) and cue.fixed not in _OF_PAPER:
                top = above
            elif not (cue.is_notice or cue.is_furniture):
                break
        return top

    def _opens_appendix(self, at: int, stop: int) -> bool:
        """A tapescript, a table of what is tested, or an answer sheet, whose numbers have no words."""
        words = "".join(self._cues[at].words.split())
        is_sheet = _SHEET_TITLE.fullmatch(words)
        if self._cues[at].number or not (is_sheet or _APPENDIX_TITLE.fullmatch(words)):
            return False
        below = list(takewhile(lambda cue: not _starts_answers(cue), self._cues[at + 1 : stop]))
        numbered = [cue for cue in below if cue.number]
        if any(cue.is_labelled for cue in below) or not is_sheet:
            return not any(cue.is_labelled or (cue.number and cue.has_options) for cue in below)
        worded = (re.search(r"[^\W\d_]{2}", re.sub("本小?题|满分", "", cue.rest)) for cue in numbered)
        return bool(numbered) and not any(worded)
