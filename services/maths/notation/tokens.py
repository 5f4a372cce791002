"""From LaTeX or typed text to the parser's tokens."""

import re
from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from services.maths.notation.tree import MAX_CHARACTERS, MAX_DEPTH, MAX_DIGITS
from services.maths.problems import OverLimit, Unreadable

# Each function with the least and most arguments that it takes.
FUNCTIONS = {
    "sqrt": (1, 1), "root": (2, 2), "abs": (1, 1), "gcd": (2, 9), "lcm": (2, 9), "mod": (2, 2),
    "min": (2, 9), "max": (2, 9), "floor": (1, 1), "sin": (1, 1), "cos": (1, 1), "tan": (1, 1),
    "log": (1, 2), "lg": (1, 1), "ln": (1, 1), "is_int": (1, 1),
}  # fmt: skip
GREEK = {"α": "alpha", "β": "beta", "γ": "gamma", "θ": "theta"}
_KEYWORDS = ("and", "or", "not", "pi")
_SIGNS = {
    r"\times": "*", r"\cdot": "*", r"\centerdot": "*", r"\bullet": "*", "×": "*", "·": "*", "⋅": "*",
    "•": "*", "∙": "*", r"\div": "÷", "**": "^", "==": "=", r"\%": "%", r"\pi": "pi", "π": "pi",
    r"\le": "<=", r"\leq": "<=", r"\leqslant": "<=", "≤": "<=", "⩽": "<=", r"\lt": "<", r"\gt": ">",
    r"\ge": ">=", r"\geq": ">=", r"\geqslant": ">=", "≥": ">=", "⩾": ">=", r"\ne": "!=", r"\neq": "!=",
    "≠": "!=", r"\vert": "|", r"\lvert": "|", r"\rvert": "|", r"\{": "⦃", r"\}": "⦄", "∶": ":",
    r"\frac": "frac", r"\dfrac": "frac", r"\tfrac": "frac", r"\cfrac": "frac", r"\sqrt": "radical",
    "或": "or", "且": "and",
}  # fmt: skip
_PLAIN_SIGNS = {*"+-*/÷^_()[]{}|,:=<>%°√…", "<=", ">=", "!="}
# Not NFKC, which would turn an equation's label ① into a digit and 2³ into 23.
_WIDTHS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {
    ord(given): plain for given, plain in zip("−–﹣﹢\u3000\xa0", "---+  ", strict=True)
}
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ₀₁₂₃₄₅₆₇₈₉", "0123456789+-n0123456789")
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\textless(?:\{\})?|\\<", "<"),
        (r"\\textgreater(?:\{\})?", ">"),
        (r"\\textbar(?:\{\})?", "|"),
        (r"\\(?:left|right)\.|\\(?:left|right|[bB]igg?[lr]?|displaystyle)(?![A-Za-z])", ""),
        (r"\\textasciitilde(?:\{\})?|\\q?quad|(?<!\\)\\[,;:! ]|[~\u200b]", " "),
        (r"\\(?:text|mathrm|rm|operatorname) ?\{ *(sin|cos|tan|log|lg|ln) *\}", r"\\\1 "),
        (r"\\(?:text|mathrm|rm) ?\{([-+=\d.,() \u4e00-\u9fff]*|\s*(?:\\pi|π)\s*)\}", r"\1"),
        (r"(?:\{\})?\^ *(?:\{ *\\circ *\}|\\circ)|\{\}\^\{\}\\circ|\\degree", "°"),
        (r"(?<![\d./^_])(\d+)(?: *又 *| +)(\d+)/(\d+)(?![\d.^/(A-Za-z])", r"\1\\frac{\2}{\3}"),
        (r"(?<=\d) *又 *(?=\$*\\[dt]?frac)", ""),
        (r"(?:\\[cl]?dots *|[…⋯] *|\.{3,}|·{3,}|(?:\\cdot *){3,})+", "…"),
    )
]
_SHORT_ARGUMENTS = [
    (re.compile(r"(\\[dtc]?frac) *(\d) *(\d)"), r"\1{\2}{\3}"),
    (re.compile(r"(\\[dtc]?frac|\\sqrt|\\dot|_) *(\d)"), r"\1{\2}"),
]
_TAKES_ARGUMENT = re.compile(r"(?:\\[dtc]?frac|\\sqrt(?:\[[^\[\]]*\])?|\\dot|\\overline|[\^_]) *$")
_TOKEN = re.compile(
    r"(?P<recurring>(?P<fixed>[0-9]+\.[0-9]*)"
    r"(?P<cycle>\\dot\{[0-9]\}(?:[0-9]*\\dot\{[0-9]\})?|\\overline\{[0-9]+\}))"
    r"|(?P<number>[0-9]+(?:\.[0-9]+)?)|(?P<word>is_int|[A-Za-z]+)"
    r"|(?P<sign>\\[A-Za-z]+|\\.|\*\*|[<>=!]=|\S)"
)


class Token(NamedTuple):
    kind: str  # number, name, function, or the sign itself
    text: str


class Vocabulary(NamedTuple):
    functions: Mapping[str, tuple[int, int]]
    signs: Mapping[str, str]  # each spelling, and the kind of token that it is
    greek: Mapping[str, str]


JUNIOR = Vocabulary(FUNCTIONS, {sign: sign for sign in _PLAIN_SIGNS} | _SIGNS, GREEK)


