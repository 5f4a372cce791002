"""From the lines that ask a question to its stem: one way of writing blanks, and the score taken out."""

import re

from services.bank.stems import EMPTY_BRACKET
from services.importing.splitting.pieces import Piece, joined, paragraphs
from services.richtext import BLANK

_SCORE = re.compile(r"\(\s*(?:本小?题)?\s*(?:满分|共)?\s*(\d{1,3}(?:\.\d+)?)\s*分\s*\)")
_CLOSING_SCORE = re.compile(_SCORE.pattern + r"[。.\s]*(?=(?:\(\s*\))?$)")
_ROOM = re.compile(
    r"(?P<bracket>\((?:\s*(?:▲|_)\s*|\s+)\))"
    r"|(?:(?<=[\s_])|^)[\s_]*▲[\s_]*|(?<=[为是=于])▲(?=[\s.。,;]|$)"
    r"|(?P<rule>_+)|(?<=\S)(?P<gap>\s{3,})(?=[^\s▲])"
)
_ITEM = re.compile(r"\(\w{1,3}\)|[①-⑳]|\w[.、]|[—▣图]")


def write_stem(pieces: list[Piece], *, expects_blanks: bool) -> tuple[str, float | None]:
    if any(piece.cue.line.facts is not None for piece in pieces):
        return joined(pieces), None
    pieces, score = _take_score(paragraphs(pieces))
    return joined([_with_blanks(piece, expects_blanks) for piece in pieces]), score


def _take_score(pieces: list[Piece]) -> tuple[list[Piece], float | None]:
    """A score that closes the question's own words, or else the sum when every part has one."""
    if not pieces or re.match(r"(?:[(\[][^()\[\]]{2,60}[)\]]\s*)?" + _SCORE.pattern, pieces[0].words):
        return pieces, None  # the bank reads a leading score
    parts = [at for at, piece in enumerate(pieces) if re.match(r"\(\s*\d{1,2}\s*\)", piece.words)]
    own = [at for at, piece in enumerate(pieces[: parts[0] if parts else None]) if _SCORE.search(piece.words)]
    if own:
        piece = pieces[own[0]]
        closing = _CLOSING_SCORE.search(piece.words)
        if piece.cue.rows or not closing or len(own) > 1 or len(_SCORE.findall(piece.words)) > 1:
            return pieces, None
        shorter = Piece(piece.cue, piece.skeleton.replaced(_CLOSING_SCORE, lambda _: ""))
        return [shorter if other is piece else other for other in pieces], float(closing[1])
    ends = [*parts[1:], len(pieces)]
    scores = [_SCORE.search("".join(p.words for p in pieces[a:b])) for a, b in zip(parts, ends, strict=False)]
    return pieces, sum(float(score[1]) for score in scores if score) if scores and all(scores) else None


def _with_blanks(piece: Piece, expects_blanks: bool) -> Piece:
    def write(found: re.Match[str]) -> str | None:
        typed = piece.skeleton.slice(*found.span())
        if found["bracket"]:
            return EMPTY_BRACKET
        if found["rule"]:
            return BLANK if re.search("___|＿＿", typed) else None
        if not found["gap"]:
            return BLANK
        # A blank whose underline was lost is a run of hard spaces where the sentence lacks a word.
        before, after = found.string[: found.start()], found.string[found.end() :]
        is_verse = len(before) == len(after.rstrip("。.")) or _ITEM.match(after)
        lacks = before[-1] in "是为=于有在得做叫成到了" or after[0] in "。.,;、" or expects_blanks
        return BLANK if lacks and not is_verse and re.search("[\u00a0\u3000]", typed) else None

    return piece if piece.cue.rows else Piece(piece.cue, piece.skeleton.replaced(_ROOM, write))
