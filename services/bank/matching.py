"""How question text is compared: as a duplicate, against a keyword, and as a near neighbour."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from string import ascii_uppercase

from services.bank import stems
from services.core import limits
from services.richtext import Node, parse, standardise
from services.richtext.notation import BLANK_SIGN, CLOSE, OPEN, SAME_SIGNS, script, spell

# Stands on either side of a formula until spaces are settled: one beside a formula is layout.
_EDGE = "\x05"
_CELL = "\x06"
_OWN_MARKS = dict.fromkeys(map(ord, (OPEN, CLOSE, BLANK_SIGN, _EDGE, _CELL)))
_SCRIPTS = re.compile("([⁰¹²³⁴-⁾ⁿ]+)|([₀-₎ₙ]+)")
_TYPED_BLANK = re.compile(
    rf"(?:[ {_EDGE}]*+(?:_{{2,}}+|{BLANK_SIGN})[ {_EDGE}]*+▲?)+|(?<=[ 为是=于])▲(?=[ .。,;]|$)"
)
_EMPTY_BRACKET = re.compile(rf"\([ ▲{BLANK_SIGN}{_EDGE}]*+\)")
# A space counts only between two letters or digits: `1 2` is not `12`.
_IDLE_SPACE = re.compile(r"(?<![A-Za-z0-9]) | (?![A-Za-z0-9])")
_SPACED_NUMBERS = re.compile(rf"(?<=\d)(?:{_EDGE} {_EDGE}?| {_EDGE})(?=\d)")

_GROUP_EDGE = re.compile(rf"((?:\\[A-Za-z]++(?:\[[^]{OPEN}]{{0,20}}\])?|[\^_])?{OPEN}|{CLOSE})")
_NOT_READ = re.compile(
    rf"<picture [0-9a-f]{{64}}>|\\(?:underline|dots|ce|mathbf|mathbb)(?={OPEN})|{BLANK_SIGN}"
)
_SEARCHED_AS = str.maketrans("Δ⁄∕∼∽", "△//~~")
_KEYBOARD = {"<=": "≤", ">=": "≥", "!=": "≠", "//": "∥", "->": "→", "*": "×", "sqrt": "√"}
_KEYED = re.compile("|".join(map(re.escape, _KEYBOARD)))
_ONE_TERM = r"[-+]?[\w.√^]+"
_IDLE_BRACKETS = re.compile(rf"(?<=[/√^_])\(({_ONE_TERM})\)|\(({_ONE_TERM})\)(?=/)")
_SUBSCRIPT_MARK = re.compile(r"(?<=[a-zα-ω)])_(?=[a-z\d(])")
_LATEX_TYPED = re.compile(r"\\[A-Za-z{}%]|[\^_]\{")
# The space that ends a command, as in `\triangle ABC`, does not end a word.
_KEYWORD = re.compile(r"\$([^$]+)\$|((?:\\[A-Za-z]++ (?=[A-Za-z\d])|(?<=[\^_a-z}])\{[^{}]*\}|[^\s$])+|\$)")


def fold_layout(text: str) -> str:
    """The text without the differences that never change its meaning.

    Those are spacing, width, bold and italics, picture size, and how a formula or a blank is spelled.
    """
    spaced = _SPACED_NUMBERS.sub("\n", " ".join(_spelled(text).split()))
    return _IDLE_SPACE.sub("", spaced).replace(_EDGE, "").replace("\n", " ")


def fingerprint(passage: str, stem: str, options: Iterable[str]) -> str:
    """Equal for duplicates. Pictures count; tags and an answer that were left in the stem do not."""
    return _fingerprint(passage, stem, tuple(options))


@lru_cache(maxsize=limits.ITEMS)  # an import asks several times, and last under the write lock
def _fingerprint(passage: str, stem: str, texts: tuple[str, ...]) -> str:
    asked = stems.take_answer(stems.take_tags(standardise(stem)).stem, ascii_uppercase[: len(texts)])[0]
    parts = [fold_layout(part) for part in (passage, asked, *texts)]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def same_answer(first: str, second: str) -> bool:
    verdict = stems.verdict_of(first)
    return (
        fold_layout(first) == fold_layout(second) if verdict is None else verdict == stems.verdict_of(second)
    )


def search_text(parts: Sequence[str], source: str = "") -> str:
    """What keywords are matched against: the text as it reads, then as it would be typed, where that differs.

    So `x2+1/2` and `(x^2+1)/2` both find the same formula. A space ends each paragraph; no term has one.
    """
    lines = [line for part in parts if part for line in re.split(f"[\n{_CELL}]", _spelled(part))]
    read = [_as_read(line) for line in lines]
    typed = [exact for line, loose in zip(lines, read, strict=True) if (exact := _as_typed(line)) != loose]
    commands = dict.fromkeys(name.lower() for part in parts for name in re.findall(r"\\[A-Za-z]+", part))
    # The source stays out of the wording, where it would make all questions of one paper look alike.
    return " ".join(filter(None, read)) + "\n" + " ".join([*typed, *commands, _as_typed(_plain(source))])


def search_terms(keyword: str) -> tuple[str, ...]:
    """Words that must all occur. Apart from LaTeX, a keyword has no syntax."""
    terms = []
    for formula, word in _KEYWORD.findall(keyword.translate(_OWN_MARKS)):
        is_latex = formula or _LATEX_TYPED.search(word)
        terms.append(
            _as_typed(spell(formula or word) if is_latex else _plain(word)) or _fold(formula or word)
        )
    return tuple(dict.fromkeys(filter(None, terms)))


def wording(searched: str) -> str:
    """The part of a search text that reads as the question does."""
    return searched.partition("\n")[0]


def similarity(first: str, second: str) -> float:
    """From 0 to 1: the share of neighbouring character pairs that two texts have in common."""
    ours, theirs = ({text[at : at + 2] for at in range(len(text))} for text in (first, second))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)


@lru_cache(maxsize=256)
def _spelled(text: str) -> str:
    """Rich text in the spelling of `notation`, a line for each paragraph."""
    lines = (" ".join(line.split()) for line in _spell_node(parse(text.translate(_OWN_MARKS))).split("\n"))
    return _EMPTY_BRACKET.sub("()", "\n".join(_TYPED_BLANK.sub(BLANK_SIGN, line) for line in lines))


def _spell_node(node: Node) -> str:
    inner = "".join(map(_spell_node, node.children))
    match node.kind:
        case "math" | "display_math":
            return _EDGE + spell(node.text) + _EDGE + "\n" * (node.kind == "display_math")
        case "picture":
            return f"<picture {node.target}>"
        case "blank":
            return BLANK_SIGN
        case "sup" | "sub":
            return script("^" if node.kind == "sup" else "_", inner.replace(_EDGE, "").strip())
        case "underline" | "dots":
            is_blank = not re.search(rf"[^\s_▲{BLANK_SIGN}]", inner)
            return BLANK_SIGN if is_blank else f"\\{node.kind}{OPEN}{inner.replace(chr(10), ' ')}{CLOSE}"
        case "cell":
            return inner + _CELL
        case "paragraph" | "break":
            return inner + "\n"
        case "row":
            return inner + _CELL + "\n"
    return _plain(node.text) + inner


def _plain(text: str) -> str:
    def scripted(run: re.Match[str]) -> str:
        return script("^" if run[1] else "_", unicodedata.normalize("NFKC", run[0]))

    return _SCRIPTS.sub(scripted, text).translate(SAME_SIGNS)


def _as_read(spelled: str) -> str:
    return _SUBSCRIPT_MARK.sub("", _fold(_linear(spelled, exact=False))).replace("^", "")


def _as_typed(spelled: str) -> str:
    keyed = _KEYED.sub(lambda keys: _KEYBOARD[keys[0]], _fold(_linear(spelled, exact=True)))
    return _SUBSCRIPT_MARK.sub("", _IDLE_BRACKETS.sub(lambda term: term[1] or term[2], keyed))


def _linear(spelled: str, *, exact: bool) -> str:
    """On one line. Only the `exact` form has powers, accents, and brackets round a part of several terms."""

    def part(text: str) -> str:
        is_whole = re.fullmatch(rf"(?:{_ONE_TERM})?|\([^()]*\)|\d*[-+]", text)
        return f"({text})" if exact and not is_whole else text

    heads, texts, closed = [""], [""], ""
    for piece in filter(None, _GROUP_EDGE.split(_NOT_READ.sub("", spelled))):
        if piece.endswith(OPEN):
            heads.append("/" if closed == "\\frac" else piece[:-1])
            texts.append("")
        elif piece != CLOSE:
            texts[-1] += piece
        elif len(heads) > 1:
            closed, body = heads.pop(), texts.pop()
            if closed.startswith("\\sqrt"):
                texts[-1] += closed.removeprefix("\\sqrt").strip("[]") + "√" + part(body)
            elif closed in ("\\frac", "/", "^"):
                texts[-1] += closed.removeprefix("\\frac") + part(body)
            else:
                texts[-1] += (closed if exact and closed != "_" else "") + body
            continue
        closed = ""
    return "".join(texts)


def _fold(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text).translate(_SEARCHED_AS).casefold()
    return "".join(filter(str.isprintable, folded)).replace(" ", "")
