"""Which questions share a passage, and the questions that are only gaps in one."""

import re
from itertools import takewhile

from services.importing.splitting.cues import SCOPE
from services.importing.splitting.headings import READING
from services.importing.splitting.pieces import Block, Passage, Piece
from services.importing.splitting.wording import problem

# More than this many choice questions seldom share a passage that is not for reading.
_USUAL_REACH = 4
_LONG = 150


def numbered_gaps(passage: Passage) -> list[tuple[int, Piece]]:
    """The longest run of gaps that counts up by one, if there are two or more."""
    runs: dict[int, list[tuple[int, Piece]]] = {}
    for piece in passage.pieces:
        for number in piece.cue.gaps:
            runs[number] = [*runs.get(number - 1, []), (number, piece)]
    longest = max(runs.values(), key=len, default=[])
    return longest if len(longest) > 1 else []


def settle_reach(blocks: list[Block], following: list[Block]) -> None:
    """`blocks` follow one passage and have it so far; `following` are all from the first of them on."""
    first = blocks[0]
    passage = first.passage
    assert passage is not None
    cues = [piece.cue for piece in passage.pieces]
    words = "\n".join(cue.words for cue in cues)
    scope, gaps = SCOPE.search(words) or SCOPE.search(first.section.title), numbered_gaps(passage)
    named = next((cue.line.belongs_to for cue in cues if cue.line.belongs_to), None)
    last = next((b for b in following if any(p.cue.line.number == named for p in _own(b))), None)
    is_doubtful = False
    if last:
        sharing = following[: following.index(last) + 1]
    elif scope and int(scope[1]) == first.value and not gaps:
        sharing = list(
            takewhile(lambda block: first.value <= block.value <= int(scope[2] or scope[1]), blocks)
        )
    elif gaps and gaps[0][0] == first.value:
        sharing = list(takewhile(lambda block: first.value <= block.value <= gaps[-1][0], blocks))
    else:
        heading = first.section.title
        is_reading = READING.search(heading) or any(cue.opens_text or cue.line.fixed for cue in cues)
        is_announced = any(cue.announces for cue in cues)
        is_titled = len(words) > _LONG and len(cues[0].words) < 20 and not cues[0].is_figure
        if is_reading or is_announced or is_titled or re.search(r"^[(（][一二三四五六]", heading):
            sharing, is_doubtful = blocks, not is_reading and (len(blocks) > _USUAL_REACH or not is_announced)
        else:
            reach = max(
                (at for at, block in enumerate(blocks[: _USUAL_REACH * 2]) if _refers(block)), default=0
            )
            sharing, is_doubtful = blocks[: reach + 1], True
    for block in blocks:
        block.passage = None
    for block in sharing:
        block.passage = passage
    for block in blocks[: len(sharing) + 1] if is_doubtful else ():
        block.problems.append(problem("passage_guessed", block.position))


def _own(block: Block) -> list[Piece]:
    return [Piece(block.start, ""), *block.asked, *(piece for pieces in block.solutions for piece in pieces)]


def _refers(block: Block) -> bool:
    return any(piece.cue.refers or "图中" in piece.words for piece in block.asked) or not any(
        p.text for p in block.asked[:1]
    )
