"""Which questions share a passage, and the questions that are only gaps in one."""

import re
from itertools import takewhile

from services.importing.splitting.cues import SCOPE
from services.importing.splitting.headings import READING
from services.importing.splitting.options import take_shared
from services.importing.splitting.pieces import Block, Passage, Piece

# More than this many choice questions seldom share a passage that is not for reading.
_USUAL_REACH = 4


def numbered_gaps(passage: Passage) -> list[tuple[int, Piece]]:
    """The longest run of gaps that counts up by one, if there are two or more."""
    runs: dict[int, list[tuple[int, Piece]]] = {}
    for piece in passage.pieces:
        for number in piece.cue.gaps:
            runs[number] = [*runs.get(number - 1, []), (number, piece)]
    return max((run for run in runs.values() if len(run) > 1), key=len, default=[])


def settle_reach(passage: Passage, blocks: list[Block], given: list[Block]) -> None:
    """`blocks` follow the passage and have it so far; `given` are those that a person says share it."""
    sharing, is_doubtful = (given, False) if given else _reach(passage, blocks)
    for block in {*blocks, *sharing}:
        block.passage = passage if block in sharing else None
    is_matching = bool(sharing) and all(block.start.words.startswith("_") for block in sharing)
    if (is_matching or "备选答案" in passage.pieces[0].words) and not any(block.options for block in sharing):
        shared = take_shared(passage, blocks[0].position)
        for block in sharing:
            block.options = [*shared]
    for block in blocks[: len(sharing) + 1] if is_doubtful else ():
        block.warn("passage_guessed")


def _reach(passage: Passage, blocks: list[Block]) -> tuple[list[Block], bool]:
    first, heading, cues = blocks[0].value, blocks[0].section.title, [piece.cue for piece in passage.pieces]
    words = "\n".join(cue.words for cue in cues)
    scope, gaps = SCOPE.search(words) or SCOPE.search(heading), [gap for gap, _ in numbered_gaps(passage)]
    stated = gaps or ([int(scope[1]), int(scope[2] or scope[1])] if scope else [])
    if stated[:1] == [first]:
        return list(takewhile(lambda block: first <= block.value <= stated[-1], blocks)), False
    if READING.search(heading) or any(cue.opens_text or cue.fixed for cue in cues):
        return blocks, False
    if any(cue.announces for cue in cues):
        runs_out = blocks[-1].position == blocks[-1].section.positions[-1] and not _refers(blocks[-1])
        return blocks, len(blocks) > (2 if runs_out else _USUAL_REACH)
    is_titled = len(words) > 150 and len(cues[0].words) < 20 and not cues[0].is_figure
    if is_titled or re.match(r"[(（][一二三四五六]", heading):
        return blocks, True
    last = max((at for at, block in enumerate(blocks[: _USUAL_REACH * 2]) if _refers(block)), default=0)
    return blocks[: last + 1], True


def _refers(block: Block) -> bool:
    is_gap = not any(piece.text for piece in block.asked[:1])
    return is_gap or any(piece.cue.refers or "图中" in piece.words for piece in block.asked)
