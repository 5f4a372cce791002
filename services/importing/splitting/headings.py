"""Section headings, and the title, notices and other matter that surround a paper's questions."""

import re

from services.importing.splitting.lines import Line, is_table, narrow, plain
from services.importing.splitting.model import SplitSection

# The first word that occurs decides, so the narrower ones come first.
_TYPES = [
    ("open", "非选择"),
    ("multiple_choice", "多选题|多项选择|不定项|双选|有多项|有多个选项"),
    ("single_choice", "单选|单项|选择|选一选|完[形型]填空"),
    ("true_false", "判断(?:题|正误|对错|下列|(?![\u4e00-\u9fff]))|是非题"),
    ("fill_blank", "填空|填一填|默写"),
    ("calculation", "计算|算一算"),
    ("proof", "证明题"),
    ("drawing", "作图|画图|画一画"),
    ("open", "解答|简答|问答|实验|探究|综合|应用|推断|流程|作文|写作|论述|材料|书面表达|解决问题"),
]
_ORDINAL = "[一二三四五六七八九十]{1,3}"
_NUMBERED = re.compile(rf"{_ORDINAL}\s*[、.．]\s*(.*)")
_SUBHEADING = re.compile(rf"(?:[（(]{_ORDINAL}[)）]|[ⅠⅡⅢⅣⅤⅥⅦⅧ][.．、]|[IVX]{{1,4}}[.．、])\s*(.*)")
_ANY_SUBHEADING = re.compile(
    rf"(?:[（(]{_ORDINAL}[)）]|[Ⅰ-Ⅹ]|[IVX]{{1,4}}(?![A-Za-z]))[.．、]?\s*([^_？?]{{2,80}})"
)
_SUBSECTION = re.compile(
    r"听[下句对短音录第力一两材独小长]|录音|.{0,12}(?:句型|句子|单词|所给|词汇|对话|短文)|(?!.*(?:求|计算|写出|证明))[\w《》]{0,10}[(（]\D{0,4}\d+分[)）]$"
)
_DIVISION = re.compile(
    rf"(?:第\s*(?:{_ORDINAL}|[ⅠⅡⅢIV\d]{{1,3}})\s*(?:卷|部分|节|课时|单元|章)|卷[ⅠⅡ]|[A-C]\s*[组卷](?![:：](?!\w{{2,6}}$))"
    rf"|(?:练习|题型|考点|知识点|专题|类型)\s*(?:{_ORDINAL}|\d+)|Part\s+\w+)"
    r"(?:[\s:：、.．(（].*|非?选择题.*)?|【(?:题型|考点|类型)\s*[\d一二三四五六七八九十]+[^】]*】"
)
_NAMED = re.compile(
    r"【?(?:(?:非?选择|[单多]项?选择?|不定项选择|填空|判断|计算|证明|作图|解答|简答|实验|选考|必考|附加)题(?:部分)?"
    r"|(?:基础|能力|巩固|拓展|课后|课堂|随堂|过关|当堂|达标|强化)(?:练习|训练|提升|巩固|作业|检测|过关))】?(?:\s*[(（].*|[:：].*\d分.*)?"
)
_COUNT = re.compile(r"(?:共有?|包括|有|[(（])\s*(\d{1,3})\s*[个道]?小?题")
_EACH = re.compile(r"每小?题\s*(\d{1,3}(?:\.\d+)?)\s*分")

_ELECTIVE = re.compile(
    r"(?:[【\[][^【\[]{0,8}选修[^】\]]{0,20}[】\]]|选修\s*\d[-—–－\d\s]*[:：]\w{2,12})\s*(?:[(（]\d+分[)）])?"
)

# Headings of a handout under which numbered lines are notes, unless they ask something.
NOTES = re.compile(
    r"(?:[一二三四五六七八九十]+[、.．]\s*)?【?(?:(?:学习|教学)(?:目标|重难?点)|知识(?:点|梳理|清单|要点|回顾)|要点梳理)"
)
NOTICE_HEADING = re.compile(r"【?(?:注意事项|考生注意|考生须知|答题须知|温馨提示|说明)】?\s*(?:[:：∶]|$)")
NOTICE = re.compile(
    "答题[卡纸卷前时]|答卷|考生|准考证|本试?题?卷|试题卷|考试时间|考试结束|交回|签字笔|2B|涂黑|作答无效|草稿纸"
)
_FORM = re.compile(
    r"[绝机保]密|启用前|(?:姓名|班级|学校|考号|学号|命题人?|审题人?|考试范围|得分)\s*[:：_]|满分\D{0,2}\d"
    r"|(?:时间|时长|用时|限时)\W{0,2}\d+\s*分钟"
    r"|[密装]\s*[封订]\s*线|第\s*\d+\s*页|只有一[个项]|符合题目?[要意]|请将.*填|应写出|^听(?:下面|第)\s*\d+\s*段|著作权属"
)
_TITLE = re.compile("试[卷题]|考试|测[试验]|检测|练习|作业|真题|模拟|[月联统]考|期[中末]|卷")


