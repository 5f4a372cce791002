"""Single characters as LaTeX. Whatever has no entry is written as itself, which KaTeX also draws."""

import unicodedata

from services.documents.mathtype.tree import UnreadableEquation

_COMMANDS = """
α alpha β beta γ gamma δ delta ε varepsilon ϵ epsilon ζ zeta η eta θ theta ϑ vartheta ι iota κ kappa
λ lambda μ mu µ mu ν nu ξ xi π pi ϖ varpi ρ rho ϱ varrho σ sigma ς varsigma τ tau υ upsilon φ varphi ϕ phi
χ chi ψ psi ω omega Γ Gamma Δ Delta ∆ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Υ Upsilon ϒ Upsilon Φ Phi
Ψ Psi Ω Omega \u2126 Omega
± pm ∓ mp × times ÷ div ⋅ cdot · cdot ∙ cdot • bullet ∘ circ ⊙ odot ⊕ oplus ⊗ otimes ∧ wedge ∨ vee ¬ neg
∩ cap ∪ cup ∖ setminus ≤ le ≥ ge ⩽ leqslant ⩾ geqslant ≦ leqq ≧ geqq ≠ ne ≈ approx ≡ equiv ≅ cong ≃ simeq
∼ sim ~ sim ∽ backsim ∝ propto ≪ ll ≫ gg ≺ prec ≻ succ ≜ triangleq ≐ doteq ∈ in ∉ notin ∋ ni ⊂ subset
⊃ supset ⊆ subseteq ⊇ supseteq ⊊ subsetneq ⊋ supsetneq ⫋ subsetneqq ⫌ supsetneqq ⊈ nsubseteq ⊉ nsupseteq
∅ varnothing ∁ complement ∀ forall ∃ exists ∞ infty ∂ partial ∇ nabla ∠ angle ∡ measuredangle ⊥ perp ⟂ perp
∥ parallel ‖ Vert ∣ mid △ triangle ▵ triangle ▽ triangledown □ square ◊ lozenge ∴ therefore ∵ because
→ rightarrow ← leftarrow ↔ leftrightarrow ↑ uparrow ↓ downarrow ↕ updownarrow ⇒ Rightarrow ⇐ Leftarrow
⇔ Leftrightarrow ⇑ Uparrow ⇓ Downarrow ↦ mapsto ↗ nearrow ↘ searrow ↙ swarrow ↖ nwarrow ⇌ rightleftharpoons
⇄ rightleftarrows ⇀ rightharpoonup ↽ leftharpoondown … ldots ⋯ cdots ⋮ vdots ⋱ ddots ∑ sum ∏ prod ∐ coprod
∫ int ∬ iint ∭ iiint ∮ oint √ surd ℏ hbar ℓ ell ℵ aleph ℘ wp ℜ Re ℑ Im ⌢ frown ⌒ frown ⌣ smile ‵ backprime
\u2329 langle \u232a rangle 〈 langle 〉 rangle ⟨ langle ⟩ rangle ⌊ lfloor ⌋ rfloor ⌈ lceil ⌉ rceil
\\ backslash ^ wedge \ue98f cdot \uec09 Vert \uec0a Vert \uf8f0 lfloor \uf8fb rfloor \uf8ee lceil \uf8f9 rceil
""".split()  # noqa: SIM905

# MathType's spaces, by the last digit of their code; the rest of each block are marks of no width.
_SPACES = {2: r"\,", 3: r"\:", 4: r"\ ", 5: r"\quad", 6: r"\qquad", 8: r"\,"}
_SIGNS = {
    **{sign: "\\" + name for sign, name in zip(_COMMANDS[::2], _COMMANDS[1::2], strict=True)},
    **{sign: "\\" + sign for sign in "{}%#&$_ "},
    **{chr(block + at): _SPACES.get(at, "") for block in (0xEB00, 0xEF00) for at in range(11)},
    **{chr(code): "" for code in (*range(32), *range(0x200B, 0x2010), *range(0xEF22, 0xEF25), 0xFEFF)},
    **{sign: rf"\mathrm{{{letter}}}" for sign, letter in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)},
    **{sign: rf"\mathbb{{{letter}}}" for sign, letter in zip("ℂℍℕℙℚℝℤ", "CHNPQRZ", strict=True)},
    **dict(zip("−–∗∶⁄ο′’＋－＝＜＞\uec07\uec08", "--*:/o''+-=<>||", strict=True)),
    **dict.fromkeys("\t\u00a0\u2002\u2009", r"\ "),
    "\u3000": r"\quad",
    "″": "''",
    "‴": "'''",
    "⊄": r"\not\subset",
    "°": r"^{\circ}",
    "℃": r"^{\circ}\mathrm{C}",
    "℉": r"^{\circ}\mathrm{F}",
}
# Capital letters start at these private codes, and small ones follow them.
_ALPHABETS = {0xF000: "mathfrak", 0xF080: "mathbb", 0xF100: "mathcal"}
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
_SIGNS |= {
    chr(first + at): rf"\{font}{{{letter}}}"
    for first, font in _ALPHABETS.items()
    for at, letter in enumerate(_LETTERS)
}


def is_wording(character: str) -> bool:
    """Chinese, its punctuation and the like, which belong inside \\text."""
    if character in _SIGNS or character.isascii():
        return False
    wide = unicodedata.east_asian_width(character) in "WF"
    return wide or character in "“”‘—" or unicodedata.category(character) in ("No", "Nl")


def sign(character: str) -> str:
    if character in _SIGNS:
        return _SIGNS[character]
    category = unicodedata.category(character)
    if category[0] in "CM" or category in ("Zl", "Zp") or character == "\ufffd":
        raise UnreadableEquation(f"its character U+{ord(character):04X} is unknown")
    return character
