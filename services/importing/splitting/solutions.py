"""From the lines of a question's solutions to its answer and its analysis."""

import re
from dataclasses import dataclass, field

from services.bank.stems import take_tags
from services.importing.splitting.labels import CONCLUSION, LETTERS
from services.importing.splitting.pieces import Block, Piece, joined
from services.richtext import Skeleton

_OPENING_LETTERS = re.compile(
    rf"[-—\s]*(?:故?选:?\s*)?\(?({LETTERS}|[a-h]{{1,4}}$)\)?"
    r"(?:[。.;,\s]*$|[\s。.;,:]+(?=[^\sA-Za-z]|[A-H]选?项)|[。;]|(?=[(\[]|解析)|\t)"
)
_OPENING_VERDICT = re.compile(r"([√×]|正确|错误|对|错)(?:[。.;,\s]+|$)")
_STATED = re.compile(r"故答案[为是]\s*:?\s*(.+?)[。.]?$")
_DERIVATION = re.compile(r"解得|[可式]得|所以|∴|于是|联立|代入|\\therefore")
_ASKS = re.compile(r"[_?]|(?<![要可])求(?![得出])|(?<!易)证明|\(\s+\)|请|写出")


@dataclass
class Solution:
    answer: str = ""
    analysis: str = ""
    # Answers that differ from the first.
    others: list[str] = field(default_factory=list)


def solve(block: Block) -> Solution:
    whole = Solution(block.typed_answer)
    for pieces in block.solutions:
        pieces = _without_restated(block, pieces)
        answer = joined([piece for piece in pieces if piece.role == "answer"])
        analysis = joined([piece for piece in pieces if piece.role == "analysis"])
        if block.start.line.facts is None:
            answer, analysis = _separated(answer, analysis, block)
        if whole.answer and answer and answer != whole.answer:
            if block.options:
                whole.others.append(answer)
            else:
                analysis = _lines(answer, analysis)
        whole.answer = whole.answer or answer
        if analysis not in whole.analysis:
            whole.analysis = _lines(whole.analysis, analysis)
    return whole


def unlabelled_start(pieces: list[Piece]) -> int | None:
    """Where the parts begin again at (1), or the asking ends, and a derivation follows."""
    firsts = [at for at, piece in enumerate(pieces) if piece.cue.part == 1]
    if len(firsts) == 2:
        begin = firsts[1]
        is_given = any(re.search("[_?]", piece.words) for piece in pieces[begin:])
    else:
        asked = [at for at, piece in enumerate(pieces) if _ASKS.search(piece.words)]
        after = range(asked[-1] + 1, len(pieces)) if asked else ()
        begin = next((at for at in after if not pieces[at].cue.is_figure), len(pieces))
        is_given = (
            any(piece.cue.letter for piece in pieces[begin:])
            or (pieces and "阅读" in pieces[0].words)
            or False
        )
    working = "".join(piece.text for piece in pieces[begin:] if not piece.cue.line.fixed)
    return begin if len(_DERIVATION.findall(working)) > 1 and not is_given else None


def _lines(*texts: str) -> str:
    return "\n".join(filter(None, texts))


def _without_restated(block: Block, pieces: list[Piece]) -> list[Piece]:
    """Some keys print each question again above its solution."""
    end = next((at for at, piece in enumerate(pieces) if at and piece.cue.label), 0)
    if not end or pieces[0].cue.label or not block.asked:
        return pieces
    # There the blanks may be filled in, so only the words between them are compared.
    stretches = [re.sub(r"\W", "", words) for words in re.split(r"_|\s\s|\t", block.asked[0].words)]
    opening = next((words for words in stretches if len(words) > 3), "".join(stretches))[:12]
    above = re.sub(r"[\W_]", "", "".join(piece.words for piece in pieces[:end]))
    if not (len(opening) > 3 and opening in above) and pieces[0].text != block.asked[0].text:
        return pieces
    for piece in pieces[:end]:
        piece.cue.line.role = "skip"
    return pieces[end:]


def _separated(answer: str, analysis: str, block: Block) -> tuple[str, str]:
    """An answer that runs on into reasons is cut short, and an analysis that concludes gives the answer."""
    first, _, more = answer.partition("\n")
    first = take_tags(first).stem if re.match(r"[(（]\d+分", first) else first
    line, answer = Skeleton(re.sub(r"^\$([A-H]+)\$", r"\1", first)), _lines(first, more)
    if not block.options:
        if (verdict := _OPENING_VERDICT.match(line.words)) and block.section.type == "true_false":
            return verdict[1], _lines(line.slice(verdict.end()), more, analysis)
        return answer or _stated(analysis), analysis
    if chosen := _OPENING_LETTERS.match(line.words):
        return _letters(chosen[1]), _lines(line.slice(chosen.end()), more, analysis)
    for text in (answer, analysis):
        words = "\n".join(Skeleton(row).words for row in re.sub(r"\$([A-H]+)\$", r"\1", text).split("\n"))
        opens = _OPENING_LETTERS.match(words.partition("\n")[0])
        concluded = CONCLUSION.findall(words) or (
            [opens[1]] if opens and not words[opens.end() :].partition("\n")[0] else []
        )
        if concluded:
            return _letters(concluded[-1]), _lines(answer, analysis)
    return answer, analysis


def _letters(typed: str) -> str:
    return "".join(sorted(set(re.findall("[A-H]", typed.upper()))))


def _stated(analysis: str) -> str:
    rows = [Skeleton(row) for row in analysis.split("\n")] if "故答案" in analysis else []
    stated = [row.slice(*found.span(1)) for row in rows if (found := _STATED.search(row.words))]
    return stated[0] if len(stated) == 1 and not any(re.search(r"\(\d\)", row.words) for row in rows) else ""