def respell(text: str) -> str:
    """One spelling for what has several, without spacing commands."""
    text = re.sub("[⁰¹²³⁴-⁹⁺⁻ⁿ]+", lambda run: f"^{{{run[0].translate(_RAISED)}}}", text)
    text = re.sub("[₀-₉]+", lambda run: f"_{{{run[0].translate(_RAISED)}}}", text).translate(_WIDTHS)
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    return text


def tokenise(text: str, declared: Collection[str] = (), known: Vocabulary = JUNIOR) -> list[Token]:
    if len(text) > MAX_CHARACTERS:
        raise OverLimit(f"a formula has more than {MAX_CHARACTERS} characters")
    text = respell(text)
    # A declared name may hold digits and underscores, so it is set aside before anything else is read.
    long_names = [name for name in declared if len(name) > 1]
    stand_ins = {chr(0xE000 + index): name for index, name in enumerate(long_names)}
    for stand_in, name in stand_ins.items():
        text = re.sub(rf"(?<![A-Za-z_\\]){re.escape(name)}(?![A-Za-z0-9_])", stand_in, text)
    for pattern, replacement in _SHORT_ARGUMENTS:
        text = pattern.sub(replacement, text)
    tokens: list[Token] = []
    for found in _TOKEN.finditer(_drop_unseen_braces(text)):
        tokens += [Token("name", stand_ins[found[0]])] if found[0] in stand_ins else _read(found, known)
    return tokens


def _read(found: re.Match[str], known: Vocabulary) -> Iterator[Token]:
    text = found[0]
    if found["word"]:
        yield from _read_word(text, known)
    elif not found["sign"]:
        if sum(map(str.isdigit, text)) > MAX_DIGITS:
            raise OverLimit(f"a number has more than {MAX_DIGITS} digits")
        if re.match(r"0\d", text):
            raise Unreadable(f"the number {text} opens with a zero")
        yield Token("number", _recurring(found["fixed"], found["cycle"]) if found["recurring"] else text)
    elif text in known.signs:
        yield Token(known.signs[text], text)
    elif text[0] == "\\" and text[1:] in FUNCTIONS:
        yield Token("function", text)
    elif (name := known.greek.get(text, text[1:])) in known.greek.values():
        yield Token("name", name)
    else:
        raise Unreadable(f"{text[:20]!r} is not part of the formula grammar")


def _read_word(word: str, known: Vocabulary) -> Iterator[Token]:
    if word in known.functions:
        yield Token("function", word)
    elif word in _KEYWORDS:
        yield Token(word, word)
    elif word in known.greek.values():
        yield Token("name", word)
    elif word[:-1] in FUNCTIONS:
        yield from (Token("function", word[:-1]), Token("name", word[-1]))
    elif len(word) > 4 or re.search("pi|sin|cos|tan|cot|sec|csc|tg|exp|log|lim|lg|ln", word):
        raise Unreadable(f"{word[:20]!r} is neither a known function nor a declared name")
    else:
        yield from (Token("name", letter) for letter in word)


def _recurring(fixed: str, cycle: str) -> str:
    digits = re.sub(r"\D", "", cycle)
    places = len(fixed.partition(".")[2])
    return str(Fraction(fixed + "0") + Fraction(int(digits), (10 ** len(digits) - 1) * 10**places))


def _drop_unseen_braces(text: str) -> str:
    """Braces that are no argument do not print, so `9{{9}^{2}}` is 99²."""
    # For each open brace: the text before it, and which argument of a command it opens.
    opened: list[tuple[str, str]] = []
    current, after_numerator = "", False
    pieces = [piece for piece in re.split(r"(\\[{}]|[{}])", text) if piece]
    for index, piece in enumerate(pieces):
        if piece == "{":
            command = _TAKES_ARGUMENT.search(current)
            opened.append((current, command[0] if command else "denominator" * after_numerator))
            current, after_numerator = "", False
            if len(opened) > MAX_DEPTH:
                raise OverLimit(f"brackets are nested more than {MAX_DEPTH} deep")
        elif piece == "}":
            if not opened:
                raise Unreadable("a brace closes that was never opened")
            before, command_name = opened.pop()
            after_numerator = "frac" in command_name
            following = "".join(pieces[index + 1 : index + 3])
            current = before + (f"{{{current}}}" if command_name else _unbraced(before, current, following))
        else:
            current += piece
            after_numerator = after_numerator and piece.isspace()
    if opened:
        raise Unreadable("a brace is never closed")
    return current


def _unbraced(before: str, inside: str, after: str) -> str:
    outline, removed = inside, 1
    while removed:
        outline, removed = re.subn(r"\([^()]*\)|\{[^{}]*\}|\[[^\[\]]*\]|\|[^|]*\|", "#", outline)
    apart = re.search(r"(?:^|[(\[+=<>,])\s*$", before) and re.match(r"\s*(?:$|[-+=<>,)\]}])", after)
    # What prints and what the writer grouped may differ here: {-2}^2, 3{x+1}, {2x}^2, {2^3}^2.
    single = re.fullmatch(r"\s*(?:[\d.]*|[^\W\d]|#|\\[A-Za-z]+ ?#*|[^\W\d]_#|\\log *_#)\s*", outline)
    if (re.search("[-+]", outline) and not apart) or (after.lstrip().startswith("^") and not single):
        raise Unreadable("braces that do not print are used as brackets")
    gap = " " if re.search(r"\\[A-Za-z]+$", before) else ""
    return gap + inside + (" " if re.search(r"\\[A-Za-z]+$", inside) else "")
