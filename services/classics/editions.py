"""Holding a quotation against the second edition."""

from typing import Literal

from rapidfuzz.distance import Levenshtein

from services.classics.alignment import Alignment
from services.classics.forms import usual_forms
from storage.classics.corpus import Corpus, Paragraph

Edition = Literal["both", "first", "second"]


def in_second_edition(corpus: Corpus, key: str, limit: int) -> list[tuple[Paragraph, Alignment]]:
    """The paragraphs that read so there, each with the stretch of our text that stands in its place."""
    wanted, found = usual_forms(key), []
    for paragraph in corpus.paragraphs(corpus.containing_in_second_edition(wanted)[:limit]):
        theirs = corpus.second_edition([paragraph.id])
        start = theirs.index(wanted)
        end = start + len(wanted)
        covered = [
            (a + max(0, start - c), b - max(0, d - end)) if b - a == d - c else (a, b)
            for _, a, b, c, d in Levenshtein.opcodes(usual_forms(paragraph.key), theirs).as_list()
            if c < end and start < d
        ]
        first = min(covered[0][0], len(paragraph.key) - 1)
        found.append((paragraph, Alignment(1, first, max(covered[-1][1], first + 1), [])))
    return found
