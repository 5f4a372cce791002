"""The unit that a stem asks for, which is the only one that an answer may carry."""

import re

from services.maths.problems import Unreadable

_LENGTHS = {"毫米": "mm", "厘米": "cm", "分米": "dm", "千米": "km", "公里": "km", "米": "m"}
_SYNONYMS = {
    **_LENGTHS,
    **{f"平方{name}": f"{sign}^2" for name, sign in _LENGTHS.items()},
    **{f"立方{name}": f"{sign}^3" for name, sign in _LENGTHS.items()},
    "千克": "kg", "公斤": "kg", "克": "g", "吨": "t", "升": "L", "毫升": "mL", "小时": "h", "时": "h",
    "分钟": "min", "秒": "s", "度": "°", "摄氏度": "℃", "°C": "℃",
}  # fmt: skip
_COUNTERS = (
    "万元 亿元 公顷 元 角 分 人 名 个 只 本 件 天 年 岁 次 张 棵 辆 台 支 条 页 道 场 种 倍 块 箱 折 边"
)
_NAMES = sorted({*_SYNONYMS, *_SYNONYMS.values(), *_COUNTERS.split()}, key=lambda name: (-len(name), name))
_ONE = "|".join(map(re.escape, _NAMES))
_UNIT = rf"((?:{_ONE})(?:/(?:{_ONE}))?)(?![A-Za-z^/])"
_ASKED = re.compile(rf"(?:多少|几|__|\(\s*\)|单位[:是为]?)\s*{_UNIT}")
_MENTIONED = re.compile(rf"[\d}}]\s*{_UNIT}")
_CARRIED = re.compile(rf"(?<=[\d}})iπ])\s*\(?{_UNIT}\)?(?=\s*(?:$|[,;、或和]))")
_PER_CENT = re.compile(r"(\d+(?:\.\d+)?)[\s})]*\\?[%％]")
_RATE = re.compile("(?<![斜速功心])率|百分|浓度|质量分数|可能性|占|[增涨降跌]幅")
_COUNTED = re.compile(r"(\d+)\s*([\u4e00-\u9fff])")


def asked_unit(stem: str) -> str | None:
    """Named after the blank or 多少, or else the one unit that the stem measures in."""
    stem = _plain(stem)
    if asked := _ASKED.findall(stem):
        units = set(map(_canonical, asked))
        return units.pop() if len(units) == 1 else None
    units = set(map(_canonical, _MENTIONED.findall(stem))) - set(_COUNTERS.split()[4:])
    question = re.split("[,;。]", stem.rstrip(".。? "))[-1]
    if len(units) != 1 or re.search("速度|率|比|倍|几|多少", question):
        return None
    unit = units.pop()
    if unit in _LENGTHS.values():
        return unit + ("^2" if "面积" in question else "^3" if re.search("[体容]积", question) else "")
    return None if "^" in unit or "/" in unit else unit


def strip_unit(answer: str, unit: str | None, letters: set[str]) -> str:
    """`letters` are the question's unknowns: its `m` is no metre."""

    def strip(found: re.Match[str]) -> str:
        is_word = found[1].partition("^")[0] in letters or (found[1] == "时" and "当" in answer)
        if is_word or found[0].count("(") != found[0].count(")"):
            return found[0]
        if _canonical(found[1]) != unit:
            asked = f"the stem asks for {unit}" if unit else "the stem asks for no one unit"
            raise Unreadable(f"the answer is in {found[1]}, but {asked}")
        return ""

    plain = _plain(answer)
    stripped = _CARRIED.sub(strip, plain)
    return answer if stripped == plain else stripped


def strip_counter(answer: str, stem: str) -> str:
    """Without the measure word by which the stem counts. 个 counts anything, and 种 ways and plans."""
    found = _COUNTED.fullmatch(answer)
    if not found:
        return answer
    is_asked = re.search(rf"(?:多少|几|__|\(\s*\))\s*{found[2]}|{found[2]}数", stem)
    is_implied = found[2] in "个种项条" and found[2] in stem + "个" + "种" * bool(
        re.search("法|方[案式]", stem)
    )
    return found[1] if is_asked or is_implied else answer


def require_rate(answer: str, stem: str) -> None:
    """71 is not written 7100%, unless a rate is asked for."""
    shares = [float(number) for number in _PER_CENT.findall(answer)]
    if max(shares, default=0) >= 100 and not _RATE.search(stem):
        raise Unreadable("the answer has the right value but is a per cent, where no rate is asked for")


def _plain(text: str) -> str:
    text = re.sub(r"\\(?:text|mathrm|rm) ?\{([^{}]*(?:\{\d\})?)\}", r" \1", text)
    return re.sub(r"\{*([cdkm]?m)\}*\s*\^\{?([23])\}?", r"\1^\2", text)


def _canonical(unit: str) -> str:
    return "/".join(_SYNONYMS.get(part, part) for part in unit.split("/"))
