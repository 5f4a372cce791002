"""What a heading looks like, and what it says of the questions under it."""

import re
from dataclasses import dataclass, field

from services.bank.stems import ANY_CHOICE, type_named
from services.importing.splitting.numbers import BULLET, CHINESE, value_of

# The first word that occurs decides, so the narrower ones come first.
_TYPES = [
    ("open", "非选择"),
    ("multiple_choice", "多选题|多项选择|不定项|双选"),
    ("single_choice", "单选|单项|完[形型]填空"),
    (ANY_CHOICE, "选择(?![适合恰]|词|正确的?[读音字词])|选一选|[会能]选|精挑细选|对号入座"),
    ("true_false", r"判断(?:题|正误|对错|下列|\b)|是非题|辨一辨"),
    ("fill_blank", "填空|填一填|[会能]填|默写"),
    ("calculation", "计算|算一算"),
    ("proof", "证明题"),
    ("drawing", "作图|画图|画一画"),
    ("open", "解答|简答|问答|实验|探究|综合|应用|推断|流程|作文|[写习]作|论述|材料|表达|解决问题|名词解释"),
]
_JUDGES = re.compile(r"(?:对|正确)的[^,。]{0,8}[打画写填]\W*[√T].*(?:错|不)|判断.{0,6}正\W*T\W*误")
_ORDINAL = re.compile(rf"({CHINESE})(?:\s*[、.]|[\s:,]+(?=\w{{2,5}}题\b))\s*")
_SUBORDINAL = re.compile(rf"(?:\({CHINESE}\)|[Ⅰ-Ⅻ]|[IVX]{{1,4}}(?=[.、]|\s*[\u4e00-\u9fff]{{2}}))[.、]?\s*")
_DIVISION = re.compile(
    rf"\[?(?:第\s*(?:{CHINESE}|[Ⅰ-ⅣIV\d]{{1,3}})\s*(?:卷|部分|节|课时|单元|章|讲)|卷[ⅠⅡ]|[A-C]\s*[组卷](?!:(?!\w{{2,6}}$))"
    rf"|(?:练习|题型|考点|考向|知识点|专题|类型|题组|模块|命题点|角度|探究点|要点|热点)\s*(?:{CHINESE}|\d+)|(?i:part|section|unit)\s+\w{{1,5}})"
    r"(?:[\s:、.(\]].*|非?选择题.*|(?<=[章讲])\w{1,12})?"
)
_NAMED = re.compile(
    r"\[?(?:(?:非?选择|[单多]项?选择?|不定项选择|填空|判断|计算|证明|作图|解答|简答|问答|论述|应用|实验|选考|必考|附加)题(?:部分)?"
    r"|(?:听力|笔试|基础|阅读|写作)部分|[单多]项选择|完[形型]填空|阅读理解|书面表达|名词解释"
    r"|(?:基础|能力|巩固|拓展|课后|课堂|课时|随堂|过关|当堂|达标|强化|典型|典例|例题|真题|要点|综合|素养|自主|自我|分层|变式|合作)"
    r"(?:练习|训练|提升|巩固|作业|检测|过关|例题|精[讲析练]|讲解|再现|演练|导学|学习|对点练|评价|测评|反馈|探究|延伸))\]?:?(?:\s*\(.*|:.*\d分.*)?"
    r"|\[[^\[]{0,8}选修[^\]]{0,20}\]\s*(?:\(\d+分\))?|选修\s*\d[-—–\d\s]*:\w{2,12}\s*(?:\(\d+分\))?"
)
_EXPORTED = re.compile(r"\[题型\]\s*")
_COUNT = re.compile(r"(?:共有?|包括|有|\()\s*(\d{1,3})\s*[个道]?小?题")
_EACH = re.compile(r"每小?题\s*(\d{1,3}(?:\.\d+)?)\s*分")
_SEVERAL = "有多项|有多个|有两[个项]|不止一|至少有"
_SEVERAL_AT = re.compile(
    rf"(\d+)\s*题?\s*[-~—–至到、]+\s*第?\s*(\d+)\s*小?题[^\d。;]{{0,16}}?(?:{_SEVERAL}|多选题|多项选择)"
)
_FOR_MANY = re.compile(
    r"小题|本大?题共|每[题空词]|各题|下列各|听录音|听[下句对短]|读两遍|^(?:请?阅读|根据|选出|从)"
)
_PART_NAME = re.compile("[^问]题$|阅读|填空|选择|默写|表达|句型|句子|单词|词汇|对话|写作")
_ENGLISH_PART = re.compile(
    r"(?i)(?:[a-z-]+ ){0,3}(?:choices?|listening|reading|writing|cloze|vocabulary|grammar|translation"
    r"|comprehension|composition|matching|completion|dictation|questions|true or false)"
)
_TASK = re.compile(
    rf"{_FOR_MANY.pattern}|录音|所给|短文"
    r"|^(?:Choose|Fill|Complete|Read|Listen|Write|Rewrite|Translate|Match|Answer)\b"
)
_PART = re.compile(r"\[?(?:第.{1,5}部分|(?i:part)\s)")
_SUBDIVISION = re.compile(r"\[?(?:第.{1,5}节|(?i:section)\s)")
_SENTENCE = re.compile(r"[$_?!,。;=^]|\.$|^[\W\d]+$|^(?:图|表|故|所以|略|注意?:|要求|提示)")
_STATES = re.compile(r"[$?]|_|如[下右]?图|已知|[,。;].*(?:求|试|证明|多少)|^求|^\(\d+分\).{8}")
NOTES = re.compile(
    r"(?:学习|教学|复习)(?:目标|重难?点)|知识(?:点|梳理|清单|要点|回顾|归纳|网络)|(?:要点|考点|基础)梳理|考情分析|考纲|方法(?:总结|技巧)|课堂小结|[课学教]后反思"
)
READING = re.compile("阅读|完[形型]|短文|文言文|诗[歌词]|鉴赏|对话|(?i:reading|cloze)")
WRITING = re.compile("作文|写作|习作|写话|表达|续写|短文改错|写一[篇封]|(?i:writing)")


