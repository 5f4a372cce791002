"""The one text format of questions and lectures: Markdown with `$LaTeX$`, one paragraph a line."""

from services.richtext.blocks import parse
from services.richtext.extracts import asset_ids, brief, escape, formulas, plain_text
from services.richtext.html import to_html
from services.richtext.katex import KATEX_DIR, katex_errors
from services.richtext.skeleton import Skeleton
from services.richtext.spelling import standardise
from services.richtext.tables import table_at
from services.richtext.tree import BLANK, Node

__all__ = [
    "BLANK",
    "KATEX_DIR",
    "Node",
    "Skeleton",
    "asset_ids",
    "brief",
    "escape",
    "formulas",
    "katex_errors",
    "parse",
    "plain_text",
    "standardise",
    "table_at",
    "to_html",
]
