"""Lining a remembered sentence up with the stretch of a paragraph that is most like it."""

from difflib import SequenceMatcher
from typing import NamedTuple

from rapidfuzz import fuzz

_SLACK = 6  # characters that the source may have beyond the sentence's own length, at each end


class Alignment(NamedTuple):
    score: float
    start: int
    end: int
    changes: list[tuple[int, int, int, int]]  # a stretch of the sentence, and the source's in its place


def align(sentence: str, source: str) -> Alignment | None:
    """Both are folded. The score is the share of the sentence found in order, less a little for additions."""
    rough = fuzz.partial_ratio_alignment(sentence, source, score_cutoff=55)
    if rough is None:
        return None
    slack = max(_SLACK, len(sentence) // 4)
    floor = max(0, rough.dest_start - slack)
    window = source[floor : rough.dest_end + slack]
    blocks = SequenceMatcher(None, sentence, window, autojunk=False).get_matching_blocks()[:-1]
    if not blocks:
        return None
    # Where the sentence's first or last characters differ, as many of the source's stand in their place.
    start = max(0, floor + blocks[0].b - blocks[0].a)
    end = min(len(source), floor + blocks[-1].b + len(sentence) - blocks[-1].a)
    changes, at, source_at = [], 0, start
    for a, b, size in [*((a, floor + b, size) for a, b, size in blocks), (len(sentence), end, 0)]:
        if a > at or b > source_at:
            changes.append((at, a, source_at, b))
        at, source_at = a + size, b + size
    added = max(0, end - start - len(sentence))
    return Alignment(sum(block.size for block in blocks) / (len(sentence) + added / 16), start, end, changes)
