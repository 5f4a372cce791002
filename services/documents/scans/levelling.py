"""Taking out what a page's own text shows to be wrong: lines that bend or fan out, and margins that lean.

This needs no edge of the sheet, which a photo often lacks.
"""

from itertools import product

import cv2
import numpy as np

from services.documents.scans.pixels import WHITE, Pixels, grey_of

# The powers of x and y in the height by which a line is bent.
_BENDS = [(1, 0), (2, 0), (3, 0), (1, 1), (2, 1), (3, 1), (1, 2), (2, 2)]
_FEWEST_LINES = 8
_LEANS = np.linspace(-0.15, 0.15, 61)
_GRID = 64


def levelled(page: Pixels, character: int) -> Pixels:
    """`character` is about the size of one, in pixels. The lines may run across or down."""
    ink = _letters(page, character)
    turned = cv2.transpose(ink)
    # Characters may stand under one another too, but not as closely.
    across, down = (sum(map(len, _lines(each, character, 0.6))) for each in (ink, turned))
    if down > across:
        return cv2.transpose(_level(cv2.transpose(page), _lines(turned, character), character))
    return _level(page, _lines(ink, character), character)


def _letters(page: Pixels, character: int) -> Pixels:
    """The ink, without figures and rules."""
    ink = (grey_of(page) < 170).astype(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
    sides = stats[:, 2:4].max(axis=1)
    return np.asarray(((sides > character / 6) & (sides < 2 * character))[labels], np.uint8)


def _lines(ink: Pixels, character: int, gap: float = 1.3) -> list[Pixels]:
    """Points along each stretch of text: its start, the middles of its parts, and its end."""
    smeared = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((1, round(gap * character)), np.uint8))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(smeared)
    lines = []
    for label, (left, top, width, height, area) in enumerate(stats[1:].tolist(), 1):
        if width > 5 * character and 0.3 * character < area / width < 1.4 * character:
            ys, xs = np.nonzero(labels[top : top + height, left : left + width] == label)
            parts = xs * (width // (2 * character)) // width
            x, y = (np.bincount(parts, each) / np.bincount(parts) for each in (xs, ys))
            lines.append(np.c_[[0, *x, width], [y[0], *y, y[-1]]] + (left, top))
    return lines


def _level(page: Pixels, lines: list[Pixels], character: int) -> Pixels:
    if len(lines) < _FEWEST_LINES:
        return page
    # Places count from the middle of the text, in halves of its longer side.
    low, high = np.vstack(lines).min(axis=0), np.vstack(lines).max(axis=0)
    middle, unit = (low + high) / 2, (high - low).max() / 2
    lines, size, half = [(line - middle) / unit for line in lines], character / unit, (high - low) / 2 / unit
    bend = _bend([line[1:-1] for line in lines], size)
    lean, spread = _lean(lines, size)
    # A lean may push text over the edge.
    margin = round(unit * (abs(lean) + abs(spread)))
    height, width = page.shape[0], page.shape[1] + 2 * margin
    steps = (np.arange(_GRID) + 0.5) / _GRID
    x, y = np.meshgrid((steps * width - margin - middle[0]) / unit, (steps * height - middle[1]) / unit)
    shift, rise = (lean + spread * x) * y, np.zeros_like(y)
    for _ in range(3):  # the bend is known by where a point is, not by where it belongs
        known = np.clip(np.dstack([x + shift, y + rise]), -half - 3 * size, half + 3 * size)
        rise = _terms(known) @ bend
    in_text = (np.abs(x) < half[0]) & (np.abs(y) < half[1])
    if np.hypot(shift, rise)[in_text].max(initial=0) < size / 3:
        return page
    shift, rise = (cv2.resize((each * unit).astype(np.float32), (width, height)) for each in (shift, rise))
    shift += np.arange(width, dtype=np.float32) - margin
    rise += np.arange(height, dtype=np.float32)[:, None]
    return cv2.remap(page, shift, rise, cv2.INTER_CUBIC, borderValue=WHITE)


def _terms(points: Pixels) -> Pixels:
    return np.stack([points[..., 0] ** a * points[..., 1] ** b for a, b in _BENDS], axis=-1)


def _bend(lines: list[Pixels], size: float) -> Pixels:
    """The weight of each term, such that every line is level without them. Fractions count for little."""
    terms = np.vstack([each - each.mean(axis=0) for each in map(_terms, lines)])
    rises = np.concatenate([line[:, 1] - line[:, 1].mean() for line in lines])
    trust, damping = np.ones(len(rises)), 0.003 * np.eye(len(_BENDS))
    for _ in range(4):
        weights = np.linalg.solve((terms.T * trust) @ terms + damping, (terms.T * trust) @ rises)
        trust = 1 / (1 + np.square((terms @ weights - rises) / (size / 12)))
    is_evident = np.median(np.abs(terms @ weights - rises)) < 0.7 * np.median(np.abs(rises))
    return weights if is_evident else np.zeros_like(weights)


def _lean(lines: list[Pixels], size: float) -> tuple[float, float]:
    """That of the middle, and its growth to the right, at which most lines start or end in one place."""
    edges = [np.array([line[at] for line in lines]).T for at in (0, -1)]

    def neatness(way: tuple[float, float]) -> float:
        upright = ((x - way[0] * y) / (1 + way[1] * y) for x, y in edges)
        return sum(np.exp(-np.square((x - x[:, None]) / (size / 4))).sum() - len(x) for x in upright)

    best = max(sorted(product(_LEANS, _LEANS[::2]), key=lambda way: np.hypot(*way)), key=neatness)
    return best if neatness(best) > 1.5 * neatness((0, 0)) + 2 * _FEWEST_LINES else (0, 0)
