"""A second opinion on the shipped templates, in floats, from the printed stem alone.

It shares no code with the product: formulas become Python by text replacement, and each worded template has
its own solution here.
"""

import math
import re

UNTIDY = re.compile(r"\+\s*-|-\s*-|(?<![\d.^{])1[a-z(]|\{1[a-z]|[-+]0(?![\d.])|\[\[")
GRID = [step / 2 for step in range(-200, 201)]
WORDED = {
    "inverse_proportion": lambda a, b: a * b,
    "percent_discount": lambda price, cut: price - price * cut / 100,
    "percent_growth": lambda before, after: (math.sqrt(after / before) - 1) * 100,
    "pythagoras": lambda _, b, a: math.hypot(a, b),
    "exterior_angle": lambda a, b: 180 - (180 - a - b),
    "inscribed_angle": lambda central: central / 2,
    "similar_triangles": lambda ad, db, de: de / (ad / (ad + db)),
    "number_line_midpoint": lambda a, b: a + (b - a) / 2,
}


def function(latex):
    text = re.sub(r"\\left|\\right|\s", "", latex)
    text = text.replace(r"\times", "*").replace(r"\div", "/").replace(r"\le", "<=")
    while "{" in text:
        text = re.sub(r"\^\{([^{}]*)\}", r"**(\1)", text)
        text = re.sub(r"\\sqrt\{([^{}]*)\}", r"((\1)**0.5)", text)
        text = re.sub(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))", text)
    text = re.sub(r"(?<=[\dxy)])(?=[xy(])", "*", text)
    assert re.fullmatch(r"[-+*/()<>=\dxy.]+", text), latex
    return eval(f"lambda x=0, y=0: {text}")


def rows(rich):
    found = "\\\\".join(re.findall(r"\$([^$]+)\$", rich))
    return re.sub(r"\\(?:begin|end)\{cases\}", "", found).split("\\\\")


def close(first, second):
    return math.isclose(first, second, abs_tol=1e-7)


def confirms(name, stem, answer):
    asked, said = rows(stem), rows(answer)
    if "不等式" in stem:
        tests, stated = list(map(function, asked)), function(said[0])
        return all(all(test(x) for test in tests) == stated(x) for x in GRID)
    values = [function(row.rpartition("=")[2])() for row in said]
    if name in WORDED:
        return close(WORDED[name](*map(int, re.findall(r"-?\d+", stem))), *values)
    if name == "parabola_minimum":
        return close(min(map(function(asked[0].removeprefix("y=")), GRID)), *values)
    if name == "linear_function":
        return close(function(asked[0].removeprefix("y="))(*values), 0)
    if "方程" not in stem:
        points = [(1.37, -2.11), (-0.59, 3.3), (7.7, 0.2), (2.9, 5.3)]
        return all(close(function(asked[0])(*at), function(said[0])(*at)) for at in points)
    gaps = [function(row.replace("=", "-(") + ")") for row in asked]
    if len(gaps) == 2:
        return all(close(gap(*values), 0) for gap in gaps)
    return len(set(values)) == 1 + ("x^" in stem) and all(close(gaps[0](root), 0) for root in values)
