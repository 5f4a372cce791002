"""Signs that are drawn as strokes: MathType's roots, and the slanted signs of Chinese books."""

import math

from services.documents.pdf.boxes import Box, clusters
from services.documents.pdf.marks import Area, Face, Point, centred


def read_drawn_roots(area: Area) -> None:
    """Each becomes what other printers give: the character √ with a rule at its top."""
    em = area.em
    for shape in [shape for shape in area.shapes if len(shape.edges) < 20 and shape.box.height < 8 * em]:
        for edge in shape.edges if shape in area.shapes else ():
            top, foot = sorted(edge, key=lambda point: point[1])
            is_rising = foot[1] - top[1] > 0.45 * em and 0 <= top[0] - foot[0] < min(
                em, (foot[1] - top[1]) * 0.7
            )
            if is_rising and _read_root(area, foot, top):
                break


def _read_root(area: Area, foot: Point, top: Point) -> bool:
    em, reach = area.em, Box(foot[0] - 0.7 * area.em, top[1], top[0], foot[1]).grown(1.3)
    near = [shape for shape in area.shapes if shape.box.meets(reach)]
    edges = [sorted(edge) for shape in near for edge in shape.edges]
    falling = [
        a for a, b in edges if math.dist(b, foot) < 1.3 and a[1] < b[1] - 0.12 * em and a[0] > reach.left
    ]
    bars = [Box(*a, *b).grown(0, 0.25) for a, b in edges if abs(a[1] - b[1]) < 0.2] + area.rules
    bars = [bar for bar in bars if math.dist((bar.left, bar.y), top) < 1.3 and bar.width > em / 4]
    if not falling or not bars:
        return False
    bar = max(bars, key=lambda box: box.width)
    whole = reach._replace(right=bar.right).grown(2)
    parts = [s for s in near if s.box.left < top[0] - 0.3 and whole.union(s.box) == whole]
    if not parts:
        return False
    area.shapes = [shape for shape in area.shapes if shape not in parts]
    area.rules = [rule for rule in area.rules if rule not in bars and reach.union(rule) != reach] + [bar]
    sign = Box(min(shape.box.left for shape in parts), top[1], top[0], foot[1])
    area.marks.add(centred("√", sign, em, "character", Face(maths=True)))
    return True


def read_drawn_signs(area: Area) -> None:
    """Two slanted strokes mean parallel; closed at both ends, a parallelogram."""
    em = area.em
    small = [shape for shape in area.shapes if max(shape.box.width, shape.box.height) < 1.3 * em]
    for box, members in clusters((shape.box for shape in small), 0):
        shapes = [shape for shape in small if shape.box in members]
        edges = [sorted(edge) for shape in shapes for edge in shape.edges]
        runs = [(b[0] - a[0], a[1] - b[1]) for a, b in edges]
        slanted = [run for run in runs if run[1] > max(0.35 * em, run[0]) and run[0] > 0.05 * em]
        level = [run for run in runs if abs(run[1]) < 0.1 and run[0] > 0.3 * em]
        is_twice = len(slanted) == 2 and math.dist(*slanted) < 0.05 * em and all(s.edges for s in shapes)
        if is_twice and len(level) == len(runs) - 2 in (0, 2):
            area.shapes = [shape for shape in area.shapes if shape not in shapes]
            area.marks.add(centred("▱" if level else "∥", box, em, "character", Face(maths=True)))
