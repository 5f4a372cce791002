"""Pupils' typical errors, made from right answers by rewriting their text. None may pass."""

import random
import re

import pytest

from tests.maths.test_verdicts import verdict

# Each changes the value or spoils the form of any answer that `questions` gives.
ERRORS = {
    "a lost sign": (r"-(?=[1-9])", ""),
    "a slip of one": (r"(?<![\d_^])\d+", lambda found: str(int(found[0]) + 1)),
    "an end let in": (r"([<>])", lambda found: "≤" if found[1] == "<" else "≥"),
    "a sign not turned": (r"[<>]", lambda found: "<" if found[0] == ">" else ">"),
    "ends swapped": (r"^(-?\d+)<x<(-?\d+)$", r"\2<x<\1"),
    "或 as a chain": (r"^x<(-?\d+)或x>(-?\d+)$", r"\2<x<\1"),
    "且 for 或": ("或", "且"),
    "或 in a system": ("，(?=y)", "或"),
    "a lost root": (r"，x_\d=[^，]*$", ""),
    "a lost ±": ("±", ""),
    "± on equal roots": (r"^x=±", "x_1=x_2=±"),
    "a root repeated": (r"^x=(-?\d+)$", r"x_1=x_2=\1"),
    "the wrong root repeated": (r"x_1=x_2=(-?\d+)，x_3", r"x_1=\1，x_2=x_3"),
    "unknowns swapped": (r"x=(-?\d+)，y=(-?\d+)", r"x=\2，y=\1"),
    "a root not simplified": (r"(\d+)√(\d+)", lambda found: f"√{int(found[1]) ** 2 * int(found[2])}"),
    "roots not collected": (r"(\d+)√(\d+)", lambda found: f"{int(found[1]) - 1}√{found[2]}+√{found[2]}"),
    "a fraction not reduced": (r"(\d+)/(\d+)", lambda found: f"{2 * int(found[1])}/{2 * int(found[2])}"),
    "a fraction inverted": (r"(\d+)/(\d+)", r"\2/\1"),
    "bars not opened": (r"^(\d+)-a$", r"|a-\1|"),
    "a factor not taken out": (r"^(\d+)\(x\+(\d+)\)", lambda f: f"({f[1]}x+{int(f[1]) * int(f[2])})"),
    "an empty set as a chain": ("^无解$", "9<x<1"),
    "a conjugate": (r"\+(?=\d+i)", "-"),
    "a bracket closed": (r"^\((?=\d+,\d+\])", "["),
    "an element twice": (r"^\{(\d+)", r"{\1,\1"),
    "braces lost": (r"^\{(.*)\}$", r"\1"),
    "coordinates swapped": (r"^\((\d+),(\d+)\)$", r"(\2,\1)"),
    "a term not multiplied out": (r"^(\d+)n\+(\d+)$", lambda f: f"{int(f[1]) + int(f[2])}+{f[1]}(n-1)"),
    "a unit lost": (r" g$", ""),
    "another unit": (r" g$", " kg"),
    "coefficients doubled": (r"^4Al\+3O2=2", "8Al+6O2=4"),
}


def questions(chance):
    a, b = sorted(chance.sample(range(2, 10), 2))
    k, prime = chance.randint(2, 5), chance.choice([2, 3, 5, 7])
    return [
        (f"解方程：{k}x+{k * a + b}={b}", f"x=-{a}"),
        (f"解方程：x²-{a + b}x+{a * b}=0", f"x_1={a}，x_2={b}"),
        (f"解方程：x²={a * a}", f"x=±{a}"),
        (f"解方程：(x-{a})²(x+{b})=0", f"x_1=x_2={a}，x_3=-{b}"),
        (f"解方程组：x+y={a + b}，y-x={b - a}", f"x={a}，y={b}"),
        (f"解不等式：-{k}x>{k * a}", f"x<-{a}"),
        (f"解不等式：(x+{a})(x-{b})<0", f"-{a}<x<{b}"),
        (f"解不等式：(x+{a})(x-{b})>0", f"x<-{a}或x>{b}"),
        (f"解不等式组：2x>{2 * b}，3x<{3 * a}", "无解"),
        (f"计算：√{k * k * prime}+√{prime}", f"{k + 1}√{prime}"),
        (f"计算：1-1/{b + 1}", f"{b}/{b + 1}"),
        (f"若 a<{a}，化简 √((a-{a})²)", f"{a}-a"),
        (f"因式分解：{k}x²-{k * a * a}", f"{k}(x+{a})(x-{a})"),
        (f"解方程：lg(x)+lg(x+{b})=lg{a * (a + b)}", f"x={a}"),
        (f"计算：i({b}-{a}i)", f"{a}+{b}i"),
        (f"已知集合 A={{x|x>{a}}}，B={{x|x≤{b}}}，则 A∩B=", f"({a},{b}]"),
        (f"已知集合 A={{1,{a},{b}}}，B={{x|x>1}}，则 A∩B=", f"{{{a},{b}}}"),
        (f"已知向量 a=(1,{a}),b=({a},{b})，则 a+b=", f"({a + 1},{a + b})"),
        (f"等差数列 {{a_n}} 中，a_1={k + a}，a_2={2 * k + a}，则 a_n=", f"{k}n+{a}"),
        (f"{k} mol H2O 的质量是", f"{18 * k} g"),
        ("配平：Al+O2=Al2O3", "4Al+3O2=2Al2O3"),
    ]


@pytest.mark.parametrize("seed", range(4))
def test_no_typical_error_passes(seed):
    made = set()
    for stem, right in questions(random.Random(seed)):
        assert verdict(stem, right) == "pass", (stem, right)
        for name, (pattern, replacement) in ERRORS.items():
            for found in re.finditer(pattern, right):
                changed = replacement(found) if callable(replacement) else found.expand(replacement)
                wrong = right[: found.start()] + changed + right[found.end() :]
                assert verdict(stem, wrong) != "pass", (stem, name, wrong)
                made.add(name)
    assert made == set(ERRORS)
