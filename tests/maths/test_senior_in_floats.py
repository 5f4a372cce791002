"""Seeded questions whose results are confirmed by brute force, which shares no code with the verifier."""

import math
import random
from itertools import pairwise

import pytest
import sympy

from services.maths.verifying.computing import solve_stem

SEEDS = range(5)


def results(stem):
    return sorted(map(float, solve_stem(stem)[1].things))


def crossings(function, low, high, steps=4001):
    grid = [low + (high - low) * (step + 0.37) / (steps + 1) for step in range(steps)]
    return [a for a, b in pairwise(grid) if function(a) * function(b) < 0]


@pytest.mark.parametrize("seed", SEEDS)
def test_no_root_of_a_trigonometric_equation_is_lost_or_invented(seed):
    chance = random.Random(seed)
    name, rate, phase = chance.choice(["sin", "cos"]), chance.randint(1, 3), chance.choice([3, 4, 6])
    level = chance.choice([-3, -2, 2, 3])
    found = results(f"方程 {name}({rate}x-π/{phase})={level}/4 在区间 (-1,4) 上的解为")
    expected = crossings(lambda x: getattr(math, name)(rate * x - math.pi / phase) - level / 4, -1, 4)
    assert found == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_tangent_is_carried_from_one_angle_to_another(seed):
    chance = random.Random(seed)
    given, asked, value = chance.choice([-3, -1, 1, 5]), chance.choice([-2, 0, 2]), chance.randint(2, 7)
    expected = math.tan(math.atan(value) + (asked - given) * math.pi / 4)
    assert results(f"已知 tan(α+({given}*π/4))={value}，则 tan(α+({asked}*π/4))=") == pytest.approx(
        [expected]
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_the_greatest_value_is_the_greatest_on_a_fine_grid(seed):
    chance = random.Random(seed)
    a, b = chance.randint(1, 4), chance.randint(1, 5)
    text, function = [
        (f"{a}x²-x³+{b}x", lambda x: a * x * x - x**3 + b * x),
        (f"{a}ln(x+2)-{b}x", lambda x: a * math.log(x + 2) - b * x),
        (f"{a}sinx+{b}cosx", lambda x: a * math.sin(x) + b * math.cos(x)),
        (f"({b}-x)e^x", lambda x: (b - x) * math.exp(x)),
        (f"{a}|x-1|-x²", lambda x: a * abs(x - 1) - x * x),
    ][seed % 5]
    expected = max(function(step / 1000) for step in range(-1000, 3001))
    assert results(f"函数 f(x)={text} 在区间 [-1,3] 上的最大值为") == pytest.approx([expected], abs=1e-4)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_set_holds_the_numbers_that_meet_its_conditions(seed):
    chance = random.Random(seed)
    a, b, step = chance.randint(2, 40), chance.randint(1, 3), chance.randint(2, 4)
    stem = f"已知集合 A={{x|x²≤{a}}}，B={{x|x={step}k+1,k∈Z}}，C={{x|2^x>{b}}}，则 (A∩B)∪(A∩C)="
    (members,) = solve_stem(stem)[1].things
    for half in range(-16, 17):
        x = half / 2
        expected = x * x <= a and ((x - 1) % step == 0 or 2**x > b)
        assert members.contains(sympy.Rational(half, 2)) == expected, (stem, x)