@dataclass
class Section:
    """A heading. `count` and `score` (of each question) are what it states, not what was found."""

    title: str = ""
    # 0 for 第Ⅰ卷 and the like, 1 for 一、, 2 for what stands under that.
    level: int = 2
    ordinal: int = 0
    # Its ordinal as printed, where its words start, and the first of them.
    mark: str = ""
    start: int = 0
    name: str = ""
    type: str | None = None
    count: int | None = None
    score: float | None = None
    multiple: range = range(0)
    # How much it reads as a heading, in the decoder's weights; below 0 it needs other evidence.
    weight: float = -3
    positions: list[int] = field(default_factory=list)
    # The headings directly above it that it stands under, the outermost first.
    outer: list["Section"] = field(default_factory=list)

    def stands_over(self, below: "Section") -> bool:
        """Whether a heading that follows it, with no question between, is one of its own."""
        if _PART.match(self.title):
            return not _PART.match(below.title)
        is_marked = below.level == 2 and bool(below.mark)
        if _SUBDIVISION.match(self.title):
            return is_marked
        is_section = self.level == 1 and not NOTES.search(self.title)
        return is_section and (is_marked or bool(_SUBDIVISION.match(below.title)))


def read_heading(words: str) -> Section:
    """What the line says if it is a heading."""
    begin = next(re.finditer(BULLET, words)).end()
    ordinal = _ORDINAL.match(words, begin)
    opening = ordinal or _SUBORDINAL.match(words, begin) or _EXPORTED.match(words, begin)
    start = opening.end() if opening else begin
    rest = re.sub(r"(?<=[\u4e00-\u9fff])\s(?=[\u4e00-\u9fff]\b)", "", words[start:].replace("▣", "").strip())
    name = re.split(r"[(:。,.]", rest.lstrip("("))[0].strip()
    kind = type_named(name) or next((kind for kind, pattern in _TYPES if re.search(pattern, name[:14])), None)
    section = Section(mark=words[begin:start].replace("[题型]", "").strip("、. \t"), start=start, name=name)
    section.type = kind = "true_false" if _JUDGES.search(rest) else kind
    bare = re.sub(r"\(.*", "", rest) if opening else re.sub(r"\(\D[^()]*\)$|\(\d+\s*分\)$", "", rest)
    is_scored = bool(re.search(r"\d\s*(?:分|(?i:points?|marks?)\b)", rest))
    if ordinal:
        section.level, section.ordinal = 1, value_of(ordinal[1])
        if (kind and len(name) <= 10) or (_FOR_MANY.search(rest) and "$" not in rest):
            section.weight = 5 if is_scored or name.endswith("题") else 3
        else:
            section.weight = -2 if _STATES.search(rest) else 2 if len(bare) <= 30 else -0.5
    elif opening and opening.re is _EXPORTED:
        section.level, section.weight = 1, 6
    elif opening:
        is_named = (len(name) <= 12 and _PART_NAME.search(name)) or _ENGLISH_PART.fullmatch(name)
        is_task = _TASK.search(rest) or (is_scored and len(bare) < 14)
        section.weight = -3 if re.search("[_?]", rest) else 3 if is_named else 1.5 if is_task else -1
    elif len(rest) < 90 and _DIVISION.fullmatch(rest) and not re.search("[_?]", rest):
        section.level, section.weight = 0, 4 if len(name) < 30 and "。" not in bare else 0
    elif _NAMED.fullmatch(rest) or (len(rest) < 9 and NOTES.match(rest.strip("[]")) and rest != "[知识点]"):
        section.level, section.weight = 0 if "部分" in rest else 1, 4
    elif not 1 < len(bare) <= 18 or _SENTENCE.search(bare):
        return Section(weight=-30, name=name)
    count, scores = _COUNT.search(rest), set(_EACH.findall(rest))
    section.count = int(count[1]) if count else None
    if len(scores) == 1 and not re.search(r"第\s*\d", rest.partition("每")[0]):
        section.score = float(scores.pop())
    read_choice_terms(section, rest)
    return section


def read_choice_terms(section: Section, words: str) -> None:
    """A heading, or the instruction under it, may say how many options are right."""
    if several := _SEVERAL_AT.search(words):
        section.multiple = range(int(several[1]), int(several[2]) + 1)
    elif section.type == ANY_CHOICE and re.search(f"{_SEVERAL}|多选题|不定项", words):
        section.type = ANY_CHOICE if re.search("只有一|单[选项]", words) else "multiple_choice"
