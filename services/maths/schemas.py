"""What goes to the maths worker and what comes back."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, StringConstraints

from services.core.schemas import Model, labelled

Expression = Annotated[str, StringConstraints(strip_whitespace=True, max_length=20_000)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[A-Za-z][A-Za-z0-9_]{0,19}$")]
Label = Annotated[str, StringConstraints(max_length=200)]
_KINDS = {
    "计算": "value", "化简": "simplify", "展开": "expand", "因式分解": "factor", "解方程": "solve",
    "解不等式": "inequality", "判断": "judge", "物理量": "quantity", "配平": "balance",
}  # fmt: skip


class Check(Model):
    kind: Annotated[
        Literal[
            "value", "simplify", "expand", "factor", "solve", "inequality", "judge", "quantity", "balance"
        ],
        labelled(_KINDS),
        Field(description="What to do with `exprs`."),
    ]
    exprs: list[Expression] = Field(
        min_length=1,
        max_length=8,
        description="An expression for each blank, or the equations or inequalities: 2*x+3=7.",
    )
    vars: list[Name] = Field(default=[], max_length=8, description="The unknowns that the answer gives.")
    assume: list[Expression] = Field(
        default=[], max_length=12, description="What is given, such as x>0, a+b=2 or f(x)=x^2."
    )
    constants: list[Expression] = Field(
        default=[],
        max_length=20,
        description="Numbers that the stem implies but does not print, such as 180.",
    )


def _read_place(given: Any) -> Any:
    return f"{given[0]};{given[1]}" if isinstance(given, list) and len(given) == 2 else given


def _read_mark(given: Any) -> Any:
    return {"x": given} if isinstance(given, str | int | float) else given


Place = Annotated[Expression, BeforeValidator(_read_place)]


class Mark(Model):
    x: Expression = Field(description="Where it lies on the line.")
    label: Label = Field(default="", description="Written above it.")
    open: bool = Field(default=False, description="A hollow dot.")
    toward: Literal["left", "right"] | None = Field(default=None, description="Draws a solution set's ray.")


class Shape(Model):
    type: Literal[
        "point", "midpoint", "segment", "line", "ray", "arrow", "polygon", "circle", "angle", "function",
        "numberline", "text",
    ] = Field(description="What to draw.")  # fmt: skip
    id: Label | None = Field(default=None, description="A point's name, by which other objects refer to it.")
    label: Label | None = Field(
        default=None, description="Written beside it; a point's is its id by default."
    )
    dashed: bool = Field(default=False, description="Draws its lines dashed.")
    x: Expression | None = Field(default=None, description="Of a point or text: a number or expression.")
    y: Expression | None = Field(default=None, description="Of a point, text or number line.")
    of: list[Place] = Field(default=[], max_length=2, description="The two ends, for a midpoint.")
    start: Place | None = Field(default=None, alias="from", description="A point's id, or 'x;y'.")
    to: Place | None = Field(default=None, description="A point's id, or 'x;y'.")
    points: list[Place] = Field(default=[], max_length=50, description="Corners; for an angle A, O, B.")
    fill: bool = Field(default=False, description="Shades a polygon or circle.")
    center: Place | None = Field(default=None, description="A circle's centre: a point's id, or 'x;y'.")
    radius: Expression | None = Field(default=None, description="Of a circle.")
    right: bool = Field(default=False, description="Marks an angle with a square.")
    expr: Expression | None = Field(default=None, description="A function of x.")
    domain: list[Expression] = Field(
        default=[], max_length=2, description="A function's least and greatest x."
    )
    min: Expression | None = Field(default=None, description="The left end of a number line.")
    max: Expression | None = Field(default=None, description="The right end of a number line.")
    marks: list[Annotated[Mark, BeforeValidator(_read_mark)]] = Field(
        default=[], max_length=50, description="The dots on a number line; plain numbers will also do."
    )
    text: Label | None = Field(default=None, description="What a text says; may hold $LaTeX$.")


class Figure(Model):
    bbox: list[Expression] = Field(min_length=4, max_length=4, description="[xmin, ymax, xmax, ymin].")
    axes: bool = Field(default=False, description="Draws coordinate axes.")
    grid: bool = Field(default=False, description="Draws a grid.")
    objects: list[Shape] = Field(max_length=200, description="What to draw, up to 200 objects.")


class Parameter(Model):
    min: Expression | None = Field(default=None, description="The least value.")
    max: Expression | None = Field(default=None, description="The greatest value.")
    step: Expression = Field(default="1", description="The distance between values.")
    exclude: list[Expression] = Field(default=[], max_length=200, description="Values never drawn.")
    choices: list[Expression] = Field(
        default=[], max_length=200, description="The values, in place of a range."
    )


class Template(Model):
    name: Label = Field(default="", description="A shipped template, from the manual. Give nothing else.")
    stem: Expression = Field(default="", description="[[expr]] prints LaTeX; [[b|p]] brackets a negative.")
    params: dict[Name, Parameter] = Field(default={}, max_length=20, description="The numbers to draw.")
    derived: dict[Name, Expression] = Field(
        default={}, max_length=20, description="Numbers computed from them."
    )
    constraints: list[Expression] = Field(
        default=[], max_length=20, description="What each draw must satisfy."
    )
    check: Check | None = Field(
        default=None, description="The answer is computed from this, or else from the stem."
    )
    analysis: Expression = Field(default="", description="The worked solution; [[answer]] prints the answer.")
    distractors: list[Expression] = Field(
        default=[], max_length=7, description="Wrong options, as expressions."
    )
    figure: Figure | None = Field(
        default=None, description="Its numbers may be expressions over the parameters."
    )


@dataclass(frozen=True)
class Exercise:
    """A question in standard rich text. `options` go by their letters."""

    stem: str
    answer: str
    options: dict[str, str] = field(default_factory=dict)
    check: Check | None = None
    analysis: str = ""
    figure: Figure | None = None
    # A template's check is where its numbers come from, so they need not all be printed in the stem.
    from_template: bool = False


@dataclass(frozen=True)
class Finding:
    verdict: Literal["pass", "fail", "degrade"]
    reason: str
    zh: str
    computed: str | None = None
    basis: Literal["stem", "check"] | None = None
    parts: tuple["Finding", ...] = ()
