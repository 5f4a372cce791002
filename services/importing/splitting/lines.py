"""A paper's text as lines that remember where they came from."""

import re
from typing import NamedTuple

PICTURE = re.compile(r"!\[[^\]\n]*\]\([^)\n]*\)|〔图片未能读取〕")
PART = re.compile(r"[（(]\s*(\d{1,2})\s*[)）]")
BLANK = "______"

_TAG = re.compile(r"</?(?:b|i|u|em|sup|sub)>|\*\*")
_OPAQUE = re.compile(rf"\\.|\$\$.+?\$\$|\$(?:\\.|[^$\\])+\$|{PICTURE.pattern}|<(u|sup|sub)>.*?</\1>")
_INVISIBLE = re.compile("[\u200b-\u200d\u2060\ufeff]")
_LABEL = r"(?:\d{1,3}\s*[.．、]|[A-H]\s*[.．、]|【[^】]{1,8}】)"
_QUESTION_TAG = "[多单双]选|不定项|选做|必做|附加|易错|原创|改编|创新|新[情考课定][境法向标义]|跨学科"
# Emphasis that covers a number or label is the typist's habit, and would hide the label.
_UNWRAP = [
    (re.compile(r"</([bi])><\1>"), ""),
    (re.compile(r"【<b>([^<】]{1,8})</b>】"), r"【\1】"),
    (re.compile(r"(?<!\S)(\d{1,3}|[A-H])[﹒｡]"), r"\1．"),
    (re.compile(r"^[〖(（［]\s*(答案|解析|详解|分析)\s*[〗)）］]"), r"【\1】"),
    (re.compile(r"^(?:答案|答[:：])\s*([A-D]{1,4})[。．.]?$"), r"【答案】\1"),
    (re.compile(r"^【第?\s*(\d{1,3})\s*题】"), r"第\1题 "),
    # An option's letter may have been typed in the formula editor.
    (re.compile(r"(^|\t|\u3000|  )\$([A-D])(?:\.\$|\$[.．])"), r"\1\2．"),
    (re.compile(r"(^|\t|\u3000|  )\$([A-D])\.(?=[^$]+\$)"), r"\1\2．$"),
    # Stars mark a harder question.
    (re.compile(r"^[★☆*＊▲△◆●]{1,5}\s*(?=\d{1,3}\s*[.．、][^*]*$)"), ""),
    (
        re.compile(r"^A\s+(\S.{0,60}?)\s+B\s+(\S.{0,60}?)\s+C\s+(\S.{0,60}?)\s+D\s+"),
        "A．\\1\tB．\\2\tC．\\3\tD．",
    ),
    # Workbooks print a choice's answer and then its analysis in brackets.
    (re.compile(r"^([A-D]{1,4})\s+\[(.{6,})\]$"), r"【答案】\1【解析】\2"),
    (re.compile(rf"(?<!\S)\*\*({_LABEL}[^*]*)\*\*"), r"\1"),
    (re.compile(r"^\*\*([^*]+)\*\*$"), r"\1"),
    (re.compile(r"(?<!\S)<([bi])>(\d{1,3}|[A-H])</\1>(?=\s*[.．]|、(?!<))"), r"\2"),
    (re.compile(rf"(?<!\S)<([bi])>({_LABEL})\s*</\1>"), r"\2"),
    (re.compile(rf"(?<!\S)<([bi])>({_LABEL}\s*)"), r"\2<\1>"),
    (re.compile(r"^<b>([一二三四五六七八九十]+[、.．][^<]*|答案[:：]|解析[:：])</b>"), r"\1"),
    (re.compile(r"<b>([(（](?:\d{1,2}|[^()（）<]{0,8}\d\s*分)[)）])</b>"), r"\1"),
    # A bracket for the answer may stand before the number.
    (re.compile(r"^(?:[(（]\s*[)）]\s*(?=\d{1,3}\s*[.．、])|_{3,}\s*(?=\d{1,3}[.．、]\s*[^\W\d_]))"), ""),
    (
        re.compile(r"^[(（]\s*([A-H]{1,4})\s*[)）]\s*(\d{1,3}\s*(?:[．、]|\.(?!\d)))\s*(?=\D{6})"),
        r"\2（ \1 ）",
    ),
    # So may a tag.
    (re.compile(rf"^([(（【\[](?:{_QUESTION_TAG})题?[)）】\]])\s*(\d{{1,3}}\s*[.．、])"), r"\2\1"),
    (re.compile(r"^([一二三四五六七八九十]{1,2})[\s:：,，]+(?=\w{2,5}题(?:$|[\s(（:：]))"), r"\1、"),
    (re.compile(r"^#{1,6} +|^【题[干文目]】\s*"), ""),
]
_SOLUTION_WITHIN = re.compile(r"(?<=[^\d.．、\s])(?:\s*(?=【(?:答案|解析)】)|\s+(?=答案[:：]\s*[A-H]{1,4}$))")
_NUMBER_AFTER_PICTURE = re.compile(
    rf"((?:(?:{PICTURE.pattern}|〔公式未能读取〕)\s*)+)((?:\d{{1,3}}[.．、](?!\d)|[一二三四五六七八九十]+、).+)"
)
_NUMBER_AFTER_HEADING = re.compile(
    r"([一二三四五六七八九十]+[、.．]\s*(?:[\u4e00-\u9fff]{2,6}[:：.．。]?)?)\s*"
    r"(\d{1,2}\s*(?:[．、]|\.(?!\d)|[-—~～]+\d+[\s:：]*[A-H]{2}).*)"
)
_WIDE = str.maketrans("０１２３４５６７８９ＡＢＣＤＥＦＧＨ", "0123456789ABCDEFGH")
_WIDE_LABEL = re.compile(r"(?:(?<!\S)[０-９]{1,3}|[Ａ-Ｈ])(?=\s*[.．、])|(?<=[(（])[Ａ-Ｈ](?=[)）])")


