"""A formula as Office Math (OMML)."""

from collections.abc import Sequence
from itertools import groupby
from xml.sax.saxutils import escape, quoteattr

from services.printing.model import TEXT_SIZE
from services.printing.parts import ARC, LINE, NOTHING, Part, row_of
from services.printing.widths import formula_ems

_BIG_OPERATORS = set("∑∏∐∫∬∭∮⋃⋂⋁⋀")
# LibreOffice drops a formula with an unpaired bracket, and reads a slash as a division.
_AS_TEXT = set("()[]{}|/")
# It also reads these as commands of its own formula language, unless they are in text.
_COMMANDS = set('&#_^\\"')
# Even there, a quotation mark ends the text, and a last backslash keeps it from ending.
_IN_TEXT = str.maketrans({'"': "＂", "\\": "\\\u200b"})
_NEEDS_OPERANDS = set("=≠<>≤≥≈+−±×÷⋅∗")
_ENDS_OPERAND = set("=≠<>≤≥≈+−,")
_STYLES = {"normal": "p", "bold": "b", "bold-italic": "bi"}
_SCRIPTS = ("double-struck", "script", "fraktur", "sans-serif", "monospace")
_ALIGNMENTS = {"l": "left", "c": "center", "r": "right"}
_LONG = {"=": "════", "→": "⟶", "←": "⟵", "⇒": "⟹", "⇔": "⟺"}
_MATH_FONT = '<w:rPr><w:rFonts w:ascii="Cambria Math" w:hAnsi="Cambria Math"/></w:rPr>'
_FILLED = 0.75  # of a line, by a piece of a formula, whose width is only an estimate
_PLACEHOLDER = Part("text", "\u200b")  # Word draws a dotted box in an empty place


def omml(part: Part) -> str:
    """The content of an `m:oMath` element."""
    match part.kind:
        case "row":
            return _row(part.children or [_PLACEHOLDER])
        case "operator" | "letter" if part.text in _AS_TEXT:
            return _run(Part("text", part.text))
        case "operator":
            return _row([part])
        case "letter" | "number" | "function" | "text":
            return _run(part)
        case "space":
            whole, rest = divmod(float(part.text), 1)
            return _run(Part("text", "\u2003" * int(whole) + "\u2009" * round(rest * 5)))
        case "newline":
            return _run(Part("text", "\u2003"))
        case "fraction":
            return _element(
                "f", {"type": "noBar"} if part.style else {}, num=part.children[0], den=part.children[1]
            )
        case "root":
            if part.children[1] == NOTHING:
                return _element("rad", {"degHide": "1"}, deg=None, e=part.children[0])
            return _element("rad", {}, deg=part.children[1], e=part.children[0])
        case "scripts" | "limits":
            return _big_operator(part, NOTHING) if _is_big(part) else _attached(part)
        case "grid":
            return _grid(part)
        case _:
            return _wrapped(part, part.children[0])


def pieces(part: Part, room: float) -> list[Part]:
    """LibreOffice cuts off a formula that is longer than its line, so that is parted after a sign."""
    if part.kind != "row" or formula_ems(part) * TEXT_SIZE <= room:
        return [part]
    if any(child.kind == "newline" or _is_big(child) for child in part.children):
        return [part]
    terms: list[list[Part]] = [[]]
    for child in part.children:
        terms[-1].append(child)
        if child.kind == "space" or (child.kind == "operator" and child.text in _ENDS_OPERAND):
            terms.append([])
    lines = [terms[0]]
    for term in filter(None, terms[1:]):
        if formula_ems(row_of(lines[-1] + term)) * TEXT_SIZE > room * _FILLED:
            lines.append([])
        lines[-1] += term
    return [row_of(line) for line in lines]


def _element(tag: str, properties: dict[str, str], **places: Part | str | None) -> str:
    stated = "".join(f"<m:{name} m:val={quoteattr(value)}/>" for name, value in properties.items())
    filled = "".join(
        f"<m:{name}>{omml(content) if isinstance(content, Part) else content or ''}</m:{name}>"
        for name, content in places.items()
    )
    return f"<m:{tag}><m:{tag}Pr>{stated}</m:{tag}Pr>{filled}</m:{tag}>"


def _run(part: Part) -> str:
    if _COMMANDS.intersection(part.text):
        part = Part("text", part.text.translate(_IN_TEXT))
    style = _STYLES.get(part.style, "p" if part.kind == "function" or part.style in _SCRIPTS else "")
    script = f'<m:scr m:val="{part.style}"/>' if part.style in _SCRIPTS else ""
    properties = "<m:nor/>" if part.kind == "text" else script + (style and f'<m:sty m:val="{style}"/>')
    text = escape(part.text) + "\u2009" * (part.kind == "function")
    font = "" if part.kind == "text" else _MATH_FONT
    stated = properties and f"<m:rPr>{properties}</m:rPr>"
    return f'<m:r>{stated}{font}<m:t xml:space="preserve">{text}</m:t></m:r>'


