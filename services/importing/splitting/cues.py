"""What each line looks like. Cues are evidence for the decoder; none of them decides alone."""

import re

from services.bank.stems import opens_with_tag
from services.importing.splitting import clutter
from services.importing.splitting.headings import Section, read_heading
from services.importing.splitting.labels import CONCLUSION, LETTERS, Label, read_label
from services.importing.splitting.numbers import BULLET, read_numbers
from services.importing.splitting.roles import PaperLine
from services.richtext import Skeleton, parse

_OPTION = re.compile(
    rf"{BULLET}(?:[(\[](?:选项)?([A-H])[)\]]|([A-H])\s{{0,2}}[.、:)·]|([A-D])(?=[\s,$▣]|[一-鿿].*\s[B-D]))"
)
_ASKS = re.compile(
    r"[_?]|\([\s▲]*\)|(?<![要可需追请])求(?![得出解])|求出|证明|(?:^|[,。;:)\s])(?:请|试[^题卷验剂管]|计算|化简|解(?:下列)?(?:方程|不等式))"
    r"|写出|简[述要析]|说明理由|画出|[说谈想算][一]?[说谈想算]|概括|[的项组]是\s*:?\s*$|[为是于有]\s*$|多少|什么|哪|如何|回答|为题"
)
_EXPLAINS = re.compile(
    r"故[选答本A-D]|^故|所以|[∴∵]|[本此]题|考查|可[知得]|解得|[A-D]项?\s*(?:正确|错误|不?符合)|句意|综上|[;,](?:正确|错误)"
)
_REFERS = re.compile(
    r"文中|[上本全选短原]文|文[段章]|语段|材料|上[述图表面]|[①-⑩]处|[画划]线|加点|作者|[这本]首?[诗词]|小说|自然段|第.段"
    r"|(?i:passage|the text|writer|author|paragraph)"
)
SCOPE = re.compile(
    r"(?:(?:完成|回答|做|作答)[^。\d]{0,6}|^\(?第?(?=[\d\W]{3,9}题(?:基于|共用)))(\d{1,3})\s*题?\s*"
    r"(?:[-—–~至到、和]+\s*第?\s*(\d{1,3})\s*)?(?:[两三四五]个?)?小?题"
)
ANNOUNCES = re.compile(r"(?:完成|回答)(?:(?:下面|下列|以下|后面|文后)的?(?:小题|各题|各小题|题目)|小题|各题)")
_POINTS_UP = re.compile(r"据此|根据(?:以上|上述|材料)|读图|请?(?:完成|回答)")
_OPENS_TEXT = re.compile(
    r"\(?[A-E]\)?$|(?i:passage|text)\s*\w{1,5}$|\([一二三四五六]\)|\[题组题\]"
    r"|(?:[A-E][、.)]\s*)?(?:请?(?:认真|仔细)?阅读|读(?:下面的?)?短文|根据短文|Read )"
)
_GAP = re.compile(
    r"_\s*\(?(\d{1,3})\)?\s*\.?\s*_|(?<![\w.])\(?(\d{1,3})\)?\s*\.?\s*_|(?:^|(?<=\s\s)|(?<=\t))(\d\d)(?=\s\s|\s?\t|$)"
)
_TERSE = re.compile(
    rf"[-—]?\s*\(?{LETTERS}\)?(?:[\s.。;,]*$|[\s。;,]+[^\x00-\x7f]|\s*\[)|(?:[√×对错略]|正确|错误)(?:[\s.。;]|$)"
)
_FIGURE = re.compile(r"(?:[\s()▣甲乙丙丁]|图\s*[\w-]{0,4}|第\s*\d+\s*题)*+")
_FIGURE_NAME = re.compile(r"\((?:例|变式|.*图)[^_]{0,8}\)")
_EXPORT_TAG = re.compile(r"\[题(?:[干文目]|(组题))\]\s*")
_BADGE_HEIGHT = 32


