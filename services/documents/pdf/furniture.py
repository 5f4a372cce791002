"""What is printed on a page without being part of the paper."""

import re
from collections import Counter

from services.documents.pdf.boxes import Box, Piece

MARGIN = 0.09  # of a page's height, at its head and its foot

_PAGE_NUMBER = re.compile(r"[-—·]*#(?:/#)?[-—·]*|.{0,24}第#页.{0,12}|Page#(?:of#)?")


def running_matter(pages: list[tuple[Box, list[Piece]]]) -> set[Piece]:
    """Page numbers, and headers and footers that most pages repeat. Each page is its sheet and its text."""
    margins = [
        {
            piece: re.sub(r"\d+", "#", "".join(piece.text.split()))
            for piece in pieces
            if _is_outer(piece, sheet)
        }
        for sheet, pieces in pages
    ]
    counts = Counter(text for margin in margins for text in set(margin.values()))
    repeated = {text for text, count in counts.items() if count > max(1, len(pages) / 2) and len(text) > 5}
    return {
        piece
        for (_, pieces), margin in zip(pages, margins, strict=True)
        for piece, text in margin.items()
        if text in repeated or (_PAGE_NUMBER.fullmatch(text) and _is_alone(piece, pieces))
    }


def _is_outer(piece: Piece, sheet: Box) -> bool:
    foot = piece.box.bottom - piece.box.height / 5
    return not sheet.height * MARGIN < foot < sheet.height * (1 - MARGIN)


def _is_alone(piece: Piece, pieces: list[Piece]) -> bool:
    """A lone number is the page's only where nothing is printed beside it, as over a fraction."""
    near = piece.box.grown(piece.box.height / 2, piece.box.height)
    return not any(other.box.meets(near) for other in pieces if other is not piece)
