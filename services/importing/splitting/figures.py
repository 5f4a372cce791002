"""Figures that stand away from their question: by their caption, or by which question lacks one."""

import re
from itertools import pairwise

from services.core.problems import Problem
from services.importing.splitting.cues import Cues
from services.importing.splitting.pieces import Block, Piece, doubt

CAPTION = re.compile(
    r"\(?(?:第\s*|题(?=\d+图))?(\d{1,3})(?:\s*题|(?=图))\s*(图?(?:\s?[\d甲乙丙①②③](?!\d*\s*题))?)\s*\)?"
)
_FIGURE_WORDS = re.compile(r"[如见据][下上左右]?图|[下右左]图|图中|图所示|图\s?[\d甲乙]|示意图|三视图")


def captioned(cues: list[Cues]) -> dict[Cues, tuple[int, str] | None]:
    """Each captioned picture with the number and name that its caption gives, and each caption with None."""
    found: dict[Cues, tuple[int, str] | None] = {}
    is_named = sum(bool(re.match(r"第\s*\d+\s*题(?!图)", cue.words)) for cue in cues if not cue.is_figure) > 1
    for at, cue in enumerate(cues):
        is_number = is_named and re.fullmatch("第.*题", cue.words)
        if "题" not in cue.words or CAPTION.sub("", cue.words).strip() or cue.fixed or cue.rows or is_number:
            continue
        captions, pictures = CAPTION.findall(cue.words), list[Cues]()
        for up in reversed(cues[max(0, at - 12) : at]):
            if up.words != "▣" or up.fixed or (pictures[len(captions) - 1 :] and not pictures[0].inline):
                break
            pictures.insert(0, up)
        for index, picture in enumerate(pictures if len(captions) in (1, len(pictures)) else ()):
            number, name = captions[index % len(captions)]
            found[picture], found[cue] = (int(number), "" if name in ("", "图") else f"（{name}）"), None
    return found


def place_captioned(figures: dict[Cues, tuple[int, str] | None], blocks: list[Block]) -> list[Problem]:
    problems = []
    for cue, (number, name) in ((cue, caption) for cue, caption in figures.items() if caption):
        if not (named := [block for block in blocks if block.value == number]):
            problems.append(doubt("figure_unplaced", [cue], label=number))
            continue
        block = min(named, key=lambda block: abs(block.start.line.source.number - cue.line.source.number))
        # A figure that only the solution speaks of would give the answer away.
        is_secret = not _mentions(block.asked) and any(map(_mentions, block.solutions))
        block.add(Piece(cue, cue.skeleton.text + name, "analysis" if is_secret else "stem"))
    return problems


def place_strays(blocks: list[Block]) -> None:
    """A picture just above a question goes to it, if it speaks of a figure that it would lack."""
    lacks = {b: _mentions(b.asked) and not _shows(b.asked + b.shared) for b in blocks}
    for block, following in reversed(list(pairwise(blocks))):
        # Floating figures are often all anchored one question too early.
        if lacks[following] and _mentions(block.asked) and not _shows(block.asked[:-1]):
            lacks[block] |= block.asked[-1].cue is _picture_above(following)
    for at, block in enumerate(blocks):
        if not (lacks[block] and (cue := _picture_above(block))):
            continue
        above = blocks[at - 1]
        pieces = [] if cue.line.position != above.position else next(iter(above.solutions), above.asked)
        others = [piece for piece in pieces if piece.cue is not cue]
        is_option = others and others[-1].cue.letter and len(others[-1].words) < 4
        is_needed = _mentions(others) and not _shows([piece for piece in others if not piece.cue.letter])
        is_needed &= cue.line.role != "answer"
        if cue.line.role == "skip" or (others and not is_option and not is_needed):
            for doubted in (above, block) if pieces and cue.line.source.anchor != "here" else ():
                doubted.warn("figure_guessed", label=block.label)
            pieces[:] = others
            block.add(Piece.of(cue, "stem"))


def _picture_above(block: Block) -> Cues | None:
    cue = block.start.above
    return cue if cue and not (cue.fixed or cue.is_badge or cue.words.strip("▣ \t")) else None


def _mentions(pieces: list[Piece]) -> bool:
    return any(_FIGURE_WORDS.search(piece.words) for piece in pieces)


def _shows(pieces: list[Piece]) -> bool:
    return any("▣" in piece.words for piece in pieces)
