"""The usual stems about choosing, lining up, dice and balls. Each must be matched whole."""

import re
from collections.abc import Callable

from services.maths.notation.senior import parse_senior
from services.maths.problems import Unreadable
from services.maths.tasks import Task
from services.maths.verifying.stems import BLANK, bare_text

_DIGITS = dict(zip("一二两三四五六七八九十", (1, 2, 2, 3, 4, 5, 6, 7, 8, 9, 10), strict=True))
_N = r"(?:\d{1,3}|[一二两三四五六七八九十])"
_PEOPLE = "(?:[名位个](?:同学|学生|志愿者|运动员|人)|人)"
_COLOUR = "[红白黑黄蓝绿]"
_CHANCE = "的概率(?:为|是|等于)?"
_WAYS = (
    "(?:则|那么)?(?:共有)?(?:不同的)?{0}(?:的?种数(?:为|是)|共?有(?:多少)?种?)"
    "|(?:则|那么)?共?有(?:多少)?种(?:不同的)?{0}"
)
_TAKE = "(?:任意|随机|任)地?(?:[抽选摸]?取|[抽选摸])出?"
_MEASURES = {"和": "a+b", "积": "a*b", "差的绝对值": "abs(a-b)"}
_COMPARED = {
    "为": "=",
    "是": "=",
    "等于": "=",
    "大于": ">",
    "小于": "<",
    "不大于": "<=",
    "不小于": ">=",
    "不超过": "<=",
}
_EVENT = (
    f"[之的]?(?P<measure>{'|'.join(_MEASURES)})"
    f"(?:[为是](?P<parity>[奇偶])数|[为是](?P<step>{_N})的倍数|(?P<compared>{'|'.join(_COMPARED)})(?P<bound>{_N})){_CHANCE}"
)


def read_counting(stem: str) -> Task:
    text = re.sub(rf"{BLANK}|\s", "", re.sub(r"(?<=\d)\s+(?=\d)", "#", bare_text(stem))).rstrip(".。?(")
    text = re.sub(r"(?<!\d)[,、]|[,、](?!\d)|[.。](?!\d)", "", text).replace("、", ",")
    for pattern, meaning in _WORDINGS:
        if found := re.fullmatch(pattern, text):
            return Task("find", (parse_senior(meaning(found)),))
    raise Unreadable("the stem is no usual question of counting")


def _number(text: str) -> int:
    return _DIGITS.get(text) or int(text)


def _event(found: re.Match[str]) -> str:
    measure = _MEASURES[found["measure"]]
    if found["compared"]:
        return f"{measure}{_COMPARED[found['compared']]}{_number(found['bound'])}"
    return f"mod({measure},{_number(found['step'] or '2')})={int(found['parity'] == '奇')}"


def _two_numbers(found: re.Match[str]) -> str:
    size = found["listed"].count(",") + 1
    if found["size"] and _number(found["size"]) != size:
        raise Unreadable("the stem lists more or fewer numbers than it says")
    if (
        "数" in found["drawn"]
        and "不同" not in found["drawn"]
        and "放回" not in found[0]
        and not found["size"]
    ):
        raise Unreadable("the stem does not say whether a number may be drawn twice")
    among = rf"\{{{found['listed']}\}}"
    return rf"count(\{{(a,b)|a,b in {among},a<b,{_event(found)}\}})/comb({size},2)"


def _dice(found: re.Match[str]) -> str:
    return rf"count(\{{(a,b)|a,b in ints(1,6),{_event(found)}\}})/36"


def _balls(found: re.Match[str]) -> str:
    listed = re.findall(f"({_N})个({_COLOUR})", found["balls"])
    counts = {colour: _number(count) for count, colour in listed}
    total, drawn, wanted = sum(counts.values()), _number(found["drawn"]), counts.get(found["colour"], 0)
    if len(counts) < len(listed) or not wanted or drawn > total or (drawn > 1 and not found["how"]):
        raise Unreadable("the balls that are asked about are not those in the bag")
    count = _number(found["count"]) if found["count"] else drawn
    hits = range(count, drawn + 1) if (found["how"] or "").startswith("至少") else [count]
    ways = [
        f"comb({wanted},{k})*comb({total - wanted},{drawn - k})"
        for k in hits
        if k <= min(wanted, drawn) and drawn - k <= total - wanted
    ]
    return f"({'+'.join(ways) or 0})/comb({total},{drawn})"


def _lined_up(found: re.Match[str]) -> str:
    size = _number(found["size"])
    together = f"2*factorial({size - 1})"
    if size < 3:
        raise Unreadable("there are too few people")
    ways = {None: f"factorial({size})", "相邻": together, "不相邻": f"factorial({size})-{together}"}[
        found["how"]
    ]
    return f"({ways})/factorial({size})" if "概率" in found[0] else ways


_WORDINGS: list[tuple[str, Callable[[re.Match[str]], str]]] = [
    (
        rf"从(?:分别[写标]有)?(?:数字)?(?P<listed>\d+(?:,\d+)+)(?:[这的](?P<size>{_N})(?:个数字?|张卡片))?中(?:一次|[无不]放回地?)?"
        f"{_TAKE}[两2](?P<drawn>个(?:不同的)?数字?|张(?:卡片)?)则?(?:其|这[两2]个数字?|(?:取出|抽到|所取)的?[两2](?:个数字?|张卡片上的数字?)){_EVENT}",
        _two_numbers,
    ),
    (
        "(?:(?:同时)?[抛投]?掷[两2][枚颗个](?:质地均匀的)?骰子|将?一[枚颗个](?:质地均匀的)?骰子(?:先后|连续)[抛投]?掷[两2]次)"
        f"则?(?:所得|出现|两次)?的?(?:向上的)?点数{_EVENT}",
        _dice,
    ),
    (
        f"(?:一个)?(?:不透明的)?(?:口?袋子?|[盒箱]子?)[中里]装?有(?:除颜色外(?:完全|都)相同的|大小相同的)?(?P<balls>(?:{_N}个{_COLOUR}球[和与]?){{2,4}})"
        f"(?:(?:这些球|它们)除颜色外(?:完全|都)相同)?从(?:袋?中)(?:一次)?{_TAKE}(?P<drawn>{_N})个球?则?(?:[摸取][到出]的?球?)?"
        f"(?:(?P<how>(?:恰好?|至少)有?(?P<count>{_N})个|[都全]是)|是)?(?P<colour>{_COLOUR})球{_CHANCE}",
        _balls,
    ),
    (
        f"从(?P<size>{_N}){_PEOPLE}中任?选[出取]?(?P<chosen>{_N})(?:{_PEOPLE}|名)(?:参加(?:某项|一项)?(?:活动|比赛|会议))?(?:{_WAYS.format('选法')})",
        lambda found: f"comb({_number(found['size'])},{_number(found['chosen'])})",
    ),
    (
        f"从(?P<size>{_N}){_PEOPLE}中任?选[出取]?(?P<chosen>{_N})(?:{_PEOPLE}|名)[排站]成一[排列](?:{_WAYS.format('[排站]法')})",
        lambda found: f"perm({_number(found['size'])},{_number(found['chosen'])})",
    ),
    (
        f"(?:甲乙等)?(?P<size>{_N}){_PEOPLE}(?:随机)?[排站]成一[排列](?:(?:则|其中)?甲乙(?:两人)?(?:必须)?(?P<how>不?相邻))?"
        f"(?:(?(how){_CHANCE}|(?!))|的?(?:{_WAYS.format('[排站]法')}))",
        _lined_up,
    ),
]
