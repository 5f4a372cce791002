"""What kind of mark the ink in and around one bubble is."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from services.cards.vision.measuring import INSIDE, NEAR, OUT, OUT_X, OUT_Y, Measured, X, Y
from services.documents.scans.pixels import Pixels
from storage.cards import PICTURE_SCALE as SCALE

# A speck is a dot, or a neighbour's mark that reaches in. A stray one runs on, as a line or a shadow does.
Shape = Literal["none", "fill", "stroke", "speck", "stray", "crossed"]

_LEAST_TONE = 0.06
# However noisy the picture, this much ink over a bubble is something.
_MOST_NOISE = 0.07
_FILLED_SHARE = 0.58
_SHORTEST_STROKE, _SMALLEST_BLOT = 2.8, 2.5  # millimetres, and square ones
_DARKEST_SHADOW = 0.6
_RING_TONE = 0.2
# Print that came out darker than its neighbours' is no stroke. The fainter, the less may it look so.
_MOST_ECHO = 0.4
_FAR = OUT > 1.5
_CENTRE = (abs(X) < 1.4) & (abs(Y) < 0.7)
_GAP, _BOTH = (OUT > 0.75) & (OUT < 1.5), (-1, 1)
_SIDES = [_GAP & (OUT_Y < -0.6) & (X * x > 0) for x in _BOTH] + [
    _GAP & (OUT_X < -1.2) & (Y * y > 0) for y in _BOTH
]
_CORNERS = [
    (abs(OUT - 1.35) < 0.6) & (OUT_X > -0.6) & (OUT_Y > -0.2) & (X * x > 0) & (Y * y > 0)
    for x in _BOTH
    for y in _BOTH
]


@dataclass(frozen=True)
class Mark:
    shape: Shape
    # How dark it is where it is, and on average over the bubble.
    tone: float
    amount: float
    # How many of the bubble's sides have ink along them, as when it is circled.
    ringed: int


def marks_of(measured: Measured) -> list[Mark]:
    ink, sharp = (np.sort(each[:, INSIDE]) for each in (measured.ink, measured.sharp))
    most, half = int(0.85 * ink.shape[1]), ink.shape[1] // 2
    amounts, peaks = ink.mean(1), ink[:, most:].mean(1)
    is_filled = amounts > _FILLED_SHARE * peaks
    tones = np.where(is_filled, ink[:, half:].mean(1), sharp[:, most:].mean(1))
    # Most bubbles are empty, and show how much is noise.
    least = float(np.clip(3 * np.percentile(tones, 30), _LEAST_TONE, 0.18))
    rings, marks = _ringed(measured.thin, least), []
    for at, (patch, tone) in enumerate(zip(measured.ink, tones, strict=True)):
        shape: Shape = "none"
        is_inked = tone > least * (1 if is_filled[at] else 1.7) or amounts[at] > min(least, _MOST_NOISE)
        if is_inked or measured.sharp[at, INSIDE].max() > 5 * least:
            shape = _of_a_fill(patch, tone) if is_filled[at] else _of_a_stroke(patch, peaks[at])
        if shape == "stroke" and measured.echo[at] > min(_MOST_ECHO, 0.55 * tone):
            shape = "stray"
        marks.append(Mark(shape, float(tone), float(amounts[at]), int(rings[at])))
    return marks


def _of_a_fill(patch: Pixels, tone: float) -> Shape:
    if tone < _DARKEST_SHADOW:
        piece = _piece(patch, 0.6 * tone)
        if _runs_through(piece) and piece[_FAR].mean() > 0.2:
            return "stray"
    # A narrow shadow would swallow a cross's arms, so they are also looked for above its darkness.
    around = float(np.sort(patch[_FAR])[int(0.7 * _FAR.sum())])
    leasts = {0.3 * tone, min(max(1.25 * around, 0.3 * tone), 0.6 * tone)}
    return "crossed" if any(_is_struck(_arms(_piece(patch, least))) for least in leasts) else "fill"


def _is_struck(arms: Pixels) -> bool:
    """A scribble overshoots all along its sides. A cross stands out at the corners, a dash at the ends."""
    left, right, above, below = (arms[side].mean() for side in _SIDES)
    corners = sum(arms[corner].any() for corner in _CORNERS)
    is_crossed = corners >= (3 if above or below else 2) and not (above and below)
    is_dashed = min(left, right) > 0 and max(left, right) < 0.6 and not (above or below)
    return bool(is_crossed or is_dashed)


def _of_a_stroke(patch: Pixels, peak: float) -> Shape:
    top = max(peak, 0.7 * patch[INSIDE].max())
    # A stroke is faint where it crosses the printed letter.
    piece = _piece(patch, 0.25 * top) & _joined(patch > 0.5 * top)
    near = piece & NEAR
    if near.sum() < 4 or patch[_CENTRE].max() < 0.5 * top:
        return "speck"
    # As of an even line with this spread.
    length = np.sqrt(12 * np.linalg.eigvalsh(np.cov(X[near], Y[near]))[-1])
    if length < _SHORTEST_STROKE and near.sum() < _SMALLEST_BLOT * SCALE**2:
        return "speck"
    if (patch * piece)[INSIDE].sum() < 0.55 * patch[INSIDE & (patch > 0.5 * top)].sum():
        return "speck"
    own = near | _arms(piece)
    is_off_centre = abs(X[own].mean()) > 1.9 or abs(Y[own].mean()) > 1.2
    # Half a fill is off the centre too, but keeps to its bubble.
    is_part = NEAR[piece].mean() > 0.9 and piece[INSIDE].mean() > 0.25
    return "stray" if (is_off_centre and not is_part) or _runs_through(piece) else "stroke"


def _piece(patch: Pixels, least: float) -> Pixels:
    """The connected ink that has most of itself in the bubble."""
    labels = cv2.connectedComponents(_joined(patch > least).astype(np.uint8))[1]
    return np.asarray(labels == 1 + np.bincount(labels[INSIDE], minlength=2)[1:].argmax())


def _joined(inked: Pixels) -> Pixels:
    """Printed lines leave gaps in ink."""
    return np.asarray(
        cv2.morphologyEx(inked.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((4, 4), np.uint8)) > 0
    )


def _arms(piece: Pixels) -> Pixels:
    """Its thin parts."""
    body = cv2.morphologyEx(piece.astype(np.uint8), cv2.MORPH_OPEN, np.ones((11, 11), np.uint8))
    return np.asarray(piece & (cv2.dilate(body, np.ones((7, 7), np.uint8)) == 0))


def _runs_through(piece: Pixels) -> bool:
    """Whether it leaves the patch in two opposite directions."""
    ends = (X + 1j * Y)[piece & (OUT > 2.7)]
    return bool((np.cos(np.angle(ends[:, None] / ends)) < -0.7).any())


def _ringed(patches: Pixels, least: float) -> Pixels:
    inked = (patches > max(_RING_TONE, 2 * least)) & (OUT > 0.25) & (OUT < 1.85)
    upright = [(inked & (OUT_X > -0.5) & (X * side > 0)).any(2)[:, OUT_Y[:, 0] < -0.3] for side in _BOTH]
    level = [(inked & (OUT_Y > -0.5) & (Y * side > 0)).any(1)[:, OUT_X[0] < -1] for side in _BOTH]
    return np.asarray(sum(along.mean(1) > 0.6 for along in (*upright, *level)))
