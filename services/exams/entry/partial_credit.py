"""What a 多选 answer earns that has only right options, but not all of them."""

import re
from typing import Annotated, Literal

from pydantic import Field, WithJsonSchema

from services.core.schemas import labelled

# A number is so many marks.
Rule = Literal["none", "half", "proportional"] | Annotated[float, Field(ge=0)]
PartialCredit = Annotated[
    Rule | None,
    labelled({"不得分": "none", "一半": "half", "按比例": "proportional"}),
    WithJsonSchema({"type": "string"}),
    Field(
        description="What a partly right 多选 earns: none, half, proportional (to the options chosen), or a "
        "number of marks. By default what the paper's heading says, else the school's setting."
    ),
]
_STATED = re.compile(
    r"(?:部分选对|选对[但而]不全|选不全|少选|漏选)的?[，,]?(?:[得给]\s*(?:(\d+(?:\.\d+)?)\s*分|(部分分)|(一半))|[、或\w]{0,12}?不[得给]分)"
)


def rule_in(heading: str) -> Rule | None:
    if not (found := _STATED.search(heading)):
        return None
    return float(found[1]) if found[1] else "proportional" if found[2] else "half" if found[3] else "none"


def credit(rule: Rule, full: float, share: float) -> float:
    """`share` is that of the right options which were chosen."""
    if isinstance(rule, str):
        return round(full * {"none": 0, "half": 0.5, "proportional": share}[rule], 2)
    return min(rule, full)


def in_words(rule: Rule) -> str:
    named = {"none": "不得分", "half": "得一半分", "proportional": "按选对的个数得分"}
    return named[rule] if isinstance(rule, str) else f"得 {rule:g} 分"
