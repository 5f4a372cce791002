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
    """A picture at the end of one question goes to the next, if only that one speaks of a figure it lacks."""
    for block, following in reversed(list(pairwise(blocks))):
        pieces = block.solutions[0] if block.solutions else block.asked
        last = pieces[-1] if pieces[1:] else None
        if (
            last is None
            or last.words.strip("▣ \t")
            or last.cue.line.fixed
            or following.start.above is not last.cue
        ):
            continue
        has_other = any("▣" in piece.words for piece in pieces[:-1] if not piece.cue.letter)
        is_spare = has_other or not (_mentions(pieces) or (block.asked and not pieces[-2].text))
        if is_spare and _lacks_figure(following):
            following.asked.append(pieces.pop())
            last.role = last.cue.line.role = "stem"
            last.cue.line.position = following.position
            if last.cue.line.source.anchor != "here":
                for doubted in (block, following):
                    doubted.problems.append(
                        problem("figure_guessed", doubted.position, label=following.label)
                    )


def _mentions(pieces: list[Piece]) -> bool:
    return any(FIGURE_WORDS.search(piece.words) for piece in pieces)


def _lacks_figure(block: Block) -> bool:
    shown = [*block.asked, *(block.passage.pieces if block.passage else ())]
    return _mentions(block.asked) and not any("▣" in piece.words for piece in shown)
