"""The lessons in one cell of a grid: `初二数学A班 / 李老师 / 305 / 1-16周(单)`, in any order."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from services.schedule.sheet import when
from services.schedule.sheet.when import Span, Unreadable, Weeks

_LABELS = {
    "teacher": "(?:任课|授课)?(?:老师|教师)",
    "room": "教室|(?:上课)?地点",
    "class": "班级",
    "course": "课程|科目",
}
_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许韩邓冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢姚沈钟"
    "姜崔谭陆范汪廖石金韦贾夏付方邹熊白孟秦邱侯江尹薛闫段雷龙黎史陶贺毛郝顾龚邵万覃武钱戴严莫孔向常汤康易乔赖文"
)
_SUBJECT = re.compile(
    "语文|数学|英语|物理|化学|生物|历史|地理|政治|科学|体育|音乐|美术|书法|编程|奥数|高数|作文|阅读|口语|班会|自习|[学论法语史课]$"
)
_KINDS = {
    "teacher": re.compile(r".{1,8}(老师|教授|讲师|教练)|(Mr|Mrs|Ms|Miss|Dr)\.? ?\w+"),
    "class": re.compile(r".+班(\(.*\))?"),
    "room": re.compile(
        r"[A-Za-z]{0,2}-?\d[\d-]*[A-Za-z]?|.*(室|楼|馆|厅|操场|机房|校区)[A-Za-z\d-]*|.{1,3}\d{3,4}|线上|网课|online"
    ),
}
_PERSON = re.compile(rf"[{_SURNAMES}][\u3400-\u9fff]{{1,2}}")
_NAMES = ("class", "course", "word")


@dataclass
class Lesson:
    said: dict[str, str] = field(default_factory=dict)  # class, course, teacher and room
    weeks: Weeks = field(default_factory=Weeks)
    span: Span | None = None


def kind_of(word: str) -> str:
    if kind := next((kind for kind, pattern in _KINDS.items() if pattern.fullmatch(word)), None):
        return kind
    if _SUBJECT.search(word):
        return "course"
    return "person" if _PERSON.fullmatch(word) else "word"


def read_cell(text: str, part: str) -> list[Lesson]:
    """A cell may hold several lessons. The next begins with the kind of word that began the first."""
    if doubt := re.search("停课|取消|暂停|待定|隔周", text):
        raise Unreadable(
            f"it says {doubt[0]}, so its dates are not clear", f"写了“{doubt[0]}”，看不出哪几天上课"
        )
    lessons, text = [], re.sub(r" *(\d\d?) +班| +(\d\d?)班", r"\1\2班", text)
    for block in re.split(r"\n\s*\n|;|-{4,}", text):
        groups: list[list[tuple[str, str]]] = []
        for kind, word in _words(block):
            if not groups or _begins_another(kind, groups[-1]):
                groups.append([])
            groups[-1].append((kind, word))
        lessons += [_lesson(group, part) for group in groups]
    return lessons


def _begins_another(kind: str, group: list[tuple[str, str]]) -> bool:
    first = group[0][0]
    named = any(other in (*_NAMES, "person") for other, _ in group)
    # Two bare words in a row are as likely one name on two lines, or a name and its teacher.
    described = any(other in ("teacher", "room", "weeks", "span") for other, _ in group)
    if kind in ("word", "course") and first in ("word", "course"):
        return described and (kind == "course" or group[-1][0] in ("weeks", "room"))
    return named and kind == first and kind != "person"


def _words(text: str) -> Iterator[tuple[str, str]]:
    text = when.WEEKS.sub(lambda match: f"\n\0{match[0].replace(',', '，').replace('、', '，')}\0\n", text)
    for index, piece in enumerate(text.split("\0")):
        if index % 2:
            yield "weeks", piece.replace("，", ",")
            continue
        piece = re.sub(r"[(\[【]([^()\[\]【】\n]*)[)\]】]", _unbracket, piece)
        for phrase in re.split(r"[\n/|,、@◇]", re.sub(r"第?\d+(?:[-,]\d+)*节", "", piece)):
            yield from _phrase(phrase)


def _unbracket(match: re.Match[str]) -> str:
    """初二(3)班 and 数学(提高) are names; 数学(李老师) is a name and a teacher."""
    inner = match[1].strip()
    kinds = {kind_of(word) for word in re.split(r"[\s,/]+", inner) if len(word) > 1}
    in_a_name = match.string[match.end() :].startswith("班")
    apart = kinds & {"teacher", "room", "person"} or ":" in inner or inner in ("", *re.findall(".*节", inner))
    return f"\n{inner}\n" if apart and not in_a_name else match[0]


def _phrase(phrase: str) -> Iterator[tuple[str, str]]:
    spans, rest = when.take_spans(phrase)
    if spans:
        timed = when.SPAN.search(phrase)
        assert timed is not None
        yield from _phrase(phrase[: timed.start()])
        yield "span", timed[0]
        yield from _phrase(phrase[timed.end() :])
        return
    found: list[tuple[str, str]] = []
    for word in re.sub(r"(?<=:)\s+|(?<=\bM[rs]\.)\s+", "", rest).split():
        if not re.search(r"\w", word):
            continue
        word = word.strip(":") if word.count("(") == word.count(")") else word.strip(":()")
        label, _, value = word.partition(":")
        labelled = next((k for k, labels in _LABELS.items() if value and re.fullmatch(labels, label)), None)
        kind = labelled or kind_of(word)
        if not labelled and found and found[-1][0] in ("course", "word") and kind in _NAMES:
            word = f"{found.pop()[1]} {word}"  # a name with a space in it
            kind = kind_of(word)
        found.append((kind, value if labelled else word))
    yield from found


def _lesson(words: list[tuple[str, str]], part: str) -> Lesson:
    lesson = Lesson()
    for kind, word in words:
        named = bool(lesson.said.keys() & {"class", "course"})
        if kind == "weeks":
            lesson.weeks &= when.take_weeks(word)[0]
        elif kind == "span" and not lesson.span:
            [lesson.span] = when.take_spans(word, part)[0]
        else:
            if kind == "person":  # first, it is a student taught alone
                kind = "teacher" if named else "class"
            elif kind == "word" and not named:
                kind = "course"
            if kind in ("word", "span", *lesson.said):
                raise Unreadable(
                    f"it is not clear what {word[:40]!r} is; write 老师：… or 教室：…, and leave an "
                    "empty line between two lessons",
                    f"看不出“{word[:40]}”是什么。请写成“老师：…”或“教室：…”，两节课之间空一行",
                )
            lesson.said[kind] = word
    return lesson
