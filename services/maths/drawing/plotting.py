"""Drawing a figure exactly as it is specified. Import this in a worker only."""

import cmath
import math
from collections.abc import Sequence
from typing import Any

from matplotlib import figure as canvas
from matplotlib.patches import Arc, Circle, Polygon
from matplotlib.ticker import MaxNLocator

from services.maths.drawing.floats import approximate
from services.maths.drawing.lettering import lettered, png, use_fonts
from services.maths.notation.parser import parse
from services.maths.problems import Undecided
from services.maths.schemas import Figure, Shape
from storage.errors import InvalidInput

_INK = "black"
_SHADE = "#dddddd"
_LARGEST = 1e6
_SAMPLES = 601
_ARROW = {"arrowstyle": "-|>", "color": _INK, "shrinkA": 0, "shrinkB": 0, "linewidth": 1}


def draw_figure(figure: Figure) -> bytes:
    use_fonts()
    try:
        sheet = _Sheet(figure)
    except Undecided as error:
        raise InvalidInput(f"The figure's bbox cannot be used: {error}.") from error
    # Points come first, so that an object may name one that is listed after it.
    for step in (sheet.locate, sheet.draw):
        for index, shape in enumerate(figure.objects, 1):
            try:
                step(shape)
            except Undecided as error:
                name = " ".join(filter(None, (shape.type, shape.id or shape.label)))
                raise InvalidInput(f"Figure object {index} ({name}) cannot be drawn: {error}.") from error
    return png(sheet.page)


def _number(text: str | None, key: str) -> float:
    if not text:
        raise Undecided(f"it needs `{key}`")
    value = approximate(parse(text), {})
    if not abs(value) <= _LARGEST:
        raise Undecided(f"`{key}` is not a number within ±{_LARGEST:.0f}")
    return value


def _xy(place: complex) -> tuple[float, float]:
    return place.real, place.imag


def _direction(start: complex, end: complex) -> complex:
    if abs(end - start) < 1e-9:
        raise Undecided("two of its points coincide")
    return (end - start) / abs(end - start)


