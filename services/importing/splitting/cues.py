"""What each line looks like. Cues are evidence for the decoder; none of them decides alone."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from services.bank.stems import opens_with_tag
from services.importing.splitting import clutter
from services.importing.splitting.headings import Section, read_heading
from services.importing.splitting.labels import CONCLUSION, LETTERS, Label, read_label
from services.importing.splitting.numbers import BULLET, Number, read_numbers
from services.importing.splitting.roles import PaperLine
from services.richtext import Skeleton, parse

_OPTION = re.compile(
    rf"{BULLET}(?:\(([A-H])\)|([A-H])\s{{0,2}}[.、:)·]|([A-D])(?=[\s,$▣]|[\u4e00-\u9fff].*\s[B-D]))"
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
FIGURE_WORDS = re.compile(r"[如见据][下上左右]?图|[下右左]图|图中|图所示|图\s?[\d甲乙]|示意图|三视图")
SCOPE = re.compile(
    r"(?:(?:完成|回答|做|作答)[^。\d]{0,6}|^\(?第?(?=[\d\W]{3,9}题(?:基于|共用)))(\d{1,3})\s*题?\s*"
    r"(?:[-—–~至到、和]+\s*第?\s*(\d{1,3})\s*)?(?:[两三四五]个?)?小?题"
)
ANNOUNCES = re.compile(r"(?:完成|回答)(?:(?:下面|下列|以下|后面|文后)的?(?:小题|各题|各小题|题目)|小题|各题)")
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
CAPTION = re.compile(
    r"\(?(?:第\s*|题(?=\d+图))?(\d{1,3})(?:\s*题|(?=图))(\s*图?(?:\s?[\d甲乙丙①②③](?!\d*\s*题))?)\s*\)?"
)
_BADGE_HEIGHT = 32
_FIGURE = re.compile(r"(?:[\s()▣甲乙丙丁]|图\s*[\w-]{0,4}|第\s*\d+\s*题)*+")


@dataclass(eq=False)
class Cues:
    line: PaperLine
    skeleton: Skeleton
    # The skeleton's words; of a table, its cells' words with spaces between.
    words: str
    numbers: list[Number] = field(default_factory=list)
    label: Label | None = None
    # It was cut from the paragraph of the line above.
    inline: bool = False
    # What the lines below show, up to the next numbered one.
    has_options: bool = False
    is_solved: bool = False
    asks_below: bool = False
    demands_below: bool = False
    # How many characters of running text start here, and whether the question after them speaks of a text.
    prose: int = 0
    is_referred_to: bool = False
    # It is the material of a 据此完成3～4题 that stands on its own below.
    is_material: bool = False
    # It is in the numbered list under 注意事项, or in the worked sample under an instruction.
    is_listed_notice: bool = False
    # A small picture before the words of its paragraph, and those words.
    is_badge: bool = False
    follows_badge: bool = False
    above: "Cues | None" = field(default=None, repr=False)

    @property
    def rows(self) -> tuple[tuple[str, ...], ...]:
        return self.line.source.rows

    @cached_property
    def number(self) -> Number | None:
        """The plainest reading, if it is of a kind that numbers questions in any paper."""
        kinds = ("arabic", "named", "example")
        return next((n for n in self.numbers if n.style in kinds and not n.loose), None)

    @cached_property
    def is_numbered(self) -> bool:
        return self.number is not None and not self.number.may_be_decimal

    @cached_property
    def part(self) -> int:
        return next((number.value for number in self.numbers if number.style == "part"), 0)

    @cached_property
    def rest(self) -> str:
        return self.words[self.numbers[0].end :] if self.numbers else self.words

    @cached_property
    def letter(self) -> str:
        """The letter of the option that it opens with."""
        found = None if self.rows else _OPTION.match(self.words)
        return found[found.lastindex or 0] if found else ""

    @cached_property
    def heading(self) -> Section:
        return Section(weight=-30) if self.rows else read_heading(self.words)

    @cached_property
    def asks(self) -> bool:
        return bool(_ASKS.search(self.rest)) or any(number.has_room for number in self.numbers)

    @cached_property
    def explains(self) -> bool:
        return bool(_EXPLAINS.search(self.words))

    @cached_property
    def concludes(self) -> bool:
        """Nothing more of a solution need follow."""
        said = self.words[self.label.end :] if self.label else self.words
        return bool(_TERSE.match(said) or CONCLUSION.search(said[-24:]) or "故答案" in said)

    @cached_property
    def answers(self) -> bool:
        """After its number comes an answer, or a solution's label."""
        label = read_label(self.rest)
        return bool(self.numbers) and bool((label and not label.weak) or _TERSE.match(self.rest))

    @cached_property
    def is_tagged(self) -> bool:
        """It opens as only a question does: with a type, a score or a source."""
        start = self.numbers[0].end if self.numbers and not self.part else 0
        exported = re.match(r"\s*\[题[干文目]\]", self.words)
        return bool(exported) or (
            "[题组" not in self.words and opens_with_tag(self.skeleton.slice(start, start + 80))
        )

    @cached_property
    def is_evident(self) -> bool:
        return self.asks or self.has_options or self.is_solved or self.is_tagged

    @cached_property
    def refers(self) -> bool:
        return bool(_REFERS.search(self.words))

    @cached_property
    def is_figure(self) -> bool:
        """Pictures, their captions, or both."""
        is_caption = (
            self.above
            and self.above.words.endswith("▣")
            and re.fullmatch(r"\((?:例|变式|.*图)[^_]{0,8}\)", self.words)
        )
        return bool(is_caption or _FIGURE.fullmatch(self.words)) and not self.rows

    @cached_property
    def is_furniture(self) -> bool:
        is_ad = not self.numbers and clutter.is_advertisement(self.words)
        return is_ad or clutter.is_furniture(self.words, is_table=bool(self.rows))

    @cached_property
    def is_notice(self) -> bool:
        is_asked = self.announces or (self.number and self.rest.startswith("("))
        return self.is_listed_notice or (clutter.is_notice(self.words) and not is_asked)

    @cached_property
    def announces(self) -> bool:
        """It says that questions follow on a text."""
        return bool(SCOPE.search(self.words) or ANNOUNCES.search(self.words))

    @cached_property
    def opens_text(self) -> bool:
        return bool(_OPENS_TEXT.match(self.words))

    @cached_property
    def gaps(self) -> list[int]:
        """Numbered gaps, in English text only: elsewhere a number on a line is an answer filled in."""
        if not re.search("[A-Za-z]{2}|^[A-Z]\\s*:", self.words) and re.search(
            "[\u4e00-\u9fff=$]", self.words
        ):
            return []
        found = {
            gap.start(gap.lastindex or 0): int(gap[gap.lastindex or 0]) for gap in _GAP.finditer(self.words)
        }
        if not self.rows:
            digits = re.finditer(r"(?<![\w.])\d{1,3}(?![\d,]\d|[A-Za-z])", self.words)
            found |= {gap.start(): int(gap[0]) for gap in digits if self.skeleton.is_underlined(gap.start())}
        return [found[at] for at in sorted(found)]

    @cached_property
    def stands_out(self) -> bool:
        source = self.line.source
        is_marked = re.match(r"\s*#|\[[^\[\]]+\]$", self.words) or (self.words and self.skeleton.is_bold(0))
        return bool(self.follows_badge or source.heading or source.bold or source.centred or is_marked)


