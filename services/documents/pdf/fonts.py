"""What a glyph means, which its font can change. A glyph that cannot be proved to mean something gives ""."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import lru_cache

from services.documents import symbols
from services.documents.pdf.marks import Face

# What lengthens an arrow or a long sign.
STEM = "⎯"

_ITALIC_FLAG, _BOLD_FLAG = 1 << 6, 1 << 18
_MATHS = re.compile(
    r"math|^(?:open|std|standard)?symbol|mtextra|^euclid|^(?:cm|tx|px|ntx)b?(?:mi|sy|ex|r\d)|^ms[ab]m"
)
_ITALIC = re.compile(r"ital|oblique|slant|^(?:cm|tx|px|ntx)(?:mi|ti)|-it$")
_BOLD = re.compile(r"bold|black|heavy|^cm(?:bx|mib|bsy)")
_ALPHABETS = {"DOUBLE-STRUCK": "mathbb", "SCRIPT": "mathcal", "FRAKTUR": "mathfrak"}
_LOOKALIKE = re.compile("[\u2e80-\u2fdf\ufb00-\ufb06]")  # radicals and ligatures
_STYLED = re.compile("[\U0001d400-\U0001d7ffℎ]")
_SAME = str.maketrans(
    {"\u037e": ";", "∕": "/", "⁄": "/", "∣": "|", "⫽": "∥", "◦": "∘", "\u20d7": "→", "\u2010": "-"}
)

# The private codes that Adobe gave to the parts of tall signs.
_PARTS = dict(enumerate(f"‾|{STEM}®©™⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪⎮⎞⎟⎠⎤⎥⎦⎫⎬⎭", 0xF8E5))
# TeX's font of tall signs, by its own codes.
_TEX_TALL = dict(
    enumerate(
        "()[]⌊⌋⌈⌉{}⟨⟩|‖/\\()()[]⌊⌋⌈⌉{}⟨⟩/\\()[]⌊⌋⌈⌉{}⟨⟩/\\/\\⎛⎞⎡⎤⎣⎦⎢⎥⎧⎫⎩⎭⎨⎬⎪|"
        "⎝⎠⎜⎟⟨⟩⨆⨆∮∮⨀⨀⨁⨁⨂⨂∑∏∫⋃⋂⨄⋀⋁∑∏∫⋃⋂⨄⋀⋁∐∐ˆˆˆ˜˜˜[]⌊⌋⌈⌉{}√√√√"
    )
)
# MathType's own font has accents too, which Word's text never holds.
_MATHTYPE_ACCENTS = {0x72: "→", 0x75: STEM, 0x76: "⇀", 0x24: "ˆ", 0x25: "˜", 0x29: "⌒", 0xBB: "⌒", 0xBC: "⌒"}
# LibreOffice's formulas use these private codes.
_OPEN_SYMBOL = {0xE09E: "(", 0xE09F: ")", 0xE083: "+", 0xE084: "<", 0xE085: ">", 0xE086: "≤", 0xE087: "≥"}


@dataclass(frozen=True, eq=False)
class Font:
    """`name` is in small letters, without signs or the prefix of a subset."""

    name: str
    face: Face

    @property
    def is_known(self) -> bool:
        return self.face.maths or "dings" in self.name


@lru_cache(maxsize=256)
def font_of(name: str, flags: int, *, is_slanted: bool = False, is_stroked: bool = False) -> Font:
    """A font without italic or bold is slanted or stroked instead."""
    plain = re.sub(r"^[A-Z]{6}\+", "", name).lower()
    name = re.sub(r"[\s_,-]", "", plain)
    maths = bool(_MATHS.search(name))
    # A font for formulas is often flagged italic as a whole. Its letters say for themselves.
    italic = is_slanted or bool(_ITALIC.search(plain) or (flags & _ITALIC_FLAG and not maths))
    bold = is_stroked or bool(_BOLD.search(plain) or flags & _BOLD_FLAG)
    alphabet = "mathbb" if name.startswith("msbm") else "mathcal" if re.match("cmb?sy", name) else ""
    return Font(name, Face(italic, bold, maths, alphabet))


@lru_cache(maxsize=20_000)
def meaning(code: int, font: Font, *, is_mapped: bool = True) -> tuple[str, Face]:
    """`is_mapped` is false where the PDF does not say which character the font's code is."""
    character, face = _character(code, font.name, is_mapped), font.face
    if not character or character == symbols.UNKNOWN or unicodedata.category(character[0])[0] == "C":
        return "", face
    if _STYLED.match(character):
        name = unicodedata.name(character, "").replace("PLANCK", "ITALIC")
        alphabet = next((command for word, command in _ALPHABETS.items() if word in name), "")
        face = Face("ITALIC" in name, "BOLD" in name, True, alphabet)
        return "ϕ" if "PHI SYMBOL" in name else unicodedata.normalize("NFKC", character), face
    if _LOOKALIKE.match(character):
        return unicodedata.normalize("NFKC", character), face
    return character.translate(_SAME), face if character.isupper() else replace(face, alphabet="")


def _character(code: int, font: str, is_mapped: bool) -> str:
    own = code - 0xF000 if 0xF020 <= code <= 0xF0FF else code
    if re.match(r"(?:tex)?(?:es)?vect\d*$", font):  # TeX's esvect holds nothing but the parts of arrows
        return "→"
    if code in _PARTS:
        return _PARTS[code]
    if font.startswith("mtextra") and own < 0x100:
        return _MATHTYPE_ACCENTS.get(own) or symbols.decode(chr(own), "mt extra")
    if found := re.match(r"(wingdings|webdings)([23]?)", font):
        return symbols.decode(chr(code), f"{found[1]} {found[2]}".strip())
    if re.match(r"(?:euclid|open|standard)?symbol", font):
        is_own = own != code or (
            font.startswith("symbol") and (not is_mapped or chr(code).encode().isalpha())
        )
        return symbols.decode(chr(own), "symbol") if is_own else _OPEN_SYMBOL.get(code, chr(code))
    if re.match(r"cmex|lmmathext", font) and (code < 0x20 or not is_mapped):
        return _TEX_TALL.get(code, "")
    return chr(code) if is_mapped else ""