class _Sheet:
    """Places are complex numbers."""

    def __init__(self, figure: Figure) -> None:
        self.left, self.top, self.right, self.bottom = (_number(text, "bbox") for text in figure.bbox)
        width, height = self.right - self.left, self.top - self.bottom
        if min(width, height) < 1e-6 or not 1 / 50 < width / height < 50:
            raise Undecided("it is [xmin, ymax, xmax, ymin], with sides in a ratio under 50")
        self.size = max(width, height)
        self.points: dict[str, complex] = {}
        inches = 4.2 if width > 2.5 * height else 2.8
        self.page = canvas.Figure(figsize=(inches * width / self.size, inches * height / self.size))
        self.axes = self.page.add_axes((0, 0, 1, 1))
        self.axes.set(xlim=(self.left, self.right), ylim=(self.bottom, self.top), aspect="equal")
        self.axes.set_axis_off()
        self.frame(figure)

    def frame(self, figure: Figure) -> None:
        across, up = _ticks(self.left, self.right), _ticks(self.bottom, self.top)
        if figure.grid:
            self.axes.vlines(across, self.bottom, self.top, color=_SHADE, linewidth=0.6)
            self.axes.hlines(up, self.left, self.right, color=_SHADE, linewidth=0.6)
        if not figure.axes:
            return
        self.arrow_between(complex(self.left), complex(self.right))
        self.arrow_between(self.bottom * 1j, self.top * 1j)
        for text, place, side in (("$x$", self.right, -1j), ("$y$", self.top * 1j, -1), ("$O$", 0, -1 - 1j)):
            self.write(text, place, side)
        for values, along, side in ((across, 1, -1j), (up, 1j, -1)):
            for value in filter(None, values):
                self.stroke([value * along, value * along - side * self.size / 90], width=0.7)
                if figure.grid:
                    self.write(f"${value:g}$", value * along, side * 0.7, size=8)

    def locate(self, shape: Shape) -> None:
        if shape.type not in ("point", "midpoint"):
            return
        if not shape.id or shape.id in self.points:
            raise Undecided("it needs an `id` that no other point has")
        if shape.type == "point":
            place = complex(_number(shape.x, "x"), _number(shape.y, "y"))
        else:
            place = sum(self.places(shape.of, "of", 2, 2)) / 2
        self.points[shape.id] = place

    def place(self, reference: str | None, key: str) -> complex:
        if not reference:
            raise Undecided(f"it needs `{key}`")
        if reference in self.points:
            return self.points[reference]
        x, separator, y = reference.partition(";")
        if not separator:
            raise Undecided(f"there is no point {reference[:40]!r}")
        return complex(_number(x, key), _number(y, key))

    def places(self, references: Sequence[str], key: str, least: int, most: int) -> list[complex]:
        if not least <= len(references) <= most:
            raise Undecided(f"`{key}` needs {least} points")
        return [self.place(reference, key) for reference in references]

    def centre(self) -> complex:
        middle = complex(self.left + self.right, self.top + self.bottom) / 2
        return sum(self.points.values()) / len(self.points) if len(self.points) > 2 else middle

    def draw(self, shape: Shape) -> None:
        straight = dict.fromkeys(("segment", "line", "ray", "arrow"), self.straight)
        painters = straight | {
            "point": self.point, "midpoint": self.point, "polygon": self.polygon, "circle": self.circle,
            "angle": self.angle, "function": self.function, "numberline": self.numberline, "text": self.text,
        }  # fmt: skip
        painters[shape.type](shape)

    def point(self, shape: Shape) -> None:
        name = shape.id or ""
        label = shape.label if shape.label is not None else f"${name}$" if name.isascii() else name
        place = self.points[name]
        self.dot(place)
        outward = place - self.centre()
        self.write(label, place, outward / abs(outward) * 1.2 if abs(outward) > self.size / 50 else -1.2j)

    def straight(self, shape: Shape) -> None:
        start, end = self.place(shape.start, "from"), self.place(shape.to, "to")
        along, middle = _direction(start, end), (start + end) / 2
        far = along * (2 * self.size + abs(start - self.centre()))
        if shape.type == "arrow":
            self.arrow_between(start, end, shape.dashed)
        else:
            ends = [start - far * (shape.type == "line"), end + far * (shape.type != "segment")]
            self.stroke(ends, shape.dashed)
        normal = along * 1j
        outward = ((middle - self.centre()) / normal).real >= 0
        self.write(shape.label, middle, normal if outward else -normal)

    def polygon(self, shape: Shape) -> None:
        corners = self.places(shape.points, "points", 3, 50)
        self.axes.add_patch(Polygon(list(map(_xy, corners)), **_outline(shape)))
        self.write(shape.label, sum(corners) / len(corners), 0)

    def circle(self, shape: Shape) -> None:
        centre, radius = self.place(shape.center, "center"), _number(shape.radius, "radius")
        if radius <= 0:
            raise Undecided("its radius is not positive")
        self.axes.add_patch(Circle(_xy(centre), radius, **_outline(shape)))
        self.write(shape.label, centre + cmath.rect(radius, math.pi / 4), 1 + 1j)

    def angle(self, shape: Shape) -> None:
        first, corner, second = self.places(shape.points, "points", 3, 3)
        one, other = _direction(corner, first), _direction(corner, second)
        opening = cmath.phase(other / one)
        radius = self.size / 14
        if shape.right:
            if abs(abs(opening) - math.pi / 2) > 0.02:
                raise Undecided(f"it is marked right but measures {abs(math.degrees(opening)):.1f}°")
            self.stroke([corner + arm * radius * 0.6 for arm in (one, one + other, other)], width=0.8)
        else:
            start = math.degrees(cmath.phase(one if opening > 0 else other))
            end = start + abs(math.degrees(opening))
            self.axes.add_patch(Arc(_xy(corner), 2 * radius, 2 * radius, theta1=start, theta2=end, lw=0.8))
        bisector = one * cmath.rect(1, opening / 2)
        self.write(shape.label, corner + bisector * radius * max(1, 1 / max(abs(opening), 0.4)), bisector, 11)

    def function(self, shape: Shape) -> None:
        if not shape.expr or len(shape.domain) == 1:
            raise Undecided("it needs `expr`, and a `domain` has two ends")
        formula = parse(shape.expr.removeprefix("y="))
        low, high = [_number(end, "domain") for end in shape.domain] or (self.left, self.right)
        xs = [low + (high - low) * step / (_SAMPLES - 1) for step in range(_SAMPLES)]
        curve: list[complex] = []
        for place in (complex(x, approximate(formula, {"x": x})) for x in xs):
            if curve and abs(place.imag - curve[-1].imag) > self.top - self.bottom:
                curve.append(complex(math.nan, math.nan))  # never join the two sides of an asymptote
            curve.append(place)
        visible = [
            p for p in curve if self.bottom <= p.imag <= self.top and self.left <= p.real <= self.right
        ]
        if not visible:
            raise Undecided("no part of it lies inside the bbox")
        self.stroke(curve, shape.dashed)
        self.write(shape.label, visible[len(visible) * 9 // 10], 1)

    def numberline(self, shape: Shape) -> None:
        low, high = _number(shape.min, "min"), _number(shape.max, "max")
        if low >= high:
            raise Undecided("`min` is not below `max`")
        level, unit = _number(shape.y or "0", "y") * 1j, self.size / 25
        end = min(high + unit * 1.5, max(self.right, high))
        self.arrow_between(max(low - unit, min(self.left, low)) + level, end + level)
        for value in _ticks(low - 1e-9, high + 1e-9):
            self.stroke([value + level, value + level + unit * 0.3j], width=0.8)
            self.write(f"${value:g}$", value + level, -0.9j, size=11)
        for index, mark in enumerate(shape.marks):
            place = _number(mark.x, "marks") + level
            if mark.toward:
                raised = place + unit * 1j * (1 + index % 3 * 0.4)
                self.stroke(
                    [place, raised, complex(low - unit if mark.toward == "left" else end, raised.imag)]
                )
            self.dot(place, hollow=mark.open, size=5)
            self.write(mark.label, place, 1j)
        self.write(shape.label, end + level, 1j)

    def text(self, shape: Shape) -> None:
        if not (shape.text or shape.label):
            raise Undecided("it needs `text`")
        self.write(shape.text or shape.label, complex(_number(shape.x, "x"), _number(shape.y, "y")), 0)

    def stroke(self, places: Sequence[complex], dashed: bool = False, width: float = 1.2) -> None:
        xs, ys = zip(*map(_xy, places), strict=True)
        self.axes.plot(xs, ys, color=_INK, linewidth=width, linestyle="--" if dashed else "-")

    def dot(self, place: complex, *, hollow: bool = False, size: float = 3) -> None:
        face = "white" if hollow else _INK
        self.axes.plot(*_xy(place), "o", color=_INK, markersize=size, markerfacecolor=face, zorder=5)

    def arrow_between(self, start: complex, end: complex, dashed: bool = False) -> None:
        style = _ARROW | {"linestyle": "--" if dashed else "-"}
        arrow = self.axes.annotate("", _xy(end), _xy(start), arrowprops=style, annotation_clip=False)
        arrow.set_in_layout(False)

    def write(self, text: str | None, place: complex, side: complex, size: float = 13) -> None:
        """Beside `place`, towards `side`. Nothing is written for a place outside the bbox."""
        if text:
            align = "center" if abs(side.real) < 0.5 else "left" if side.real > 0 else "right"
            offset = (side.real * 4, side.imag * 10 - 1)
            self.axes.annotate(
                lettered(text),
                _xy(place),
                offset,
                textcoords="offset points",
                ha=align,
                va="center",
                size=size,
            )


def _outline(shape: Shape) -> dict[str, Any]:
    face = _SHADE if shape.fill else "none"
    return {
        "edgecolor": _INK,
        "facecolor": face,
        "linewidth": 1.2,
        "linestyle": "--" if shape.dashed else "-",
    }


def _ticks(low: float, high: float) -> list[float]:
    locator = MaxNLocator(nbins=20, steps=[1, 2, 5, 10], integer=True)
    return [float(value) + 0.0 for value in locator.tick_values(low, high) if low < value < high]
