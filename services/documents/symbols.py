"""Characters typed in symbol fonts, whose codes mean something else in every other font."""

import re

UNKNOWN = "\ufffd"

_RAISED = re.compile("[\uf020-\uf0ff]")
# The Symbol font from code 0x20 and from 0xA1.
_SYMBOL_LOW = (
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"
)
_SYMBOL_HIGH = (
    "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓"
    f"◊〈®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪{UNKNOWN}〉∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"
)


def _from(code: int, characters: str) -> dict[int, str]:
    return dict(enumerate(characters, code))


_FONTS = {
    "symbol": _from(0x20, _SYMBOL_LOW) | _from(0xA1, _SYMBOL_HIGH),
    "wingdings": _from(0x81, "①②③④⑤⑥⑦⑧⑨⑩")
    | _from(0x8C, "❶❷❸❹❺❻❼❽❾❿")
    | _from(0xDF, "←→↑↓")
    | _from(0xFB, "✗✓☒☑")
    | {0x20: " ", 0x6C: "●", 0x6E: "■", 0x6F: "□", 0x75: "◆", 0x9F: "•", 0xA1: "○", 0xA8: "□", 0xAB: "★"},
    "wingdings 2": _from(0x6A, "①②③④⑤⑥⑦⑧⑨⑩") | _from(0x4F, "✗✓☒☑") | {0x20: " ", 0xA3: "□"},
    "wingdings 3": {0x20: " "},
    "webdings": {0x20: " "},
    "mt extra": {0x20: " ", 0x26: "˙", 0x51: "∵", 0x49: "∩", 0x55: "∪", 0x59: "▱", 0x65: "⊙", 0x4F: "⋱"}
    | {0x4C: "⋯", 0x4D: "⋮", 0x56: "△", 0x67: "·", 0x68: "ℏ", 0x6C: "ℓ", 0x6F: "∘"}
    | {0x50: "∥", 0x57: "□", 0x4B: "…", 0x6D: "∓", 0x3A: "∼", 0x3D: "≪", 0x3F: "≫"}
    | _from(0xA1, "ℝℤℂℚℕ"),
}


def decode(text: str, font: str) -> str:
    """Text as Unicode. Word stores a symbol's code either as it is or raised by 0xF000."""
    table = _FONTS.get(font.lower())
    if table is None and not _RAISED.search(text):
        return text

    def character(code: int) -> str:
        if 0xF020 <= code <= 0xF0FF:
            return (table or _FONTS["symbol"]).get(code - 0xF000, UNKNOWN)
        return table.get(code, UNKNOWN) if table and 0x20 <= code <= 0xFF and code != 0xA0 else chr(code)

    return "".join(character(ord(letter)) for letter in text)


def from_code(code: str) -> str:
    """The character that a w:sym element names in hexadecimal."""
    known = re.fullmatch(r"(?!D[89A-F]..|0*[01]?.$)[0-9A-F]{2,4}", code, re.I)
    return chr(int(code, 16)) if known else UNKNOWN


def circled(number: int) -> str:
    for first, last, code in ((1, 20, 0x2460), (21, 35, 0x3251), (36, 50, 0x32B1)):
        if first <= number <= last:
            return chr(code + number - first)
    return f"({number})"