def _row(parts: Sequence[Part]) -> str:
    lines = [
        tuple(line) for is_break, line in groupby(parts, lambda part: part.kind == "newline") if not is_break
    ]
    if len(lines) > 1:
        return "<m:eqArr>" + "".join(f"<m:e>{_row(line)}</m:e>" for line in lines) + "</m:eqArr>"
    written, index = [], 0
    while index < len(parts):
        part, end = parts[index], index + 1
        if _is_big(part):  # Word wants what is summed inside the sum
            while end < len(parts) and not _ends_operand(parts[end]):
                end += 1
            written.append(_big_operator(part, Part("row", children=tuple(parts[index + 1 : end]))))
        elif part.kind == "operator" and part.text not in _AS_TEXT:
            # LibreOffice shows an error for an operator that lacks an operand, as in Na⁺ and /a/ = c.
            gap = _run(_PLACEHOLDER) * (part.text in _NEEDS_OPERANDS)
            is_first = index == 0 or _wants_operand(parts[index - 1])
            written.append(
                gap * (is_first and part.text not in "+−±") + _run(part) + gap * (end == len(parts))
            )
        else:
            written.append(omml(part))
        index = end
    return "".join(written)


def _wants_operand(part: Part) -> bool:
    return part.kind == "operator" and part.text in _NEEDS_OPERANDS


def _ends_operand(part: Part) -> bool:
    return part.kind == "operator" and part.text in _ENDS_OPERAND


def _is_big(part: Part) -> bool:
    return part.kind in ("scripts", "limits") and part.children[0].text in _BIG_OPERATORS


def _big_operator(part: Part, operand: Part) -> str:
    sign, below, above = part.children
    properties = {"chr": sign.text, "limLoc": "undOvr" if part.kind == "limits" else "subSup"}
    properties |= {name: "1" for name, mark in (("subHide", below), ("supHide", above)) if mark == NOTHING}
    return _element("nary", properties, sub=below, sup=above, e=operand)


def _attached(part: Part) -> str:
    base, below, above = part.children
    if part.kind == "scripts":
        if below == NOTHING:
            return _element("sSup", {}, e=base, sup=above)
        if above == NOTHING:
            return _element("sSub", {}, e=base, sub=below)
        return _element("sSubSup", {}, e=base, sub=below, sup=above)
    written = omml(Part("text", _LONG.get(base.text, base.text)) if part.style == "stretch" else base)
    if below != NOTHING:
        written = _element("limLow", {}, e=written, lim=below)
    return written if above == NOTHING else _element("limUpp", {}, e=written, lim=above)


def _wrapped(part: Part, body: Part) -> str:
    match part.kind:
        case "accent":
            return _element("acc", {"chr": part.text}, e=body)
        case "over" | "under" if part.text == LINE:
            return _element("bar", {"pos": "top" if part.kind == "over" else "bot"}, e=body)
        case "over" if part.text == "→":
            return _element("acc", {"chr": "\u20d7"}, e=body)
        case "over" if part.text == ARC:
            return _element("limUpp", {}, e=body, lim=Part("text", "⌒"))
        case "over":
            return _element("groupChr", {"chr": part.text, "pos": "top", "vertJc": "bot"}, e=body)
        case "under":
            return _element("groupChr", {"chr": part.text}, e=body)
        case "fenced":
            return _element("d", {"begChr": part.text, "endChr": part.style}, e=body)
        case "strike":
            sides = dict.fromkeys(("hideTop", "hideBot", "hideLeft", "hideRight", "strikeBLTR"), "1")
            return _element("borderBox", sides, e=body)
        case "box" | "circle":
            return _element("borderBox", {}, e=body)
        case "phantom":
            return _element("phant", {"show": "0"}, e=body)
        case _:
            return omml(body)


def _grid(part: Part) -> str:
    columns = "".join(
        f'<m:mc><m:mcPr><m:count m:val="1"/><m:mcJc m:val="{_ALIGNMENTS[letter]}"/></m:mcPr></m:mc>'
        for letter in part.text
    )
    gap = '<m:cGpRule m:val="3"/><m:cGp m:val="40"/>' if part.style == "aligned" else ""
    rows = "".join(
        "<m:mr>" + "".join(f"<m:e>{omml(cell)}</m:e>" for cell in row.children) + "</m:mr>"
        for row in part.children
    )
    return f'<m:m><m:mPr><m:plcHide m:val="1"/>{gap}<m:mcs>{columns}</m:mcs></m:mPr>{rows}</m:m>'