class Cues:
    # The skeleton's words; of a table, its cells' words with spaces between.
    words: str
    # What the lines below show, up to the next numbered one.
    has_options = is_solved = asks_below = demands_below = False
    # How many characters of running text start here, and whether the question after them speaks of a text.
    prose, is_referred_to = 0, False
    # It is the material of a 据此完成3～4题 that stands on its own below.
    is_material = False
    # It is in the numbered list under 注意事项, or in the worked sample under an instruction.
    is_listed_notice = False
    # A small picture before the words of its paragraph, and those words.
    is_badge = follows_badge = False

    def __init__(self, line: PaperLine, above: "Cues | None" = None) -> None:
        self.line, self.above, self.rows, self.fixed = line, above, line.source.rows, line.fixed
        self.words_above = above.words if above else ""
        self.skeleton = Skeleton("" if self.rows else line.source.text.strip())
        self.words = words = self.skeleton.words or " ".join(Skeleton(c).words for r in self.rows for c in r)
        # It was cut from the paragraph of the line above.
        self.inline = above is not None and line.facts is None and _paragraph(above.line) == _paragraph(line)
        if above and self.inline and not above.inline and is_badge(above.skeleton):
            above.is_badge, self.follows_badge, self.inline = True, True, False
        self._read_opening("" if self.rows or line.facts is not None else words)
        self._read_content(words, above)

    def _read_opening(self, words: str) -> None:
        self.numbers = read_numbers(words, self.skeleton.text)
        # The plainest reading, if it is of a kind that numbers questions in any paper.
        plain = (n for n in self.numbers if n.style in ("arabic", "named", "example") and not n.loose)
        self.number = next(plain, None)
        self.is_numbered = self.number is not None and not self.number.may_be_decimal
        self.part = next((number.value for number in self.numbers if number.style == "part"), 0)
        self.label = read_label(words)
        # Where the text after its label starts, and the question that the label names.
        self.label_end, self.names = (self.label.end, self.label.of) if self.label else (0, 0)
        self.is_labelled = self.label is not None and not self.label.weak
        self.is_answer = self.label is not None and not self.label.weak and self.label.role == "answer"
        # The words after its number, and after its label.
        self.rest = self.words[self.numbers[0].end if self.numbers else 0 :]
        self.said = self.words[self.label_end :].strip()
        option = _OPTION.match(self.skeleton.words)
        self.letter: str = option[option.lastindex or 0] if option else ""
        # After its number comes an answer, or a solution's label.
        inner = read_label(self.rest)
        self.answers = bool(self.numbers and ((inner and not inner.weak) or _TERSE.match(self.rest)))
        # It opens as only a question does: with a type, a score or a source.
        start = self.numbers[0].end if self.numbers and not self.part else 0
        exported, opening = _EXPORT_TAG.match(words), self.skeleton.slice(start, start + 80)
        self.is_tagged = not exported[1] if exported else opens_with_tag(opening)
        self.export_tag = exported.end() if exported else 0

    def _read_content(self, words: str, above: "Cues | None") -> None:
        if above and self.inline and self.is_labelled and re.fullmatch(LETTERS, above.words):
            above.label = Label("answer", 0, weak=True)  # B【解析】…
        self.heading = Section(weight=-30) if self.rows else read_heading(words)
        self.has_blank = bool(re.search(r"_|\(\s*\)|\?\s*$", self.rest))
        self.asks = bool(_ASKS.search(self.rest)) or any(number.has_room for number in self.numbers)
        self.explains, self.refers = bool(_EXPLAINS.search(words)), bool(_REFERS.search(words))
        # Nothing more of a solution need follow.
        self.concludes = bool(_TERSE.match(self.said) or CONCLUSION.search(words[-24:]) or "故答案" in words)
        # It says that questions follow on a text; it is the first line of a text.
        self.announces = bool(SCOPE.search(words) or ANNOUNCES.search(words))
        self.opens_text = bool(_OPENS_TEXT.match(words))
        # Pictures, their captions, or both.
        is_caption = self.words_above.endswith("▣") and _FIGURE_NAME.fullmatch(words)
        self.is_figure = bool(is_caption or _FIGURE.fullmatch(words)) and not self.rows
        self.is_advertisement = not self.numbers and clutter.is_advertisement(words)
        self.is_furniture = self.is_advertisement or clutter.is_furniture(words, is_table=bool(self.rows))
        is_asked = self.announces or (self.number and self.rest.startswith("("))
        self.is_notice = clutter.is_notice(words) and not is_asked
        self.gaps = self._numbered_gaps()
        source = self.line.source
        is_marked = re.fullmatch(r"\[[^\[\]]+\]", words) or (self.skeleton.words and self.skeleton.is_bold(0))
        self.is_styled = bool(self.follows_badge or source.heading)
        self.stands_out = bool(self.is_styled or source.bold or source.centred or is_marked)

    @property
    def is_evident(self) -> bool:
        return self.asks or self.has_options or self.is_solved or self.is_tagged

    def _numbered_gaps(self) -> list[int]:
        """In English text only: elsewhere a number on a line is an answer filled in."""
        if not re.search(r"[A-Za-z]{2}|^[A-Z]\s*:", self.words) and re.search("[一-鿿=$]", self.words):
            return []
        found = {gap.start(gap.lastindex or 0): gap[gap.lastindex or 0] for gap in _GAP.finditer(self.words)}
        digits = re.finditer(r"(?<![\w.])\d{1,3}(?![\d,]\d|[A-Za-z])", self.skeleton.words)
        found |= {gap.start(): gap[0] for gap in digits if self.skeleton.is_underlined(gap.start())}
        return [int(found[at]) for at in sorted(found)]


