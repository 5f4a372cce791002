"""Equation Editor 3's templates, restated as MathType's so that one writer serves both."""

from services.documents.mathtype.tree import Char, Kind, Line, Node, Template, UnreadableEquation

_ONE_SIDE = {0: 3, 1: 1, 2: 2}
_STACKED = 0x40

# For each selector: the kind, and the variation either outright or by the old variation.
_TEMPLATES: dict[int, tuple[Kind, int | dict[int, int]]] = {
    **{selector: (Kind(selector), _ONE_SIDE) for selector in range(8)},
    8: (Kind.INTERVAL, 0x22),
    9: (Kind.INTERVAL, 0x33),
    10: (Kind.INTERVAL, 0x23),
    11: (Kind.INTERVAL, 0x12),
    12: (Kind.INTERVAL, 0x30),
    13: (Kind.ROOT, {0: 0, 1: 1}),
    14: (Kind.FRACTION, {0: 0, 1: 1}),
    15: (Kind.BOTH_SCRIPTS, 0),
    16: (Kind.UNDERLINE, {0: 0, 1: 1}),
    17: (Kind.OVERLINE, {0: 0, 1: 1}),
    18: (Kind.ARROW, 0x10),
    19: (Kind.ARROW, 0x20),
    20: (Kind.ARROW, 0x30),
    21: (Kind.INTEGRAL, {0: 1, 1: 1, 2: 1, 3: 5, 4: 5}),
    22: (Kind.INTEGRAL, {0: 2, 1: 2, 2: 6, 3: 6}),
    23: (Kind.INTEGRAL, {0: 3, 1: 3, 2: 7, 3: 7}),
    24: (Kind.INTEGRAL, {0: _STACKED | 1, 1: _STACKED | 1, 2: _STACKED | 5}),
    25: (Kind.INTEGRAL, {0: _STACKED | 6, 1: _STACKED | 2}),
    26: (Kind.INTEGRAL, {0: _STACKED | 7, 1: _STACKED | 3}),
    27: (Kind.HORIZONTAL_BRACE, 1),
    28: (Kind.HORIZONTAL_BRACE, 0),
    # Sum, product, coproduct, union and intersection: limits above and below, then beside.
    **{29 + at: (Kind(Kind.SUM + at // 2), 0 if at % 2 else _STACKED) for at in range(10)},
    39: (Kind.LIMIT, 0),
    40: (Kind.LONG_DIVISION, 1),
    41: (Kind.FRACTION, 2),
    42: (Kind.INTEGRAL_LIKE, 0),
    43: (Kind.SUM_LIKE, _STACKED),
    44: (Kind.BOTH_SCRIPTS, 1),
    45: (Kind.DIRAC, _ONE_SIDE),
    46: (Kind.VECTOR, {0: 5, 1: 6, 2: 7}),
    47: (Kind.VECTOR, {0: 1, 1: 2, 2: 3}),
    48: (Kind.ARC, 0),
}


def as_version5(selector: int, variation: int, slots: list[Node], signs: list[Char]) -> Template:
    kind, variations = _TEMPLATES.get(selector, (Kind.BOX, {}))
    restated = variations if isinstance(variations, int) else variations.get(variation)
    if restated is None:
        raise UnreadableEquation(f"its template {selector}.{variation} is unknown")
    if kind is Kind.ARROW and variation == 1 and len(slots) == 1:
        slots = [Line(), *slots]  # the only label is the one below
    return Template(kind, restated, slots, signs)
