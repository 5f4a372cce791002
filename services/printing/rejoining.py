"""Text from a scan ends a paragraph at the end of every line. In a narrower column that reads badly."""

import re
from dataclasses import replace
from itertools import pairwise
from statistics import median

from services.printing.lines import only_words
from services.richtext import Node

_FULL_LINE = range(30, 50)  # characters
_SLACK = 4
_FEWEST = 2
_UNFINISHED = re.compile(r"[\u4e00-\u9fff，、“《（]$")
# A line that opens with 乙： or 步骤二、 starts something new.
_GOES_ON = re.compile(r"(?!\w{1,5}[：:]|\w{0,2}[甲乙丙丁一二三四五六][、．.])[\u4e00-\u9fff“《]")


def rejoined(blocks: list[Node]) -> list[Node]:
    """Joins lines that stop within a sentence, if several do so at about the same length."""
    texts = [only_words(block) for block in blocks]
    broken = {
        at: len(text)
        for at, (text, following) in enumerate(pairwise(texts))
        if len(text) in _FULL_LINE and _UNFINISHED.search(text) and _GOES_ON.match(following)
    }
    usual = median(broken.values()) if broken else 0
    joints = {at for at, length in broken.items() if abs(length - usual) <= _SLACK}
    if len(joints) < _FEWEST:
        return blocks
    joined: list[Node] = []
    for at, block in enumerate(blocks):
        if at - 1 in joints:
            joined[-1] = replace(block, children=[*joined[-1].children, *block.children])
        else:
            joined.append(block)
    return joined
