"""What download sites and printers add to a paper: watermarks, advertisements, footers, closing sheets."""

import re

from services.importing.splitting.answer_key import KEY_HEADING, in_run
from services.importing.splitting.lines import Line, is_table, plain, table_spans
from services.importing.splitting.solutions import solution_label
from services.importing.splitting.starts import read_start

_SIGNS = r"[@#%&*$.·。_|\\/]"
_WATERMARK = re.compile(
    r"[\[【]来源[:：][^\]】]{0,30}(?:网|[A-Za-z]\W?)[\]】]|(?:菁优网|21世纪教育网)版权所有"
    rf"|学{_SIGNS}科{_SIGNS}?网|学科{_SIGNS}网|(?<=[。．)）])学科网$|(?:www\.)?(?:21cnjy|zxxk|ks5u)\.com"
)
_FURNITURE = re.compile(
    r"(?:\S{0,12}\s*)?第\s*\d+\s*页\s*[,，/(（]?\s*共\s*\d+\s*页[)）]?|学科网[(（]北京[)）]股份有限公司"
    r"|[-—\s(（]*(?:本?[试全][卷题](?:到此)?(?:结束|完)|以下空白|请?翻页|背面[还尚]有试题)[-—\s)）。！]*"
    r"|声明[:：]\s*试题解析著作权.*|请考生[在从].{0,30}任选.*"
)
_ADVERTISEMENT = re.compile(
    r"(?=.*(?:请关注|请加|请访问|扫码|欢迎|更多精品))(?=.*(?:资料|资源|试[卷题]|课件))(?=.*(?:公众号|[Qq]{2}群|微信|网址|www\.))"
    r"[^_?？]*"
)
_SCORE_BOX = re.compile(r"(?:[-|\s:]|得\s*分|[评阅]卷人|复[核查]人)*")
_TAPESCRIPT = re.compile(r"[^。，,]{0,20}(?:听力|录音)(?:材料|原文|文稿|稿|文本)[:：】]?")
_SHEET_TITLE = re.compile(r"[^。，,：:请在]{0,40}答题[卡卷纸]")


def without_clutter(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """The paper's own lines, and the advertisements, which are told by their words and so are reported."""
    boxes: set[int] = set()
    for span in table_spans(lines):
        words = "".join(plain(lines[at].text) for at in span)
        if "卷人" in words and _SCORE_BOX.fullmatch(words):
            boxes.update(span)
    kept, advertisements = [], []
    for at, line in enumerate(lines):
        text = _WATERMARK.sub("", line.text).strip()
        words = plain(text)
        is_loose = len(words) < 120 and not is_table(text) and not read_start(0, text)
        if is_loose and _ADVERTISEMENT.fullmatch(words):
            advertisements.append(line)
        elif (text or not line.text) and at not in boxes and not (is_loose and _FURNITURE.fullmatch(words)):
            kept.append(Line(line.number, text))
    return kept, advertisements


def tapescript(lines: list[Line]) -> range:
    """The text of a listening test, whose numbered sentences are neither questions nor answers."""
    begin = next((at for at, line in enumerate(lines) if _TAPESCRIPT.fullmatch(plain(line.text))), len(lines))
    for at in range(begin + 1, len(lines)):
        text = plain(lines[at].text)
        if solution_label(text) or re.search(r"(?<!\S)B\s*[.．]\s*[^\d\s]", text):
            return range(0)  # it stands among the questions
        if (
            KEY_HEADING.fullmatch(text)
            or in_run(lines[at])
            or is_table(text)
            or re.match(r"\d+\W+[A-H]$", text)
        ):
            return range(begin, at)
    return range(begin, len(lines))


def answer_sheet_start(lines: list[Line]) -> int:
    """Where a closing 答题卡 begins: below its title, the numbers have no words. Else the number of lines."""
    found, numbered = len(lines), False
    for at in reversed(range(1, len(lines))):
        if start := read_start(at, lines[at].text):
            if start.style == "arabic" and re.search(
                r"[^\W\d_]{2}", re.sub("本小?题|满分", "", plain(start.rest))
            ):
                return found
            numbered = True
        elif numbered and _SHEET_TITLE.fullmatch("".join(plain(lines[at].text).split())):
            found = at
    return len(lines)
