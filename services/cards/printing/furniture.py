"""What stands round the answers on every page: the marks that a reader steers by, the head and the foot."""

from collections.abc import Iterator
from dataclasses import dataclass

from services.cards.layout import BUBBLE_HEIGHT, BUBBLE_WIDTH, EDGE, GREYS, Box, Code, Page
from services.cards.printing.drawing import frame, modules, rule, solid, words

BODY_TOP, BODY_BOTTOM, BODY_SIDE = 35.0, 262.0, 16.0
# The inner modules of ids 0 to 3 in ArUco's dictionary 4X4_50.
_MARKERS = ("0100 1010 1100 1101", "1111 0000 0110 0101", "1100 1100 1101 0010", "0110 0110 1011 1001")
_TIMING_PITCH = 11
_LONGEST_TITLE = 60
_NOTICES = (
    "1. 选择题用 2B 铅笔涂满方框；修改时用橡皮擦干净。判断题 T 为对，F 为错。",
    "2. 其余各题用黑色签字笔写在框内。“得分”一栏由老师划记，考生不要涂写。",
    "3. 不要折叠，不要涂改四角的方块和二维码。",
)


@dataclass(frozen=True)
class Holder:
    """Whose card it is."""

    name: str
    class_name: str
    student_no: str


def surround(page: Page, title: str, version: str, footer: str) -> Iterator[str]:
    for box, inner in zip(page.markers, _MARKERS, strict=True):
        yield modules(box, [list(map(int, f"1{row}1")) for row in ("1111", *inner.split(), "1111")])
    for y in range(int(BODY_TOP), int(BODY_BOTTOM), _TIMING_PITCH):
        yield from (solid(Box(x, y, 4, 0.9)) for x in (EDGE, page.width - EDGE - 4))
    head = _head(page)
    shown = " ".join(title.split())
    yield words(
        head._replace(h=6), shown[:_LONGEST_TITLE] + "…" * (len(shown) > _LONGEST_TITLE), 12, "center"
    )
    yield words(head._replace(y=15, h=8), "答 题 卡" + f"（{version} 卷）" * bool(version), 17, "center")
    yield from _foot(page, footer)


def personal(page: Page, code: Code, holder: Holder | None) -> Iterator[str]:
    import segno

    for corner, box in enumerate(page.codes):
        yield modules(box, segno.make_qr(code.text(corner), error="q", version=1).matrix)
    head, line = _head(page), "_" * 16
    named = f"姓名：{line}　　班级：{line}"
    if holder:
        known = {"姓名": holder.name, "班级": holder.class_name, "学号": holder.student_no}
        named = "　　".join(f"{label}：{' '.join(text.split())}" for label, text in known.items() if text)
    yield words(head._replace(y=25.5, h=6), named, 11.5, "center")


def _head(page: Page) -> Box:
    left = 24.0 if page.width < page.height else page.width - page.codes[0].x + 5
    return Box(left, EDGE, page.codes[0].x - 5 - left, 0)


def _foot(page: Page, footer: str) -> Iterator[str]:
    sample, left = page.sample(0), page.width / 2 - 53
    label = Box(left, sample.y, 22, BUBBLE_HEIGHT)
    yield words(label, "注意事项", 9)
    yield words(label._replace(x=sample.x - 52), "正确填涂", 7.5, "right")
    yield solid(page.black)
    yield words(label._replace(x=sample.x - 24), "错误填涂", 7.5, "right")
    yield from (frame(page.sample(at), tone=tone) for at, tone in enumerate(GREYS))
    slashed, dotted = page.sample(2), page.sample(3)
    yield frame(slashed) + rule(slashed._replace(y=sample.y + BUBBLE_HEIGHT, h=-BUBBLE_HEIGHT), 0.3)
    yield frame(dotted) + solid(Box(dotted.x + BUBBLE_WIDTH / 2 - 0.5, dotted.y + 1, 1, 1))
    for at, notice in enumerate(_NOTICES):
        yield words(Box(left, sample.y + 5 + 4.2 * at, 130, 4), notice, 7.5)
    yield words(Box(left, page.height - EDGE - 3.5, 106, 3.5), footer, 8, "center")