def read_cues(lines: list[PaperLine]) -> list[Cues]:
    cues: list[Cues] = []
    for line in lines:
        cues.append(Cues(line, cues[-1] if cues else None))
    _look_ahead([cue for cue in cues if not cue.is_furniture])
    _mark_notices(cues)
    return cues


def is_badge(skeleton: Skeleton) -> bool:
    """Nothing but pictures no taller than a heading, such as handouts put before an example."""
    if not re.fullmatch(r"(?:▣\s*)+", skeleton.words):
        return False
    pictures = (node for node in parse(skeleton.text).walk() if node.kind == "picture")
    return all(picture.size and picture.size[1] <= _BADGE_HEIGHT for picture in pictures)


def _paragraph(line: PaperLine) -> tuple[int, bool]:
    return line.source.number, line.in_key_file


def _look_ahead(cues: list[Cues]) -> None:
    options = solved = asks = demands = referred = pointed = False
    prose = 0
    for cue in reversed(cues):
        cue.has_options = options or bool(cue.numbers and re.match(r"\(?A\s*[.、)].*\(?B\s*[.、)]", cue.rest))
        cue.is_solved, cue.asks_below, cue.demands_below = solved, asks, demands
        if cue.is_labelled or cue.is_numbered or cue.heading.weight >= 2:
            options, solved, asks, demands = False, cue.is_labelled, False, False
        else:
            options = (options and not cue.part) or (cue.letter == "A" and not cue.explains)
            asks, solved = asks or cue.asks, solved or bool(cue.label)
            demands |= cue.asks and not cue.explains and bool(cue.part or re.search("[_?]", cue.words))
        is_prose = not any((cue.is_numbered, cue.label, cue.part, cue.letter, cue.rows, "_" in cue.words))
        cue.prose = prose = prose + len(cue.words) if is_prose or cue.opens_text else 0
        cue.is_referred_to = referred = (referred and is_prose) or (cue.is_numbered and cue.refers)
        cue.is_material = pointed and is_prose and len(cue.words) > 25
        pointed &= cue.is_figure or bool(cue.rows)
        pointed |= cue.announces and bool(_POINTS_UP.match(cue.words))


def _mark_notices(cues: list[Cues]) -> None:
    expected = 0
    for cue in cues:
        if clutter.NOTICE_HEADING.fullmatch(cue.words):
            expected = 1
        elif cue.number or cue.heading.weight > 2 or expected == 1:
            is_asked = cue.has_options or cue.is_solved or cue.answers or cue.has_blank or "$" in cue.words
            cue.is_listed_notice = bool(cue.number and cue.number.value == expected and not is_asked)
            expected = (expected + 1) * cue.is_listed_notice
        elif cue.above and cue.above.is_notice:
            is_sample = cue.above.is_listed_notice and bool(cue.letter or cue.label)
            cue.is_listed_notice = is_sample or cue.words.startswith("例:")
        cue.is_notice |= cue.is_listed_notice
