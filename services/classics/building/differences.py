"""Where a paragraph and its stretch of the second edition really differ."""

from collections.abc import Iterator

from rapidfuzz.distance import Levenshtein

from services.classics.building.witnesses import UNREADABLE
from services.classics.folding import offsets_of
from services.classics.forms import same_character, usual_key


def find_differences(text: str, stretch: str) -> list[tuple[int, int, str]]:
    """Each as a span of `text`, which is empty where only the second edition has words, and its reading."""
    ours, theirs = usual_key(text), usual_key(stretch)
    runs: list[list[int]] = []
    for a, b, c, d in _edits(ours, theirs):
        if runs and runs[-1][1] == a:
            runs[-1][1], runs[-1][3] = b, d
        else:
            runs.append([a, b, c, d])
    offsets = offsets_of(text) if runs else []
    found = []
    for a, b, c, d in runs:
        end = offsets[b - 1] + 1 if b else offsets[0]
        found.append((offsets[a] if b > a else end, end, stretch[c:d]))
    return found


def _edits(ours: str, theirs: str) -> Iterator[tuple[int, int, int, int]]:
    for kind, a, b, c, d in Levenshtein.opcodes(ours, theirs).as_list():
        if kind == "replace":
            for i, j in zip(range(a, b), range(c, d), strict=True):
                if theirs[j] != UNREADABLE and not same_character(ours[i], theirs[j]):
                    yield i, i + 1, j, j + 1
        elif kind != "equal":
            yield a, b, c, d
