"""Markup that was meant as a formula or a picture, and will not show as one."""

import re
from typing import Literal

from services.richtext.inline import FORMULA, PICTURE

Slip = Literal["dollar", "picture", "command"]

_SOUND = re.compile(rf"\\[^A-Za-z]|{FORMULA.pattern}|{PICTURE.pattern}")
_STRAY = re.compile(r"(?P<command>\\[A-Za-z]{2,})|!\[[^\]]*\]\((?!asset:[0-9a-f]{64})")
_PRICE = re.compile(r"\$\d[\d,.]*(?![\d,.]*[A-Za-z+\-=^_\\<>*/])")
_SYSTEM = re.compile(r"(?:\\begin\{cases\}|\\left\\\{\s*\\begin\{(?:array|matrix|aligned)\})(.*?)\\end\{")


def slip_in(line: str) -> tuple[Slip, str] | None:
    """A `$` without a partner, a picture that is not stored or LaTeX outside a formula, as it was typed."""
    bare = _SOUND.sub(" ", line)
    if "$" in _PRICE.sub("", bare):
        return "dollar", "$"
    if stray := _STRAY.search(bare):
        return "command" if stray["command"] else "picture", stray[0]
    return None


def rows_run_together(latex: str) -> bool:
    """Whether a system of equations has no break between its rows."""
    return any("\\\\" not in rows and "\\cr" not in rows for rows in _SYSTEM.findall(latex))
