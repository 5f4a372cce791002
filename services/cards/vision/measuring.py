"""What was added to each bubble: the straightened page, less the blank form as this picture would show it."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from services.cards.layout import BUBBLE_HEIGHT, BUBBLE_WIDTH, GREYS, Box
from services.cards.vision.registering import Form
from services.documents.scans.pixels import Pixels, paper_of
from storage.cards import PICTURE_SCALE as SCALE

# Lengths are in millimetres. Darkness runs from 0, the paper, to 1, the print's black.
_MARGIN = 3
_WIDEST_MARK = 8
# A shadow's edge changes the light by this share within two millimetres. It is looked for in tiles.
_EDGE, _TILE, _DIRECTIONS = 0.1, 30, 12
_SMOOTHING = 0.2
_BLURS = (0.22, 0.27, 0.33, 0.41, 0.5, 0.62)
_PEN_WIDTH, _WIDEST_STROKE = 0.5, 1.5
_NEIGHBOURS, _ACROSS_A_SHADOW = 7, 150

# A patch is a bubble and its margin. These say how far each pixel is outside the bubble, by axis.
_HEIGHT, _WIDTH = (round((side + 2 * _MARGIN) * SCALE) for side in (BUBBLE_HEIGHT, BUBBLE_WIDTH))
Y, X = ((np.indices((_HEIGHT, _WIDTH)).T + 0.5 - (_HEIGHT / 2, _WIDTH / 2)) / SCALE).T
OUT_X, OUT_Y = abs(X) - BUBBLE_WIDTH / 2, abs(Y) - BUBBLE_HEIGHT / 2
OUT = np.maximum(OUT_X, OUT_Y)
INSIDE, NEAR = OUT < -0.5, OUT < 0.7


@dataclass(frozen=True)
class Measured:
    """Each array has an entry for each bubble, in the layout's order."""

    # A patch of the darkness that was added.
    ink: Pixels
    # The same, with thin strokes as dark as they were before the picture blurred them.
    sharp: Pixels
    # Those strokes alone.
    thin: Pixels
    # How like the bubble's own print the ink is, from -1 to 1.
    echo: Pixels
    # The share of its printed outline that is where it should be.
    shown: Pixels
    # The contrast around it, as a share of the page's. Glare lowers it.
    contrast: Pixels
    # How dark each printed grey came out, and how much more uneven than bare paper.
    greys: list[float]
    grains: list[float]


def measure(picture: Pixels, form: Form) -> Measured:
    soft = cv2.GaussianBlur(picture, (0, 0), _SMOOTHING * SCALE)
    paper = np.maximum(_paper(soft), 20)
    dark = _darkness(soft, paper, form)
    seen, printed = _patches(dark, form), _patches(1 - form.picture / np.float32(255), form)
    # Noise makes the paper look whiter than it is.
    is_paper = _each(cv2.dilate, printed, np.ones((7, 7), np.uint8)) < 0.1
    bare = (np.sort(own[mask]) for own, mask in zip(seen[:, ::2], is_paper[:, ::2], strict=True))
    levels = [own[int(0.35 * len(own))] for own in bare]
    seen -= np.clip(np.array(levels, np.float32), 0, np.median(levels) + 0.04)[:, None, None]
    some = slice(None, None, 1 + len(seen) // 80)
    blur = max(
        _BLURS, key=lambda each: np.percentile(_likeness(seen[some], _blurred(printed[some], each)), 70)
    )
    blank = _blurred(printed, blur)
    expected, gains = _expected(seen, blank, _places(form, paper))
    usual = float(np.median(gains))
    contrast = np.clip(gains / usual, 0.5, 1)
    ink = (seen - expected) / np.maximum(contrast[:, None, None] - expected, 0.45)
    _remove_usual(ink, form)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(_WIDEST_STROKE * SCALE),) * 2)
    wide = _each(cv2.morphologyEx, ink, cv2.MORPH_OPEN, disc).clip(0)
    lost = float(np.clip(blur * np.sqrt(2 * np.pi) / _PEN_WIDTH, 1, 2.2))
    greys = [_cut(dark, form.page.sample(at), -0.9) for at in range(len(GREYS))]
    noise = np.diff(np.percentile(_cut(dark, form.page.white), (25, 75)))[0] / 1.35
    # A printer puts each line on its own dots, so one may be a little off, or a little thicker.
    play = _each(cv2.dilate, expected, np.ones((3, 3), np.uint8)) - 0.8 * expected
    thin = (ink - wide - play * np.where(OUT > -0.9, 1, 0.4).astype(np.float32)).clip(0)
    return Measured(
        ink=ink,
        sharp=np.minimum(wide + lost * thin, 1),
        thin=lost * thin,
        echo=_likeness(ink, blank),
        shown=_shown(seen, blank * usual),
        contrast=contrast,
        greys=[float(np.median(grey) - np.median(levels)) for grey in greys],
        grains=[float(np.sqrt(max(grey.var() - noise**2, 0))) for grey in greys],
    )


def _darkness(picture: Pixels, paper: Pixels, form: Form) -> Pixels:
    dark = cv2.subtract(paper, picture) / paper.astype(np.float32)
    samples = (*form.page.codes, form.page.black)
    black = max(0.3, *(float(np.percentile(_cut(dark, box), 92)) for box in samples))
    return np.asarray(dark / black, np.float32)


