"""From the lines of a question's solutions to its answer and its analysis."""

import re

from services.bank.stems import take_tags
from services.importing.splitting.labels import CONCLUSION, LETTERS
from services.importing.splitting.pieces import Block, Piece, joined
from services.richtext import Skeleton, brief

_OPENING_LETTERS = re.compile(
    rf"[-—\s]*(?:故?选:?\s*)?\(?({LETTERS}|[a-h]{{1,4}}$)\)?"
    r"(?:[。.;,\s]*$|[\s。.;,:]+(?=[^\sA-Za-z]|[A-H]选?项)|[。;]|(?=[(\[]|解析)|\t)"
)
_OPENING_VERDICT = re.compile(r"([√×]|正确|错误|对|错)(?:[。.;,\s]+|$)")
_STATED = re.compile(r"故答案[为是]\s*:?\s*(.+?)[。.]?$")
_DERIVATION = re.compile(r"解得|[可式]得|所以|∴|于是|联立|代入|\\therefore")
_ASKS = re.compile(r"[_?]|(?<![要可])求(?![得出])|(?<!易)证明|\(\s+\)|请|写出")


def solve(block: Block) -> tuple[str, str]:
    """The first answer that the solutions give, and all that they explain."""
    kept = explained = ""
    for pieces in (_without_restated(block, pieces) for pieces in block.solutions):
        answer, analysis = (joined([p for p in pieces if p.role == role]) for role in ("answer", "analysis"))
        if block.start.line.facts is None:
            answer, analysis = _separated(answer, analysis, block)
        kept = kept or answer
        if answer not in ("", kept) and block.options:
            block.warn("answer_conflict", kept=brief(kept), other=brief(answer))
        if answer != kept and not re.fullmatch(LETTERS, answer):
            analysis = _lines(answer, analysis)
        explained = explained if analysis in explained else _lines(explained, analysis)
    return kept, explained


def take_unlabelled(block: Block) -> None:
    """Where the parts begin again at (1), or the asking ends, a derivation that follows is the solution."""
    pieces = [] if block.solutions else block.asked
    firsts = [at for at, piece in enumerate(pieces) if piece.cue.part == 1]
    if len(firsts) == 2:
        begin, is_given = firsts[1], any(re.search("[_?]", piece.words) for piece in pieces[firsts[1] :])
    else:
        last = max((at for at, piece in enumerate(pieces) if _ASKS.search(piece.words)), default=len(pieces))
        begin = next((at for at in range(last + 1, len(pieces)) if not pieces[at].cue.is_figure), len(pieces))
        is_given = any(piece.cue.letter or "阅读" in pieces[0].words for piece in pieces[begin:])
    working = pieces[begin:]
    if not is_given and len(_DERIVATION.findall("".join(p.text for p in working if not p.cue.fixed))) > 1:
        block.asked = pieces[:begin]
        block.warn("solution_guessed")
        for piece in working:
            block.add(Piece(piece.cue, piece.text, "analysis"))


def _lines(*texts: str) -> str:
    return "\n".join(filter(None, texts))


def _without_restated(block: Block, pieces: list[Piece]) -> list[Piece]:
    """Some keys print each question again above its solution."""
    end = next((at for at, piece in enumerate(pieces) if piece.cue.label), 0)
    if not end or not block.asked or pieces[0].cue is block.start:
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
    circled = zip("ABCD", "①②③④", strict=True) if "①" not in str(block.options) else ()
    if named := [letter for letter, text in (*block.options, *circled) if answer == text]:
        return named[0], analysis
    for text in (answer, analysis):
        rows = [Skeleton(row).words for row in re.sub(r"\$([A-H]+)\$", r"\1", text).split("\n")]
        alone = _OPENING_LETTERS.fullmatch(rows[0])
        if concluded := CONCLUSION.findall("\n".join(rows)) or (alone and [alone[1]]):
            return _letters(concluded[-1]), _lines(answer, analysis)
    return answer, analysis


def _letters(typed: str) -> str:
    return "".join(sorted(set(re.findall("[A-H]", typed.upper()))))


def _stated(analysis: str) -> str:
    rows = [Skeleton(row) for row in analysis.split("\n")] if "故答案" in analysis else []
    stated = [row.slice(*found.span(1)) for row in rows if (found := _STATED.search(row.words))]
    return stated[0] if len(stated) == 1 and not any(re.search(r"\(\d\)", row.words) for row in rows) else ""