class Line(NamedTuple):
    number: int
    text: str


def read_lines(text: str) -> list[Line]:
    lines: list[Line] = []
    for number, typed in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        line = _WIDE_LABEL.sub(lambda label: narrow(label[0]), _trimmed(typed))
        for pattern, replacement in _UNWRAP:
            line = pattern.sub(replacement, line)
        if match := _NUMBER_AFTER_PICTURE.fullmatch(line):
            pieces = [match[2], match[1].strip()]
        elif match := _NUMBER_AFTER_HEADING.fullmatch(line):
            pieces = [match[1], match[2]]
        else:
            pieces = [line] if is_table(line) else _SOLUTION_WITHIN.split(line)
        # One empty line is kept where it parts two tables.
        lines += [Line(number, piece) for piece in pieces if piece or (lines and is_table(lines[-1].text))]
    return _with_typed_grids(lines)


def _with_typed_grids(lines: list[Line]) -> list[Line]:
    """`题号 1 2 3` over `答案 C A B` is a table, typed with tabs or spaces."""
    for at in range(1, len(lines)):
        if lines[at - 1].text.startswith("题号") and lines[at].text.startswith(("答案", "选项")):
            rows = [lines[at - 1].text.split(), lines[at].text.split()]
            if len(rows[0]) == len(rows[1]) > 2:
                for row, cells in enumerate(rows, at - 1):
                    lines[row] = Line(lines[row].number, f"| {' | '.join(cells)} |")
    return lines


def _trimmed(typed: str) -> str:
    """A gap of any width says no more than one of eight spaces."""
    return re.sub(r"(\s{8})\s+", r"\1", _INVISIBLE.sub("", typed)).strip()


def narrow(text: str) -> str:
    return text.translate(_WIDE)


def plain(text: str) -> str:
    return _TAG.sub("", PICTURE.sub("", text)).strip()


def masked(text: str) -> str:
    """The same length, with formulas, pictures and scripts blotted out, so no label is found in them."""
    return _OPAQUE.sub(lambda match: "\ufffc" * len(match[0]), text)


def is_table(text: str) -> bool:
    return text.startswith("<table") or (len(text) > 2 and text[0] == text[-1] == "|")


def is_figure(text: str) -> bool:
    """Pictures, their captions, or both."""
    return bool(re.fullmatch(r"(?:[\s()（）甲乙丙丁]|图\s*[\w-]{0,4}|第\s*\d+\s*题)*+", plain(text)))


def table_rows(texts: list[str]) -> list[list[str]]:
    rows = []
    for text in texts:
        if text.startswith("<table"):
            rows += [re.findall(r"<t[dh][^>]*>(.*?)</t[dh]>", row) for row in text.split("</tr>")[:-1]]
        elif is_table(text) and not re.fullmatch(r"[|\s:]*-[-|\s:]*", text):
            rows.append([cell.strip().replace(r"\|", "|") for cell in re.split(r"(?<!\\)\|", text)[1:-1]])
    return rows


def table_spans(lines: list[Line]) -> list[range]:
    """Where each table lies in `lines`."""
    spans: list[range] = []
    for index, line in enumerate(lines):
        if is_table(line.text):
            continues = spans and spans[-1].stop == index and line.text[0] == lines[index - 1].text[0] == "|"
            spans.append(range(spans.pop().start if continues else index, index + 1))
    return spans


def join(texts: list[str]) -> str:
    """Lines as rich text again, with an empty line on either side of a table."""
    joined: list[str] = []
    for text in texts:
        if joined and joined[-1] and text and is_table(text) != is_table(joined[-1]):
            joined.append("")
        joined.append(re.sub(r"\s*\t\s*|\s{2,}", "\u3000", text.strip()) if not is_table(text) else text)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(joined)).strip()
