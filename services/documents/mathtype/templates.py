"""Each template as LaTeX, given its slots as LaTeX."""

import re

from services.documents.mathtype.signs import sign
from services.documents.mathtype.tree import Kind, Template, UnreadableEquation

_FENCES = {
    Kind.ANGLE: (r"\langle ", r"\rangle "),
    Kind.PAREN: ("(", ")"),
    Kind.BRACE: (r"\{", r"\}"),
    Kind.BRACKET: ("[", "]"),
    Kind.BAR: ("|", "|"),
    Kind.DOUBLE_BAR: (r"\Vert ", r"\Vert "),
    Kind.FLOOR: (r"\lfloor ", r"\rfloor "),
    Kind.CEILING: (r"\lceil ", r"\rceil "),
}
_OPERATORS = {
    Kind.SUM: r"\sum",
    Kind.PRODUCT: r"\prod",
    Kind.COPRODUCT: r"\coprod",
    Kind.UNION: r"\bigcup",
    Kind.INTERSECTION: r"\bigcap",
}
_INTEGRALS = (r"\int", r"\int", r"\iint", r"\iiint", r"\oint", r"\oint", r"\oiint", r"\oiiint")
_TALL = re.compile(r"\\(?:frac|sqrt|begin|left|sum|prod|coprod|big|o?i+nt|overset|underset|overrightarrow)")
_LIMIT_WORD = re.compile(r"\\(?:lim|max|min|sup|inf)")
_TAKES_LIMITS = re.compile(r"\\(?:sum|prod|coprod|bigcup|bigcap|o?i+nt)")
_ONE_FACTOR = re.compile(r"(?:[\d.]+|[A-Za-z]|\\[A-Za-z]+(?:\{[^{}]*\})?|\([^()]*\))(?:[_^]\{[^{}]*\})*")
_STACKED = 0x40

_EMBELLISHMENTS = {
    2: r"\dot{#}",
    3: r"\ddot{#}",
    4: r"\dddot{#}",
    5: "#'",
    6: "#''",
    7: r"{}^{\backprime}{#}",
    8: r"\tilde{#}",
    9: r"\hat{#}",
    10: r"\not{#}",
    11: r"\vec{#}",
    12: r"\overleftarrow{#}",
    13: r"\overleftrightarrow{#}",
    14: r"\overset{\rightharpoonup}{#}",
    15: r"\overset{\leftharpoonup}{#}",
    16: r"\cancel{#}",
    17: r"\bar{#}",
    18: "#'''",
    19: r"\overset{\frown}{#}",
    20: r"\overset{\smile}{#}",
    21: r"\xcancel{#}",
    22: r"\cancel{#}",
    23: r"\bcancel{#}",
    24: r"\ddddot{#}",
    **{25 + more: rf"\underset{{{'.' * (1 + more)}}}{{#}}" for more in range(4)},
    29: r"\underline{#}",
    30: r"\utilde{#}",
    31: r"\underset{\frown}{#}",
    32: r"\underset{\smile}{#}",
    33: r"\underrightarrow{#}",
    34: r"\underleftarrow{#}",
    35: r"\underset{\leftrightarrow}{#}",
    36: r"\underset{\rightharpoondown}{#}",
    37: r"\underset{\leftharpoondown}{#}",
}
# A stretched arrow is the embellishment of the same shape. Bits: left, right, below, harpoon.
_VECTORS = {1: 12, 3: 13, 5: 34, 6: 33, 7: 35, 9: 15, 10: 14, 13: 37, 14: 36}


def embellish(latex: str, embellishment: int) -> str:
    if embellishment not in _EMBELLISHMENTS:
        raise UnreadableEquation(f"its embellishment {embellishment} is unknown")
    return _EMBELLISHMENTS[embellishment].replace("#", latex)


def scripts(below: str, above: str) -> str:
    raised = above if re.fullmatch("'+", above) else f"^{{{above}}}" if above else ""
    # A degree sign is raised already.
    raised = r"^{\circ}" if above == r"{}^{\circ}" else raised
    return (f"_{{{below}}}" if below else "") + raised


def stack(base: str, below: str, above: str) -> str:
    base = rf"\underset{{{below}}}{{{base}}}" if below else base
    return rf"\overset{{{above}}}{{{base}}}" if above else base