def read_cues(lines: list[PaperLine]) -> list[Cues]:
    cues = [_of_line(line) for line in lines]
    for above, below in pairwise(cues):
        below.above = above
        below.inline = same_paragraph(above.line, below.line)
        if (
            below.inline
            and not above.inline
            and not above.words.strip("▣ \t")
            and is_badge(above.skeleton.text)
        ):
            above.is_badge, below.follows_badge, below.inline = True, True, False
    _look_ahead(cues)
    _mark_notices(cues)
    return cues


def is_badge(text: str) -> bool:
    """Pictures no taller than a heading, such as handouts put before an example."""
    sizes = [node.size for node in parse(text).walk() if node.kind == "picture"]
    return bool(sizes) and all(size and size[1] <= _BADGE_HEIGHT for size in sizes)


def same_paragraph(first: PaperLine, second: PaperLine) -> bool:
    return (first.source.number, first.in_key_file) == (
        second.source.number,
        second.in_key_file,
    ) and first.facts is None


def _of_line(line: PaperLine) -> Cues:
    text = line.source.text
    if line.source.rows:
        return Cues(line, Skeleton(""), " ".join(Skeleton(c).words for row in line.source.rows for c in row))
    skeleton = Skeleton(text.strip())
    if line.facts is not None:
        return Cues(line, skeleton, skeleton.words)
    return Cues(
        line, skeleton, skeleton.words, read_numbers(skeleton.words, text), read_label(skeleton.words)
    )


def _look_ahead(cues: list[Cues]) -> None:
    options = solved = asks = demands = referred = pointed = False
    prose = 0
    for cue in reversed(cues):
        if cue.is_furniture:
            continue
        has_own = re.match(r"\(?A\s*[.、)].*\(?B\s*[.、)]", cue.rest) is not None
        cue.has_options, cue.is_solved, cue.asks_below = (
            options or (has_own and bool(cue.numbers)),
            solved,
            asks,
        )
        cue.demands_below = demands
        if cue.label and not cue.label.weak:
            options, solved, asks, demands = False, True, False, False
        elif cue.is_numbered or cue.heading.weight >= 2:
            options = solved = asks = demands = False
        else:
            options = (options and not cue.part) or (cue.letter == "A" and not cue.explains)
            asks, solved = asks or cue.asks, solved or bool(cue.label)
            demands = demands or (
                cue.asks and not cue.explains and bool(cue.part or re.search("[_?]", cue.words))
            )
        is_prose = not (
            cue.is_numbered or cue.label or cue.part or cue.letter or "_" in cue.words or cue.rows
        )
        prose = prose + len(cue.words) if is_prose or cue.opens_text else 0
        referred = (referred and is_prose) or (cue.is_numbered and cue.refers)
        cue.prose, cue.is_referred_to = prose, referred
        cue.is_material = pointed and is_prose and len(cue.words) > 25
        points_up = cue.announces and re.match(
            r"据此|根据(?:以上|上述|材料)|读图|请?(?:完成|回答)", cue.words
        )
        pointed = bool(points_up) or (pointed and (cue.is_figure or bool(cue.rows)))


def _mark_notices(cues: list[Cues]) -> None:
    expected = 0
    for cue in cues:
        if clutter.NOTICE_HEADING.fullmatch(cue.words):
            expected = 1
        elif cue.number or cue.heading.weight > 2 or expected == 1:
            is_asked = (
                cue.has_options or cue.is_solved or cue.answers or re.search(r"[_?$]|\(\s*\)", cue.words)
            )
            cue.is_listed_notice = bool(cue.number and cue.number.value == expected and not is_asked)
            expected = (expected + 1) * cue.is_listed_notice
        elif cue.above and cue.above.is_notice:
            is_sample = cue.above.is_listed_notice and bool(cue.letter or cue.label)
            cue.is_listed_notice = is_sample or cue.words.startswith("例:")
