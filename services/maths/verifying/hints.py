"""What an undecided verdict tells the caller to try."""

import json
import re

from rapidfuzz import process

from services.maths.notation.senior import SIGNATURES
from services.maths.notation.tokens import FUNCTIONS
from services.maths.schemas import Check

# The first whose words are in the stem is shown.
SAMPLES = [
    ("配平|化学方程式", {"kind": "balance", "exprs": ["Fe+O2=Fe3O4"]}),
    (
        "mol|相对[原分]子|完全反应",
        {"kind": "quantity", "exprs": ["4[g]/M(H2)*nu(H2O)/nu(H2)*M(H2O)"], "assume": ["H2+O2=H2O"]},
    ),
    ("速度|功率|电[流压阻]|密度|压强|有效数字|保留", {"kind": "quantity", "exprs": ["72[km/h]*5[s]"]}),
    ("概率", {"kind": "value", "exprs": ["count({(a,b) | a,b in ints(1,6), a+b=7})/6^2"]}),
    ("[选排]法|方案|安排", {"kind": "value", "exprs": ["comb(5,2)*perm(3,3)"]}),
    ("数列", {"kind": "value", "exprs": ["S_10"], "assume": ["arithmetic(a)", "a_1=2", "a_3=6"]}),
    ("向量", {"kind": "value", "exprs": ["m"], "assume": ["a=(1,2)", "b=(m,3)", "a*b=0"]}),
    ("取值范围", {"kind": "inequality", "exprs": ["m^2-4*m<0"], "vars": ["m"]}),
    ("函数|切线", {"kind": "value", "exprs": ["maximum(f(x), x, [0,2])"], "assume": ["f(x)=x^3-3*x"]}),
    ("", {"kind": "solve", "exprs": ["3*x+5=20"], "vars": ["x"]}),
]
_OTHER_NAMES = {
    "C": "comb", "binomial": "comb", "nCr": "comb", "A": "perm", "P": "perm", "nPr": "perm",
    "average": "mean", "derivative": "diff", "len": "count", "conjugate": "conj", "asin": "arcsin",
    "acos": "arccos", "atan": "arctan", "range": "ints", "subs": "at", "Abs": "abs",
    "norm": "abs", "var": "variance",
}  # fmt: skip
_ADVICE = {
    "solve": "put the equations in `exprs` with kind `solve`",
    "dot": "write the dot product as u*v",
    "integrate": "integrals are not computed; give the antiderivative to at(expr, x, value)",
    "limit": "limits are not computed",
}


def sample_check(stem: str) -> str:
    return json.dumps(next(check for words, check in SAMPLES if re.search(words, stem)))


def advice(check: Check) -> str | None:
    """About a function that the check misuses or that does not exist."""
    known = {*FUNCTIONS, *SIGNATURES}
    texts = " ".join([*check.exprs, *check.assume])
    for name in re.findall(r"(?<![A-Za-z\\])([A-Za-z]{3,20}|[CAP](?=\(\d+, ?\d+\)))\(", texts):
        if name in known or check.kind == "balance":
            continue
        if name in _ADVICE:
            return f"{name}(…) is not supported: {_ADVICE[name]}"
        nearest = _OTHER_NAMES.get(name) or process.extract(name, sorted(known), limit=1)[0][0]
        return (
            f"{name}(…) is not supported. The nearest is {nearest}({SIGNATURES.get(nearest, '…')}); "
            "the variant manual lists them all"
        )
    if found := re.search(r"\b(?:diff|tangent|maximum|minimum)\(\s*([fgh])\s*,", texts):
        return (
            f"write {found[1]}(x) in place of {found[1]}, and give its formula in `assume` as {found[1]}(x)=…"
        )
    return None
