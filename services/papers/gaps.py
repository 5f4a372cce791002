"""A cloze passage numbers its gaps as its source did, wherever its questions come to stand."""

import re
from collections.abc import Mapping

from services.bank.questions import viewer_id
from services.core.context import Context
from storage.bank import questions


def is_gap(passage: str, number: str) -> bool:
    """The passage has a gap such as <u>36</u>, __36__, 36.______ or ______(36)."""
    written = re.escape(number)
    return bool(re.search(rf"(?<!\d){written}\W{{0,3}}(_|</u>)|__\s*[（(]{written}[）)]", passage))


def gap_numbers(ctx: Context, passages: Mapping[str, str]) -> dict[str, str]:
    """Given each question's passage, the gap that it asks for, as the paper that it came from says."""
    on_passages = [key for key, passage in passages.items() if passage]
    places = questions.appearances(ctx.db, on_passages, viewer_id(ctx)) if on_passages else []
    return {
        item.question_id: item.number
        for item, paper in reversed(places)
        if paper.source_name and is_gap(passages[item.question_id], item.number)
    }


def gap_lead(passage: str, number: str, printed: int) -> str:
    return f"（文中第 {number} 空）" if number != str(printed) and is_gap(passage, number) else ""
