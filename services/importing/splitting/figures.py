"""Figures that stand away from their question: by their caption, or by which question lacks one."""

import re
from itertools import pairwise

from services.core.problems import Problem
from services.importing.splitting.cues import CAPTION, FIGURE_WORDS, Cues
from services.importing.splitting.pieces import Block, Piece
from services.importing.splitting.wording import problem


def captioned(cues: list[Cues]) -> dict[Cues, tuple[int, str] | None]:
    """Each captioned picture with the number and name that its caption gives, and each caption with None."""
    found: dict[Cues, tuple[int, str] | None] = {}
    numbers_by_name = (
        sum(bool(re.match(r"第\s*\d+\s*题(?!图)", cue.words)) and not cue.is_figure for cue in cues) > 1
    )
    for at, cue in enumerate(cues):
        captions = (
            CAPTION.findall(cue.words) if "题" in cue.words and not CAPTION.sub("", cue.words).strip() else []
        )
        if (
            not captions
            or cue.line.fixed
            or cue.rows
            or (numbers_by_name and cue.words[0] + cue.words[-1] == "第题")
        ):
            continue
        pictures: list[Cues] = []
        for above in reversed(cues[max(0, at - 12) : at]):
            is_enough = len(pictures) >= len(captions) and not pictures[0].inline
            if above.words != "▣" or above.line.fixed or is_enough:
                break
            pictures.insert(0, above)
        if pictures and len(captions) in (1, len(pictures)):
            found[cue] = None
            for index, picture in enumerate(pictures):
                number, name = captions[index % len(captions)]
                found[picture] = int(number), "" if name.strip() == "图" else name.strip()
    return found


def place_captioned(figures: dict[Cues, tuple[int, str] | None], blocks: list[Block]) -> list[Problem]:
    problems = []
    for cue, caption in figures.items():
        cue.line.role, cue.line.position = "skip", None
        if caption is None:
            continue
        number, name = caption
        named = [block for block in blocks if block.value == number]
        block = min(
            named, key=lambda b: abs(b.start.line.source.number - cue.line.source.number), default=None
        )
        if block is None:
            problems.append(problem("figure_unplaced", line=cue.line.number, label=number))
            continue
        piece = Piece(cue, cue.skeleton.text + (f"（{name}）" if name else ""))
        own = block.solutions[0] if block.solutions else []
        # A figure that only the solution speaks of would give the answer away.
        if not _mentions(block.asked) and _mentions(own):
            piece.role = "analysis"
        (own if piece.role == "analysis" else block.asked).append(piece)
        cue.line.role, cue.line.position = piece.role, block.position
    return problems


def place_strays(blocks: list[Block]) -> None:
    """A picture just above a question goes to it, if it speaks of a figure that it would lack."""
    lacks = {block: _lacks_figure(block) for block in blocks}
    for block, following in reversed(list(pairwise(blocks))):
        # Floating figures are often all anchored one question too early.
        if lacks[following] and _picture_above(following) and sum("▣" in p.words for p in block.asked) == 1:
            lacks[block] |= _mentions(block.asked) and block.asked[-1].cue is following.start.above
    for block, following in pairwise([None, *blocks]):
        cue = _picture_above(following) if following and lacks[following] else None
        if not (cue and following):
            continue
        pieces = (
            (block.solutions[0] if block.solutions else block.asked) if block and cue.line.position else []
        )
        others = [piece for piece in pieces if piece.cue is not cue]
        is_needed = _mentions(others) and not any("▣" in p.words for p in others if not p.cue.letter)
        if cue.line.role != "skip" and (
            not others or cue.line.role == "passage" or (others[-1].cue.letter and len(others[-1].words) < 4)
        ):
            continue
        if not is_needed or cue.line.role == "answer":
            for doubted in (block, following) if pieces and cue.line.source.anchor != "here" else ():
                doubted.problems.append(problem("figure_guessed", doubted.position, label=following.label))
            pieces[:] = others
            following.asked.append(Piece.of(cue, "stem"))
            cue.line.role, cue.line.position = "stem", following.position


def _picture_above(block: Block) -> Cues | None:
    cue = block.start.above
    is_free = cue and not (cue.line.fixed or cue.is_badge or cue.words.strip("▣ \t"))
    return cue if is_free else None


def _mentions(pieces: list[Piece]) -> bool:
    return any(FIGURE_WORDS.search(piece.words) for piece in pieces)


def _lacks_figure(block: Block) -> bool:
    shown = [*block.asked, *(block.passage.pieces if block.passage else ())]
    return _mentions(block.asked) and not any("▣" in piece.words for piece in shown)