def _paper(picture: Pixels) -> Pixels:
    """Closing finds the paper under the marks, and keeps the edge of a shadow where it is.

    A square alone takes what touches a slanting edge for more shadow. A line along that edge does not.
    """
    reach = _WIDEST_MARK * SCALE // 2
    paper = paper_of(picture, 2 * reach + 1)
    small = cv2.resize(paper, None, fx=1 / SCALE, fy=1 / SCALE, interpolation=cv2.INTER_AREA)
    steps = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > _EDGE * small
    for top in range(0, len(small), _TILE):
        for left in range(0, small.shape[1], _TILE):
            if not steps[max(top - 3, 0) : top + _TILE + 3, max(left - 3, 0) : left + _TILE + 3].any():
                continue
            y, x = (max(at * SCALE - 2 * reach, 0) for at in (top, left))
            near = picture[y : (top + _TILE) * SCALE + 2 * reach, x : (left + _TILE) * SCALE + 2 * reach]
            along = np.max([cv2.morphologyEx(near, cv2.MORPH_CLOSE, line) for line in _lines(reach)], 0)
            tile = paper[top * SCALE : (top + _TILE) * SCALE, left * SCALE : (left + _TILE) * SCALE]
            np.maximum(tile, along[top * SCALE - y :, left * SCALE - x :][: len(tile), : tile.shape[1]], tile)
    return paper


@cache
def _lines(reach: int) -> list[Pixels]:
    """Through the middle of a square, in every direction."""
    lines = np.zeros((_DIRECTIONS, 2 * reach + 1, 2 * reach + 1), np.uint8)
    for line, angle in zip(lines, np.linspace(0, np.pi, _DIRECTIONS, endpoint=False), strict=True):
        steps = np.outer((np.sin(angle), np.cos(angle)), np.arange(-reach, reach + 1, 2))
        line[tuple(reach + steps.round().astype(int))] = 1
    return list(lines)


def _cut(picture: Pixels, box: Box, margin: float = 0) -> Pixels:
    x, y = (round((at - margin) * SCALE) for at in (box.x, box.y))
    return picture[y : y + round((box.h + 2 * margin) * SCALE), x : x + round((box.w + 2 * margin) * SCALE)]


def _patches(picture: Pixels, form: Form) -> Pixels:
    return np.stack([_cut(picture, Box(x, y, BUBBLE_WIDTH, BUBBLE_HEIGHT), _MARGIN) for x, y in form.bubbles])


def _each(apply: Callable[..., Pixels], patches: Pixels, *arguments: object) -> Pixels:
    """A filter on all patches at once, as one tall picture."""
    return apply(patches.reshape(-1, _WIDTH), *arguments).reshape(patches.shape)


def _blurred(patches: Pixels, blur: float) -> Pixels:
    return _each(cv2.GaussianBlur, patches, (0, 0), blur * SCALE)


def _likeness(seen: Pixels, blank: Pixels) -> Pixels:
    """The correlation of each pair of patches."""
    one, other = (each[:, NEAR] - each[:, NEAR].mean(1, keepdims=True) for each in (seen, blank))
    return np.asarray((one * other).sum(1) / np.sqrt((one**2).sum(1) * (other**2).sum(1) + 1e-9))


def _places(form: Form, paper: Pixels) -> Pixels:
    """A camera shows print otherwise in a shadow, so bubbles in another light count as far away."""
    light = np.log(_patches(paper, form)[:, INSIDE].mean(1))
    return np.column_stack([form.bubbles, _ACROSS_A_SHADOW * light])


def _expected(seen: Pixels, blank: Pixels, places: Pixels) -> tuple[Pixels, Pixels]:
    """The blank patches with the weight, shift and blur of the empty bubbles nearby; and that weight."""
    down, across = np.gradient(blank, axis=(1, 2))
    terms = np.stack([blank, down, across, *np.gradient(down, axis=(1, 2)), np.gradient(across, axis=2)], 1)
    near, wanted = terms[:, :, NEAR], seen[:, NEAR, None]
    fits = np.linalg.solve(near @ near.mT + 1e-4 * np.eye(near.shape[1], dtype=np.float32), near @ wanted)
    # The terms could imitate a blurred fill, so the empty bubbles are told by their likeness alone.
    unlike = 1 - _likeness(seen, blank)
    weights = seen[:, NEAR].sum(1) / blank[:, NEAR].sum(1)
    is_alike = unlike <= 2.5 * np.percentile(unlike, 20) + 0.02
    empty = np.flatnonzero(is_alike & (weights <= np.percentile(weights[is_alike], 40) + 0.3))
    distances = np.linalg.norm(places[:, None] - places[None, empty], axis=2)
    local = np.median(fits[empty, :, 0][np.argsort(distances)[:, :_NEIGHBOURS]], 1)
    return np.einsum("nt,nthw->nhw", local, terms), np.maximum(local[:, 0], 0.05)


def _remove_usual(ink: Pixels, form: Form) -> None:
    """A copier thickens each letter in its own way, which the empty bubbles of that letter all show."""
    by_value = defaultdict(list)
    for at, bubble in enumerate(bubble for row in form.page.rows for bubble in row.bubbles):
        by_value[bubble.value].append(at)
    amounts = abs(ink[:, INSIDE]).mean(1)
    is_empty = amounts < min(2 * np.percentile(amounts, 25), 0.08)
    for same in map(np.array, by_value.values()):
        if len(empty := same[is_empty[same]]) >= 5:
            ink[same] -= np.median(ink[empty[:25]], 0) * NEAR


def _shown(seen: Pixels, blank: Pixels) -> Pixels:
    """Of the worse half."""
    outline = blank * (abs(OUT) < 0.45)
    found, whole = np.minimum(seen, 1.2 * blank) * outline, blank * outline
    return np.asarray(np.min([found[:, half].sum(1) / whole[:, half].sum(1) for half in (X < 0, X > 0)], 0))
