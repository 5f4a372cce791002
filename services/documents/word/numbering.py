"""Word's automatic numbers, written out as they print."""

import re
from dataclasses import dataclass, replace

from services.documents.symbols import circled
from services.documents.word.ooxml import Element, W, integer, value
from services.documents.word.styles import Properties, setting

_ROMAN = list(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ("M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I"),
        strict=True,
    )
)
_SERIES = {
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    "chineseLegalSimplified": "壹贰叁肆伍陆柒捌玖拾",
    "ideographEnclosedCircle": "㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩",
    "upperLetter": "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "lowerLetter": "abcdefghijklmnopqrstuvwxyz",
}


def format_number(number: int, form: str) -> str:
    if not 0 < number < 4000:
        return str(number)
    if number <= len(_SERIES.get(form, "")):
        return _SERIES[form][number - 1]
    if form.endswith("Roman"):
        return _roman(number) if form.startswith("upper") else _roman(number).lower()
    if "Counting" in form or form == "ideographDigital":
        return _chinese(number)
    if form.startswith("decimalEnclosedCircle"):
        return circled(number)
    patterns = {"decimalZero": "{:02}", "decimalEnclosedParen": "({})", "decimalEnclosedFullstop": "{}."}
    return patterns.get(form, "{}").format(number)


def _roman(number: int) -> str:
    letters = ""
    for worth, symbol in _ROMAN:
        times, number = divmod(number, worth)
        letters += symbol * times
    return letters


def _chinese(number: int) -> str:
    if number > 99:
        return str(number)
    digits = ["", *"一二三四五六七八九"]
    tens, units = divmod(number, 10)
    return (digits[tens] if tens > 1 else "") + ("十" if tens else "") + digits[units]


@dataclass(frozen=True)
class _Level:
    start: int
    form: str
    pattern: str
    element: Element


@dataclass(frozen=True)
class Label:
    """A paragraph's number, the list and level that gave it, and that level's w:lvl."""

    text: str = ""
    series: str = ""
    level: Element | None = None


@dataclass
class _List:
    """Lists made from one abstract definition count on together, unless a level is told to restart."""

    definition: str
    levels: dict[int, _Level]
    restarts: set[int]


class Numbering:
    def __init__(self, root: Element | None) -> None:
        self._lists = {} if root is None else _read_lists(root)
        self._counts: dict[str, dict[int, int]] = {}

    def label(self, layers: list[Properties]) -> Label:
        """Count the paragraph that has these properties, and return its number. A bullet gives nothing."""
        numbered = self._lists.get(setting(layers, "numPr", "numId") or "")
        depth = integer(setting(layers, "numPr", "ilvl"))
        if numbered is None or (level := numbered.levels.get(depth)) is None:
            return Label()
        if level.form == "bullet":
            return Label(level=level.element)
        counts = self._counts.setdefault(numbered.definition, {})
        restart = depth in numbered.restarts or depth not in counts
        numbered.restarts.discard(depth)
        counts[depth] = level.start if restart else counts[depth] + 1
        for deeper in [other for other in counts if other > depth]:
            del counts[deeper]

        def number(slot: re.Match[str]) -> str:
            index = int(slot[1]) - 1
            shown = numbered.levels.get(index, level)
            return "" if shown.form == "none" else format_number(counts.get(index, shown.start), shown.form)

        return Label(
            re.sub(r"%([1-9])", number, level.pattern), f"{numbered.definition}:{depth}", level.element
        )


def _read_lists(root: Element) -> dict[str, _List]:
    definitions = {item.get(W + "abstractNumId", ""): item for item in root.iterfind(W + "abstractNum")}
    by_style = {value(item, "styleLink"): item for item in definitions.values()}
    lists = {}
    for instance in root.iterfind(W + "num"):
        key = value(instance, "abstractNumId") or ""
        if (definition := definitions.get(key)) is None:
            continue
        if style := value(definition, "numStyleLink"):
            definition = by_style.get(style, definition)
        levels = {
            integer(level.get(W + "ilvl")): _Level(
                integer(value(level, "start")),
                value(level, "numFmt") or "",
                value(level, "lvlText") or "",
                level,
            )
            for level in (*definition.iter(W + "lvl"), *instance.iter(W + "lvl"))
        }
        restarts = set()
        for override in instance.iterfind(W + "lvlOverride"):
            depth, start = integer(override.get(W + "ilvl")), value(override, "startOverride")
            if start is not None and depth in levels:
                levels[depth] = replace(levels[depth], start=integer(start))
                restarts.add(depth)
        lists[instance.get(W + "numId", "")] = _List(key, levels, restarts)
    return lists
