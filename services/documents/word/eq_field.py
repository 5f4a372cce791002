"""EQ fields, the formula notation older than Word's equations: `eq \\f(1,2)` is one half."""

import re

from services.documents.latex import tidy
from services.documents.markup import Span
from services.documents.symbols import circled

_CIRCLED = re.compile(r"\\o\s*\\ac\s*\(○,\s*(\d{1,3})\)", re.I)
_PHONETIC = re.compile(r"\\\* jc\d.*\\o\s*\\a[dclr]\s*\(\\s\s*\\up\s*\d+\s*\((.*)\),(.*)\)", re.I)
_SWITCH = re.compile(r"\\(?:(lc|rc|bc|fc|vc)\s*\\?(.)|([a-z]{1,2})\s*(-?\d*))\s*", re.I)
# Stand-ins for raised and lowered runs, which a field's code may hold.
_SCRIPTS = {"sup": "\ufde0", "sub": "\ufde1"}
_SCRIPT_END = "\ufde2"
_LITERALS = {sign: "\\" + sign for sign in "{}%#&$_"} | {
    "\\": r"\backslash ",
    "^": r"\wedge ",
    "~": r"\sim ",
    _SCRIPTS["sup"]: "{}^{",
    _SCRIPTS["sub"]: "{}_{",
    _SCRIPT_END: "}",
}
_CLOSING = {"(": ")", "[": "]", "{": "}", "<": ">"}
_MAX_DEPTH = 30


class UnreadableField(ValueError):
    pass


def as_text(code: str) -> str | None:
    """What the field shows, when it is no formula: a circled number, or characters under their pinyin."""
    if match := _CIRCLED.fullmatch(code):
        return circled(int(match[1]))
    if match := _PHONETIC.fullmatch(code):
        return f"{match[2]}（{match[1]}）"
    return None


def to_latex(spans: list[Span]) -> str:
    code = ""
    for span in spans:
        script = _SCRIPTS.get(span.tags[-1]) if span.tags else None
        if script and not re.search(r"[\\(),]", span.text):
            code = (code[:-1] if _ends_in(code, script) else code + script) + span.text + _SCRIPT_END
        else:
            code += span.text
    latex = _Parser(code.strip()[len("eq") :]).sequence(depth=0)
    return tidy(re.sub(r"(?<=[\w)\]]){}(?=[_^])", "", latex))


def _ends_in(code: str, script: str) -> bool:
    return code.endswith(_SCRIPT_END) and code.rfind(script) == max(map(code.rfind, _SCRIPTS.values()))


class _Parser:
    def __init__(self, code: str) -> None:
        self._code, self._at = code, 0

    def sequence(self, depth: int) -> str:
        """Read up to the comma or bracket that ends this argument."""
        latex, open_brackets = "", 0
        while self._at < len(self._code):
            sign = self._code[self._at]
            if _SWITCH.match(self._code, self._at):
                latex += self._command(depth + 1)
                continue
            if sign in ",)" and depth and not open_brackets:
                break
            if sign == "\\":
                self._at += 1
                sign = self._code[self._at : self._at + 1]
            else:
                open_brackets += (sign == "(") - (sign == ")")
            latex += _LITERALS.get(sign, sign)
            self._at += 1
        return latex

    def _command(self, depth: int) -> str:
        switches: dict[str, str] = {}
        while match := _SWITCH.match(self._code, self._at):
            switches[(match[1] or match[3]).lower()] = match[2] or match[4]
            self._at = match.end()
        if depth > _MAX_DEPTH or not self._code.startswith("(", self._at):
            raise UnreadableField
        arguments = []
        while not self._code.startswith(")", self._at):
            if self._at >= len(self._code):
                raise UnreadableField
            self._at += 1
            arguments.append(self.sequence(depth).strip())
        self._at += 1
        return _write(switches, arguments)


def _write(switches: dict[str, str], arguments: list[str]) -> str:
    match next(iter(switches)), arguments:
        case "f", [top, bottom]:
            return rf"\frac{{{top}}}{{{bottom}}}"
        case "r", [radicand] | ["", radicand]:
            return rf"\sqrt{{{radicand}}}"
        case "r", [degree, radicand]:
            return rf"\sqrt[{degree}]{{{radicand}}}"
        case "s" | "up" | "do", [text]:
            return f"{{}}{'_' if 'do' in switches else '^'}{{{text}}}"
        case "b", _:
            return _bracketed(switches, ",".join(arguments))
        case "a", _:
            return _array(switches, arguments)
        case "x", [text]:
            line = "overline" if "to" in switches else "underline" if "bo" in switches else "boxed"
            return rf"\{line}{{{text}}}"
        case "i", [lower, upper, body]:
            sign = "sum" if "su" in switches else "prod" if "pr" in switches else "int"
            return rf"\{sign}_{{{lower}}}^{{{upper}}}{{{body}}}"
        case "l", _:
            return ",".join(arguments)
        case "o", _:
            return _overlaid(arguments)
    raise UnreadableField


def _bracketed(switches: dict[str, str], body: str) -> str:
    both = switches.get("bc") or (None if {"lc", "rc"} & switches.keys() else "(")
    pair = (both, _CLOSING.get(both, both)) if both else (switches.get("lc", "."), switches.get("rc", "."))
    left, right = (_LITERALS.get(sign, sign) if sign in "()[]{}|<>" else "." for sign in pair)
    return rf"\left{left} {body} \right{right}"


def _array(switches: dict[str, str], cells: list[str]) -> str:
    width = min(max(1, int(switches.get("co", "").lstrip("-")[:3] or 1)), len(cells))
    if len(cells) == 1:
        return cells[0]
    rows = r" \\ ".join(" & ".join(cells[at : at + width]) for at in range(0, len(cells), width))
    return rf"\begin{{array}}{{{('l' if 'al' in switches else 'c') * width}}} {rows} \end{{array}}"


def _overlaid(layers: list[str]) -> str:
    """Things printed over one another: a vector's arrow, a reaction's condition, a pair of scripts."""
    above = "".join(layer[3:] for layer in layers if layer.startswith("{}^"))
    below = "".join(layer[3:] for layer in layers if layer.startswith("{}_"))
    bases = [layer for layer in layers if layer and not layer.startswith(("{}^", "{}_"))]
    if len(bases) > 1:
        raise UnreadableField
    if not bases:
        return f"{{}}^{{{above}}}_{{{below}}}"
    base = bases[0]
    if re.fullmatch(r"\{[―—－-]*→\}", above) and not below:
        return rf"\overrightarrow{{{base}}}"
    base = rf"\underset{{{below}}}{{{base}}}" if below else base
    return rf"\overset{{{above}}}{{{base}}}" if above else base