def read_heading(text: str) -> SplitSection | None:
    text = plain(text)
    if text.startswith("【题型】"):
        return _section(text.removeprefix("【题型】").strip())
    if match := _NUMBERED.fullmatch(text):
        return _section(text) if _is_title(match[1]) else None
    if match := _SUBHEADING.fullmatch(text):
        name = re.split("[(（:：]", match[1])[0].strip()
        typed = len(name) <= 12 and re.search("[^问]题$|阅读|填空|选择|默写|表达", name) and "。" not in name
        return _section(text) if typed or re.search(r"阅读.*(?:完成|回答)", match[1]) else None
    if _ELECTIVE.fullmatch(text) or (
        NOTES.match(text) and len(text) < 8 and not text.startswith("【知识点】")
    ):
        return _section(text)
    if _NAMED.fullmatch(text) or (len(text) < 90 and _DIVISION.fullmatch(text)):
        return _section(text)
    return None


def read_likely_heading(text: str) -> SplitSection | None:
    """（二）背影（12分） or Ⅲ．句型转换: a heading if a question follows, else part of one."""
    words = plain(text)
    match = _ANY_SUBHEADING.fullmatch(words)
    return _section(words) if match and _SUBSECTION.match(match[1]) else None


def _is_title(words: str) -> bool:
    """Whether what follows 一、 names a section, as opposed to setting a problem."""
    name = re.split(r"[(（:：。，,\s]", words)[0]
    if len(name) <= 10 and _type(name):
        return True
    short = len(re.sub(r"[(（].*", "", words)) <= 24 and not re.search(r"[$？?]|_{3}", words)
    return short or bool(re.search("小题|本大?题共", words))


def _type(text: str) -> str | None:
    return next((kind for kind, words in _TYPES if re.search(words, text)), None)


def _section(title: str) -> SplitSection:
    text = narrow(title)
    kind = _type(re.split("[(（:：。]", text.lstrip("(（"))[0])
    if (
        kind == "single_choice"
        and _type(text) == "multiple_choice"
        and not re.search("只有一|单[选项]", text)
    ):
        kind = "multiple_choice"
    count, scores = _COUNT.search(text), set(_EACH.findall(text))
    uniform = len(scores) == 1 and not re.search(r"第\s*\d", text.partition("每")[0])
    return SplitSection(
        title, kind, int(count[1]) if count else None, float(scores.pop()) if uniform else None
    )


def is_boilerplate(text: str) -> bool:
    """Name fields, notices, the marker's score grid: on every paper, and no part of a question."""
    if is_table(text):
        return bool(re.search("题号|得分|评卷人", text) or re.fullmatch(r"(?:[-|\s:]|答案)*", text))
    words = plain(text)
    if not words:
        return not text or bool(re.fullmatch(r'(?:!\[\]\(\S+ "(?:\d|[12]\d|3[0-6])x\d\d?"\))+', text))
    subject = re.fullmatch(
        "(?:语文|数学|英语|物理|化学|生物学?|历史|地理|政治|科学)(?:试题卷?)?", "".join(words.split())
    )
    return bool(subject or NOTICE_HEADING.match(words) or NOTICE.search(words) or _FORM.search(words))


def is_paper_title(text: str) -> bool:
    words = plain(text)
    is_name = re.fullmatch(
        r"[^。，,；？?_$|]{2,50}(?:试卷|试题|[测考题]卷|考试|检测)(?:[(（][^()（）]*[)）])?", words
    )
    return bool(is_name) and not re.match(r"[(（]?(?:\d{1,3}|[A-H])\s*[.．、)）]", words)


def find_title(front: list[Line]) -> Line | None:
    top = [line for line in front[:5] if not is_table(line.text) and 0 < len(plain(line.text)) <= 60]
    top = [line for line in top if not re.search("[。；]$", line.text) and not NOTICE.search(line.text)]
    named = [line for line in top if _TITLE.search(line.text) and not _FORM.match(plain(line.text))]
    return next(iter(named or [line for line in top[:2] if not is_boilerplate(line.text)]), None)