def write_template(template: Template, slots: list[str]) -> str:
    kind, variation = template.kind, template.variation
    first, second, third, fourth = [*slots, "", "", "", ""][:4]
    match kind:
        case _ if kind in _FENCES:
            left, right = _FENCES[kind]
            return _fenced(left if variation & 1 else ".", first, right if variation & 2 else ".")
        case Kind.OPEN_BRACKET:
            return r"\llbracket " * (variation & 1) + first + r"\rrbracket " * (variation >> 1 & 1)
        case Kind.INTERVAL:
            return _fenced("()[]"[variation & 3], first, "()[]"[variation >> 4 & 3])
        case Kind.DIRAC:
            left, right = (r"\langle " if variation & 1 else "."), (r"\rangle " if variation & 2 else ".")
            return rf"\left{left}{first}\middle|{second}\right{right}"
        case Kind.ROOT:
            index = f"{{{second}}}" if "]" in second else second
            return rf"\sqrt[{index}]{{{first}}}" if second else rf"\sqrt{{{first}}}"
        case Kind.FRACTION:
            return _slashed(first, second) if variation & 2 else rf"\frac{{{first}}}{{{second}}}"
        case Kind.UNDERLINE | Kind.OVERLINE:
            command = r"\underline" if kind is Kind.UNDERLINE else r"\overline"
            return f"{command}{{{command}{{{first}}}}}" if variation & 1 else f"{command}{{{first}}}"
        case Kind.ARROW:
            return _arrow(variation, above=first, below=second)
        case Kind.INTEGRAL:
            operator = _INTEGRALS[variation & 3 | (4 if variation & 12 else 0)]
            return _operation(operator, second, third, first, stacked=bool(variation & _STACKED))
        case Kind.INTEGRAL_LIKE | Kind.SUM_LIKE:
            operator = fourth or "".join(sign(char.text) for char in template.signs)
            operator = operator if _TAKES_LIMITS.fullmatch(operator) else rf"\mathop{{{operator}}}"
            return _operation(operator, second, third, first, stacked=kind is Kind.SUM_LIKE)
        case _ if kind in _OPERATORS:
            return _operation(_OPERATORS[kind], second, third, first, stacked=bool(variation & _STACKED))
        case Kind.LIMIT:
            return _limit(first, below=second, above=third)
        case Kind.HORIZONTAL_BRACE | Kind.HORIZONTAL_BRACKET:
            shape = "brace" if kind is Kind.HORIZONTAL_BRACE else "bracket"
            side, label = ("over", scripts("", second)) if variation & 1 else ("under", scripts(second, ""))
            return rf"\{side}{shape}{{{first}}}{label}"
        case Kind.LONG_DIVISION:
            return stack(rf"\overline{{){first}}}", "", second)
        case Kind.VECTOR if variation in _VECTORS:
            return embellish(first, _VECTORS[variation])
        case Kind.STRIKE:
            command = {6: "xcancel", 4: "bcancel"}.get(variation & 7, "cancel")
            return rf"\{command}{{{first}}}"
        case Kind.BOX:
            on_left, on_right, top, bottom = (bool(variation & bit) for bit in (2, 4, 8, 16))
            return boxed(first, left=on_left, right=on_right, top=top, bottom=bottom)
        case Kind.JOINT_STATUS:
            return boxed(first, left=False, right=True, top=True, bottom=False)
        case Kind.ARC:
            return stack(first, "", r"\frown")
    command = {Kind.VECTOR: "overrightarrow", Kind.TILDE: "widetilde", Kind.HAT: "widehat"}[kind]
    return rf"\{command}{{{first}}}"


def _fenced(left: str, body: str, right: str) -> str:
    if left + right in ("()", "[]", r"\{\}", "(]", "[)") and not _TALL.search(body):
        return left + body + right
    return rf"\left{left}{body}\right{right}"


def _slashed(top: str, bottom: str) -> str:
    """On one line, a sum above and several factors below need the brackets that the slant stood for."""
    top = f"({top})" if re.search(r".[-+]", top) else top
    return f"{top}/{bottom}" if _ONE_FACTOR.fullmatch(bottom) else f"{top}/({bottom})"


def _arrow(variation: int, *, above: str, below: str) -> str:
    if variation & 3:
        return stack(r"\rightleftharpoons" if variation & 2 else r"\rightleftarrows", below, above)
    if variation & 0x30 == 0x30:
        return stack(r"\longleftrightarrow", below, above)
    command = r"\xleftarrow" if variation & 0x10 else r"\xrightarrow"
    lower = f"[{{{below}}}]" if "]" in below else f"[{below}]" if below else ""
    return f"{command}{lower}{{{above}}}"


def _operation(operator: str, below: str, above: str, body: str, *, stacked: bool) -> str:
    limits = (f"_{{{below}}}" if below else "") + (f"^{{{above}}}" if above else "")
    placing = r"\limits" if stacked and limits else ""
    return f"{operator}{placing}{limits} " + (f"{{{body}}}" if body.startswith("'") else body)


def _limit(base: str, *, below: str, above: str) -> str:
    if _LIMIT_WORD.fullmatch(base):
        return _operation(base, below, above, "", stacked=True)
    # Equation Editor 3 has no wide accents, so its users set a sign above the letters.
    if not below and (accent := {r"\wedge": "widehat", r"\rightarrow": "overrightarrow"}.get(above)):
        return rf"\{accent}{{{base}}}"
    return stack(base, below, above)


def boxed(body: str, *, left: bool, right: bool, top: bool, bottom: bool) -> str:
    if left and right and top and bottom:
        return rf"\boxed{{{body}}}"
    body = _fenced("|" if left else ".", body, "|" if right else ".") if left or right else body
    body = rf"\overline{{{body}}}" if top else body
    return rf"\underline{{{body}}}" if bottom else body
