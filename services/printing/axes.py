"""The look of every chart. Draw in a worker process: matplotlib is not safe in threads."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GREEN, RED, AMBER, GRID = "#1f6b5c", "#c8553d", "#e0a93b", "#e2e1d9"


@contextmanager
def axes_for(picture: io.BytesIO, inches_high: float, inches_wide: float = 5) -> Iterator["Axes"]:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    # A topic's name is text, even with dollar signs in it.
    with rc_context({"font.family": _font_family(), "text.parse_math": False}):
        figure = Figure(figsize=(inches_wide, inches_high), layout="constrained")
        axes = figure.subplots()
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0, pad=6)
        yield axes
        figure.savefig(picture, format="png", dpi=200)


@cache
def _font_family() -> str:
    from matplotlib import font_manager
    from pylopdf_fonts_zh_cn import sans_path

    font_manager.fontManager.addfont(sans_path())
    return font_manager.FontProperties(fname=sans_path()).get_name()
