"""One spelling for each formula, however its LaTeX was written.

What prints alike is spelled alike: a sign is its character, and spacing, sizing and needless braces are gone.
What has structure keeps it, with each argument between `OPEN` and `CLOSE`. Stored fingerprints and the search
index are made from this spelling, so a change here needs a migration that makes them again.
"""

import re
from functools import lru_cache

OPEN, CLOSE = "\x02", "\x03"
BLANK_SIGN = "\x04"

_SIGN_NAMES = r"""
α alpha|β beta|γ gamma|δ delta|ε epsilon varepsilon|ζ zeta|η eta|θ theta|ϑ vartheta|ι iota|κ kappa|λ lambda
μ mu|ν nu|ξ xi|π pi|ρ rho|σ sigma|τ tau|υ upsilon|φ phi varphi|χ chi|ψ psi|ω omega
Γ Gamma varGamma|Δ Delta varDelta|Θ Theta|Λ Lambda|Ξ Xi|Π Pi|Σ Sigma|Φ Phi varPhi|Ψ Psi|Ω Omega varOmega
≤ le leq leqslant leqq|≥ ge geq geqslant geqq|≠ ne neq|< lt|> gt|≈ approx|≡ equiv|∼ sim|∽ backsim|≅ cong
∝ propto|≪ ll|≫ gg|× times|÷ div|± pm|∓ mp|* ast|· cdot cdotp centerdot bullet|∘ circ|° degree|∞ infty
⊕ oplus|⊗ otimes|⊙ odot bigodot|∠ angle|⊥ perp bot|△ triangle bigtriangleup vartriangle|∥ parallel
□ square Box|⌢ frown|★ bigstar|∵ because|∴ therefore|∀ forall|∃ exists|¬ neg lnot|∧ wedge land|∨ vee lor
∈ in|∉ notin|∪ cup|∩ cap|⊂ subset|⊃ supset|⊆ subseteq|⊇ supseteq|⊊ subsetneq|⫋ subsetneqq|∁ complement
∅ emptyset varnothing|→ to rightarrow longrightarrow|← gets leftarrow longleftarrow|↔ leftrightarrow
⇒ Rightarrow Longrightarrow implies|⇐ Leftarrow|⇔ Leftrightarrow Longleftrightarrow iff|↑ uparrow|↓ downarrow
⇌ rightleftharpoons|⇄ rightleftarrows|∑ sum|∏ prod|∫ int|∮ oint|∂ partial|∇ nabla|ℏ hbar
… ldots cdots dots|' prime|: colon|\ backslash setminus|{ lbrace|} rbrace|[ lbrack|] rbrack|( lparen|) rparen
⟨ langle|⟩ rangle|⌊ lfloor|⌋ rfloor|⌈ lceil|⌉ rceil|‖ Vert lVert rVert|∣ vert mid lvert rvert
"""
_FUNCTIONS = "sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh log lg ln exp lim max min det gcd"
_SIGNS = {
    name: sign for sign, *names in map(str.split, re.split("[|\n]", _SIGN_NAMES.strip())) for name in names
} | {name: name for name in _FUNCTIONS.split()}
_SIGNS |= {"|": "‖", "\\": "\\\\", "cr": "\\\\"} | {sign: sign for sign in "{}%$#&_"}
# Characters that are typed for one another. Not NFKC, which would also make 2³ equal to 23.
SAME_SIGNS = (
    {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
    | dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\u2061\u2062\ufeff"))
    | str.maketrans("−–∗⋅∙•⩽≦⩾≧≌⟂∣′’⋯∆\u2126\u00b5ϵϕ∶〈〉", "--*···≤≤≥≥≅⊥|''…Δ\u03a9\u03bcεφ:⟨⟩")
    | str.maketrans({"″": "''", "℃": "°C"})
)
_SPACES = {*" ,:;>", "quad", "qquad", "enspace", "thinspace", "space", "nobreakspace"}
_LAYOUT = re.compile(
    r"!|(?:display|text|script)style|(?:no)?limits|rm|it|hline|math(?:rm|it|normal|op|bin|rel|ord)|mbox"
    r"|text(?:rm|it|normal|up)?|operatorname"
)
_SIZING = re.compile(r"left|right|middle|[bB]igg?[lrm]?")
_SAME_COMMANDS = {
    **dict.fromkeys(("dfrac", "tfrac", "cfrac"), "frac"),
    **dict.fromkeys(("boldsymbol", "bm", "textbf"), "mathbf"),
    **{
        "overrightarrow": "vec",
        "overline": "bar",
        "widehat": "hat",
        "widetilde": "tilde",
        "stackrel": "overset",
    },
}
_ARGUMENTS = dict.fromkeys(("frac", "binom", "overset", "underset"), 2) | dict.fromkeys(
    ("sqrt", "vec", "bar", "hat", "tilde", "dot", "underline", "mathbf", "mathbb", "mathcal", "xrightarrow"),
    1,
)
_FENCES = {"cases": ("{", ""), "dcases": ("{", ""), "pmatrix": "()", "bmatrix": "[]", "Bmatrix": "{}"}
_FENCES |= {"vmatrix": "||", "Vmatrix": "‖‖"}
_TOKEN = re.compile(r"\\(?:begin|end) *\{[A-Za-z*]+\}|\\[A-Za-z]+|\\.|\S", re.DOTALL)
_RAISED_ALREADY = re.compile("[∘°]|'+")
_IDLE_SPACE = re.compile(r"(?<![\d ]) ++| ++(?!\d)")
_IDLE_IN_ROWS = re.compile(r"^&+|(?<=\\\\)&+|&+(?=\\\\)|(?:&|\\\\)+$")
# Below this depth nothing is read as structure, so that no formula can exhaust the stack.
_MAX_DEPTH = 40


@lru_cache(maxsize=4096)
def spell(latex: str) -> str:
    tokens = _TOKEN.findall(latex)[::-1]
    return _without_idle_spaces(_sequence(tokens, 0, until=None)).translate(SAME_SIGNS)


def script(mark: str, text: str) -> str:
    """A superscript (`^`) or subscript (`_`). A degree sign and a prime are raised by themselves."""
    if mark == "^" and _RAISED_ALREADY.fullmatch(text.translate(SAME_SIGNS)):
        return text.replace("∘", "°")
    return mark + OPEN + text + CLOSE if text else ""


def _without_idle_spaces(text: str) -> str:
    """A space counts only between two digits."""
    return re.sub(" +", " ", _IDLE_SPACE.sub("", text)).strip(" ")


def _sequence(tokens: list[str], depth: int, until: str | None) -> str:
    """`tokens` is reversed, and is used up as far as the token that begins with `until`."""
    atoms: list[str] = []
    while tokens:
        if until and tokens[-1].startswith(until):
            tokens.pop()
            break
        atom = _atom(tokens, depth + 1)
        subscript_last = atom.startswith("_" + OPEN) and atoms and atoms[-1].startswith("^" + OPEN)
        atoms.insert(len(atoms) - bool(subscript_last), atom)
    if "\\over" in atoms:
        bar = atoms.index("\\over")
        return "\\frac" + _group("".join(atoms[:bar])) + _group("".join(atoms[bar + 1 :]))
    return "".join(atoms)


def _atom(tokens: list[str], depth: int) -> str:
    token = tokens.pop() if tokens else ""
    if depth > _MAX_DEPTH:
        return token
    if token == "{":
        return _sequence(tokens, depth, "}")
    if token in ("^", "_"):
        return script(token, _without_idle_spaces(_argument(tokens, depth)))
    if token.startswith("\\begin") and token.endswith("}"):
        return _environment(token.partition("{")[2].strip("*}"), tokens, depth)
    if token.startswith("\\") and len(token) > 1:
        return _command(_SAME_COMMANDS.get(token[1:], token[1:]), tokens, depth)
    return " " if token == "~" else token


def _argument(tokens: list[str], depth: int) -> str:
    while tokens and tokens[-1].startswith("\\") and _LAYOUT.fullmatch(tokens[-1], 1):
        tokens.pop()
    return _atom(tokens, depth + 1)


def _command(name: str, tokens: list[str], depth: int) -> str:
    if name in _SIGNS:
        return _SIGNS[name]
    if name in _SPACES:
        return " "
    if _LAYOUT.fullmatch(name):
        return ""
    if _SIZING.fullmatch(name):
        if tokens[-1:] == ["."]:
            tokens.pop()
        return ""
    if name in ("hspace", "mspace"):
        _argument(tokens, depth)
        return " "
    if name == "over":
        return "\\over"
    if name == "not" and tokens[-1:] in (["="], ["\\in"]):
        return "≠" if tokens.pop() == "=" else "∉"
    written = "\\" + name
    if name in ("sqrt", "xrightarrow") and tokens[-1:] == ["["]:
        tokens.pop()
        written += f"[{index}]" if (index := _sequence(tokens, depth, "]")) else ""
    arguments = [_group(_argument(tokens, depth)) for _ in range(_ARGUMENTS.get(name, 0))]
    # Every group after an unknown command may be an argument.
    while name not in _ARGUMENTS and tokens[-1:] == ["{"]:
        arguments.append(_group(_atom(tokens, depth + 1)))
    if name == "underline" and arguments == [_group("")]:
        return BLANK_SIGN
    return written + ("".join(arguments) or _group(""))


def _environment(name: str, tokens: list[str], depth: int) -> str:
    if name in ("array", "alignedat"):
        _argument(tokens, depth)
    rows = _IDLE_IN_ROWS.sub("", _without_idle_spaces(_sequence(tokens, depth, "\\end")))
    left, right = _FENCES.get(name, ("", ""))
    return left + _group(rows.replace("&", "") if name.startswith("align") else rows) + right


def _group(text: str) -> str:
    return OPEN + _without_idle_spaces(text) + CLOSE
