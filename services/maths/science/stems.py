"""The stems of physics and chemistry that are read as they stand. Each must be matched whole."""

import re

from services.maths.notation.tree import Node
from services.maths.problems import Unreadable
from services.maths.science import rounding
from services.maths.science.formulas import GIVEN_MASSES, plain_chemistry, read_species
from services.maths.science.quantities import NUMBER, read_quantity
from services.maths.science.reactions import read_reaction
from services.maths.science.units import UNIT, respell_units
from services.maths.tasks import Task
from services.maths.verifying.stems import BLANK, bare_text

_ELEMENTS = dict(
    zip(
        "氢碳氮氧氟钠镁铝硅磷硫氯钾钙锰铁铜锌溴银碘钡",
        re.findall("[A-Z][a-z]?", "H C N O F Na Mg Al Si P S Cl K Ca Mn Fe Cu Zn Br Ag I Ba"),
        strict=True,
    )
)
_FORMULA = r"[A-Z(\[][A-Za-z0-9()\[\]·^+\-{} ]*?"
_ASKS = rf"约?(?:为|是|等于)?(?:多少)?\s*(?:{BLANK})?\s*(?:{UNIT}|\\?%)?"
_AMOUNT = rf"(?P<number>{NUMBER})\s*(?P<unit>[km]?g|t|m?mol|千?克|吨)\s*的?\s*(?P<of>{_FORMULA})\s*"
_CONVERSION = re.compile(
    rf"(?:单位换算|换算|填空)?:?\s*(?P<number>{NUMBER})\s*(?P<unit>{UNIT})\s*(?:=|等于|合)\s*(?:{BLANK}|多少)\s*{UNIT}"
)
_BALANCE = re.compile("配平(?:下列|下面的?)?(?:化学|离子)?(?:反应)?(?:方程式)?:?(?P<equation>.+)")
_OF_FORMULA = re.compile(
    rf"(?:求|计算)?\s*(?P<of>{_FORMULA})\s*(?:的(?P<what>相对分子质量|式量|摩尔质量)"
    rf"|中\s*(?P<element>[A-Z][a-z]?|[{''.join(_ELEMENTS)}])\s*(?:元素)?的质量分数){_ASKS}"
)
_OF_AMOUNT = re.compile(rf"(?:求|计算)?\s*{_AMOUNT}的(?P<what>物质的量|质量){_ASKS}")
_BY_REACTION = re.compile(
    rf"(?:根据|已知|在)(?:反应|化学方程式):?(?P<equation>[^,]+?)中?,\s*{_AMOUNT}完全(?:反应|分解|燃烧),?"
    rf"(?:可以?|能)?(?P<verb>生成|消耗|需要)\s*(?P<wanted>{_FORMULA})\s*的(?P<what>物质的量|质量){_ASKS}"
)


def read_science(stem: str) -> Task:
    text = respell_units(bare_text(stem))
    if found := _CONVERSION.fullmatch(_trimmed(text)):
        return _quantity(f"{found['number']}[{found['unit']}]")
    text = _trimmed(GIVEN_MASSES.sub("", plain_chemistry(text)))
    if found := _BALANCE.fullmatch(text):
        read_reaction(found["equation"])
        return Task("balance", (Node("reaction", text=found["equation"]),))
    if found := _OF_FORMULA.fullmatch(text):
        if element := found["element"]:
            return _quantity(f"w({_ELEMENTS.get(element, element)},{found['of']})")
        return _quantity(f"{'M' if found['what'] == '摩尔质量' else 'Mr'}({found['of']})")
    if found := _OF_AMOUNT.fullmatch(text):
        return _quantity(_moles(found) + f"*M({found['of']})" * (found["what"] == "质量"))
    if found := _BY_REACTION.fullmatch(text):
        return _by_reaction(found)
    raise Unreadable("the stem is no usual question of units or formulas")


def _trimmed(text: str) -> str:
    return re.sub(rf"[,(]?\s*{rounding.INSTRUCTION.pattern}\s*\)?", "", text).strip(" .。?,")


def _quantity(text: str, *assumptions: Node) -> Task:
    return Task("quantity", (read_quantity(text),), assumptions=assumptions)


def _moles(found: re.Match[str]) -> str:
    return f"{found['number']}[{found['unit']}]" + f"/M({found['of']})" * ("mol" not in found["unit"])


def _by_reaction(found: re.Match[str]) -> Task:
    amounts = read_reaction(found["equation"]).amounts()
    used, wanted = (amounts.get(read_species(found[name]), 0) for name in ("of", "wanted"))
    if used <= 0 or (wanted < 0) != (found["verb"] == "生成"):
        raise Unreadable("a substance is not on the side of the equation that the words say")
    moles = f"{_moles(found)}*nu({found['wanted']})/nu({found['of']})"
    reaction = Node("reaction", text=found["equation"])
    return _quantity(moles + f"*M({found['wanted']})" * (found["what"] == "质量"), reaction)
