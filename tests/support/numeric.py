"""A second opinion on the shipped templates, in floats, from the printed stem alone.

It shares no code with the product: formulas become Python by text replacement, and each worded template has
its own solution here.
"""

import cmath
import math
import re
from itertools import combinations
from statistics import mean, pvariance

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
# From the numbers that the stem prints, without their signs.
COUNTED = {
    "trigonometric_value": lambda a, c: math.tan(math.pi - math.asin(a / c)),
    "choose_people": lambda n, k: len(list(combinations(range(int(n)), int(k)))),
    "draw_balls": lambda r, w, *_: mean(a != b for a, b in combinations("r" * int(r) + "w" * int(w), 2)),
    "variance": lambda *data: pvariance(data),
    "speed_distance": lambda v, t: v / 3.6 * t,
    "newtons_second_law": lambda m, pull, friction, t: (pull - friction) / m * t,
    "series_circuit": lambda a, b, volts: 1000 * volts / (a + b),
    "density": lambda m, volume, *_: 1000 * m / volume,
    "amount_of_substance": lambda m, *_: m / 44,
    "reaction_mass": lambda m, *_: m * 44 / 100,
}


def senior(name, asked, said):
    """Whether the answer fits, or None for another template."""
    signed = [int(text) for text in re.findall(r"-?\d+", " ".join(asked))]
    match name:
        case "exponential_equation":
            _, b, _, c, _ = signed
            return close(4 ** value(said) + b * 2 ** value(said) + c, 0)
        case "logarithmic_equation":
            inside = function(re.search(r"\((.*)\)", asked[0])[1])(value(said))
            return close(math.log(inside, signed[0]), signed[-1])
        case "complex_division":
            factor, product, z = (
                function(text.replace("i", "x"))(1j) for text in (*asked[1].split("z="), said)
            )
            return factor * z == product
        case "set_intersection":
            below = function(re.search(r"mid(.*)\\\}", asked[0])[1])
            low, high = map(int, re.fullmatch(r"\[(-?\d+),(-?\d+)\)", said).groups())
            return all((below(x) and x >= signed[-1]) == (low <= x < high) for x in GRID)
        case "perpendicular_vectors":
            return close(signed[0] * value(said) + signed[1] * signed[2], 0)
        case "tangent_line":
            curve, line, at = function(asked[0][2:]), function(said[2:]), signed[-2]
            return all(abs(curve(at + step) - line(at + step)) < 1e-7 for step in (-1e-5, 0, 1e-5))
        case "cubic_minimum":
            return close(min(function(asked[0][5:])(x) for x in GRID if 0 <= x <= signed[-1]), value(said))
        case "arithmetic_sum":
            _, second, _, fifth, count = signed
            return close(sum(second + (fifth - second) / 3 * (n - 1) for n in range(count)), value(said))
        case "geometric_term":
            _, first, _, fourth, place = signed
            return close(first * math.cbrt(fourth / first) ** (place - 1), value(said))
        case "binomial_coefficient":
            turns = [cmath.exp(2j * math.pi * n / 8) for n in range(8)]
            return abs(sum(function(asked[0])(z) / z ** signed[-1] for z in turns) / 8 - value(said)) < 1e-6
    return None


def value(said):
    return function(said.rpartition("=")[2].partition("\\,")[0])()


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
    if name in COUNTED:
        return close(COUNTED[name](*map(float, re.findall(r"[\d.]+", stem))), value(said[0]))
    if (fits := senior(name, asked, said[0])) is not None:
        return fits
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
