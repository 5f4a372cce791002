"""Straightens a photographed page, until it lies on the blank form.

The codes and corner markers give a perspective. Paper is not flat, so pieces of the form's print are then
looked for, outwards from what is known, and a smooth bend is fitted through all that were found.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from services.cards.layout import BUBBLE_HEIGHT, BUBBLE_WIDTH, Page
from services.cards.vision.finding import Found, SeenCode
from services.documents.scans.pixels import Pixels, paper_of, resized
from storage.cards import PICTURE_SCALE

# Lengths are in millimetres. A bend is a sum of waves: how far each may move the paper, and how long it is.
Waves = Sequence[tuple[float, float]]
_CURL: Waves = ((8, 130), (1.0, 40), (0.2, 15))
_RIPPLE: Waves = ((0.4, 14),)
_THIN = 1.5
_LEAST_LIKENESS = 0.45
_MOST_ROUNDS = 14


@dataclass(frozen=True)
class _Search:
    scale: int
    # Half a piece's width and height.
    half: tuple[float, float]
    reach: float
    # How far off a found piece may be.
    error: float


# The reach is under half the distance between two bubbles, so that none is taken for its neighbour.
_COARSE = _Search(PICTURE_SCALE // 2, (11, 11), 2.7, 0.25)
_FINE = _Search(PICTURE_SCALE, (7, 4.5), 1.0, 0.1)
_COARSE_STEP = 15


class Form:
    """A blank page at PICTURE_SCALE, and the pieces of its print that can be told from their surroundings."""

    def __init__(self, page: Page, picture: Pixels) -> None:
        self.page, self.picture = page, picture
        soft = cv2.GaussianBlur(picture, (0, 0), 1)
        self.lines = {_FINE: _lines(soft, _FINE), _COARSE: _lines(resized(soft, 0.5), _COARSE)}

    @cached_property
    def landmarks(self) -> Pixels:
        lines, first = self.lines[_COARSE], _COARSE.half[0] + _COARSE.reach + 0.3
        xs, ys = (
            np.linspace(first, side - first, int(side / _COARSE_STEP)).round()
            for side in (self.page.width, self.page.height)
        )
        places = np.array([(x, y) for x in xs for y in ys])
        # A mere line could be found anywhere along itself.
        slopes = (np.gradient(_piece(lines, place, _COARSE)) for place in places)
        weights = np.array([sorted(float((slope**2).sum()) for slope in both) for both in slopes])
        return np.asarray(places[(weights[:, 0] > 0.06 * weights[:, 1]) & (weights[:, 0] > 0.05)])

    @cached_property
    def bubbles(self) -> Pixels:
        corners = [(bubble.x, bubble.y) for row in self.page.rows for bubble in row.bubbles]
        return np.array(corners).reshape(-1, 2)


class _Bend:
    """A Gaussian process through the shifts that were found at some places."""

    def __init__(self, waves: Waves, places: Pixels, shifts: Pixels, errors: Pixels) -> None:
        self.waves = waves
        while True:
            self.places = places
            self._inverse = np.linalg.inv(self._alike(places) + np.diag(errors**2))
            self._weights = self._inverse @ shifts
            # How many deviations each lies from what the others say of it.
            odd = np.linalg.norm(self._weights, axis=1) / np.sqrt(np.diag(self._inverse))
            if not len(odd) or odd.max() < 4:
                break
            kept = odd < max(4, 0.8 * odd.max())
            places, shifts, errors = places[kept], shifts[kept], errors[kept]

    def _alike(self, places: Pixels) -> Pixels:
        squares = ((places[:, None] - self.places[None]) ** 2).sum(2)
        waves = (size**2 * np.exp(np.maximum(-squares / (2 * length**2), -40)) for size, length in self.waves)
        return np.asarray(sum(waves))

    def at(self, places: Pixels) -> Pixels:
        return np.asarray(self._alike(places) @ self._weights)

    def doubt(self, places: Pixels) -> Pixels:
        alike, whole = self._alike(places), sum(size**2 for size, _ in self.waves)
        return np.asarray(np.sqrt(np.maximum(whole - (alike @ self._inverse * alike).sum(1), 0)))

    def over(self, xs: Pixels, ys: Pixels) -> Pixels:
        """`at` for a grid, which the kernel lets one do axis by axis."""
        shifts = np.zeros((len(ys), len(xs), 2))
        for size, length in self.waves:
            across, down = (
                np.exp(-((steps[:, None] - self.places[:, axis]) ** 2) / (2 * length**2))
                for axis, steps in enumerate((xs, ys))
            )
            shifts += size**2 * np.dstack([down * weights @ across.T for weights in self._weights.T])
        return shifts


class Placing:
    """Where one page lies in a picture."""

    def __init__(self, found: Found, seed: SeenCode, form: Form) -> None:
        self.form, page = form, form.page
        # Those of the picture's codes that are on this page.
        self.codes = [seed]
        self._printed, self._seen = np.array(page.codes[seed.corner].corners()), seed.points
        self._fit()
        self._add_corners(found, seed)
        centre = np.array([(page.width / 2, page.height / 2)])
        near = _through(self._perspective, centre + np.array([(0, 0), (1, 0), (0, 1)]))
        density = float(np.sqrt(abs(np.linalg.det(near[1:] - near[0])))) or 1.0
        self._sources = {}
        for search in (_COARSE, _FINE):
            share = min(1.3 * search.scale / density, 1)
            self._sources[search] = resized(found.picture, share) if share < 1 else found.picture, share

    def straightened(self) -> Pixels:
        """The page at PICTURE_SCALE. What the picture does not hold is white."""
        bends = [self._curl()]
        if len(self.form.bubbles):
            places = (self.form.bubbles[::2] + np.array([BUBBLE_WIDTH, BUBBLE_HEIGHT]) / 2).round()
            shifts, is_found = self._look(places, _FINE, bends)
            errors = np.full(is_found.sum(), _FINE.error)
            bends.append(_Bend(_RIPPLE, places[is_found], shifts[is_found], errors))
        return self._view(_FINE, bends)

    def _fit(self) -> None:
        """Marks along one edge say nothing of the perspective across it."""
        if np.linalg.svd(self._printed - self._printed.mean(0), compute_uv=False)[1] > 150:
            self._perspective = cv2.findHomography(self._printed, self._seen)[0]
        else:
            affine = np.linalg.lstsq(np.c_[self._printed, np.ones(len(self._printed))], self._seen)[0]
            self._perspective = np.vstack([affine.T, (0, 0, 1)])

    def _add_corners(self, found: Found, seed: SeenCode) -> None:
        """The nearest first, each only if it is about where the others put it: it may be another card's."""
        page, other = self.form.page, 1 - seed.corner
        twins = [seen for seen in found.codes if (seen.code, seen.corner) == (seed.code, other)]
        wanted = [(np.array(page.codes[other].corners()), [seen.points for seen in twins])]
        # With one card in the picture, the other code is its own, however steep the view.
        if len(twins) == 1 and not found.has_more_than(1):
            self.codes += twins
            self._add(wanted.pop()[0], twins[0].points)
        wanted += [
            (np.array(box.corners()), [points for marker, points in found.markers if marker == at])
            for at, box in enumerate(page.markers)
        ]

        def distance(printed: Pixels) -> float:
            return float(np.linalg.norm(self._printed - printed.mean(0), axis=1).min())

        while wanted:
            wanted.sort(key=lambda each: distance(each[0]))
            printed, candidates = wanted.pop(0)
            misses = [np.linalg.norm((self._on_page(points) - printed).mean(0)) for points in candidates]
            if misses and min(misses) < 4 + 0.45 * distance(printed):
                points = candidates[int(np.argmin(misses))]
                self.codes += [seen for seen in twins if seen.points is points]
                self._add(printed, points)

    def _add(self, printed: Pixels, seen: Pixels) -> None:
        self._printed, self._seen = np.vstack([self._printed, printed]), np.vstack([self._seen, seen])
        self._fit()

    def _on_page(self, points: Pixels) -> Pixels:
        return _through(np.linalg.pinv(self._perspective), points)

    def _curl(self) -> _Bend:
        places, shifts = self._printed, self._on_page(self._seen) - self._printed
        errors, waiting = np.full(len(places), 0.6), self.form.landmarks
        bend = _Bend(_CURL, places, shifts, errors)
        tried_at = np.full(len(waiting), np.inf)
        for _ in range(_MOST_ROUNDS):
            doubt = bend.doubt(waiting)
            # One that was missed is worth another look once its place is known better.
            fresh = doubt < 0.7 * tried_at
            if not fresh.any():
                break
            now = np.flatnonzero(fresh & (doubt <= max(1.2, 1.4 * doubt[fresh].min())))
            more, is_found = self._look(waiting[now], _COARSE, [bend])
            tried_at[now], new = doubt[now], now[is_found]
            places = np.vstack([places, waiting[new]])
            shifts = np.vstack([shifts, bend.at(waiting[new]) + more[is_found]])
            errors = np.r_[errors, np.full(len(new), _COARSE.error)]
            waiting, tried_at = np.delete(waiting, new, 0), np.delete(tried_at, new)
            bend = _Bend(_CURL, places, shifts, errors)
        return bend

    def _look(self, places: Pixels, search: _Search, bends: Sequence[_Bend]) -> tuple[Pixels, Pixels]:
        """How far from each place its piece of the form is, and whether it was found."""
        lines = _lines(cv2.GaussianBlur(self._view(search, bends), (0, 0), search.scale / 6), search)
        shifts, is_found = np.zeros((len(places), 2)), np.zeros(len(places), bool)
        for at, place in enumerate(places):
            piece = _piece(self.form.lines[search], place, search)
            scores = cv2.matchTemplate(
                _piece(lines, place, search, search.reach), piece, cv2.TM_CCOEFF_NORMED
            )
            _, best, _, (x, y) = cv2.minMaxLoc(scores)
            last = len(scores) - 1
            if best > _LEAST_LIKENESS and 0 < x < last and 0 < y < last:
                peak = (x + _summit(scores[y, x - 1 : x + 2]), y + _summit(scores[y - 1 : y + 2, x]))
                shifts[at], is_found[at] = (np.array(peak) - last / 2) / search.scale, True
        return shifts, is_found

    def _view(self, search: _Search, bends: Sequence[_Bend]) -> Pixels:
        (source, share), page = self._sources[search], self.form.page
        xs, ys = np.arange(page.width) + 0.5, np.arange(page.height) + 0.5
        grid = np.dstack(np.meshgrid(xs, ys)) + sum(bend.over(xs, ys) for bend in bends)
        points = (_through(self._perspective, grid) * share).astype(np.float32)
        where = cv2.resize(points, None, fx=search.scale, fy=search.scale)
        return cv2.remap(source, where, None, cv2.INTER_LINEAR, borderValue=255)


def _through(perspective: Pixels, points: Pixels) -> Pixels:
    moved = cv2.perspectiveTransform(points.reshape(1, -1, 2).astype(np.float64), perspective)
    return moved.reshape(points.shape)


def _lines(picture: Pixels, search: _Search) -> Pixels:
    """How much darker than its surroundings each thin line is. Shadows and filled bubbles drop out."""
    around = paper_of(picture, int(_THIN * search.scale) | 1)
    return np.asarray(cv2.subtract(around, picture) / (around + np.float32(10)), np.float32)


def _piece(picture: Pixels, place: Pixels, search: _Search, more: float = 0) -> Pixels:
    x, y = (int(at * search.scale) for at in place)
    across, down = (int(half * search.scale) + round(more * search.scale) for half in search.half)
    return picture[y - down : y + down, x - across : x + across]


def _summit(three: Pixels) -> float:
    """Of the parabola through them, from the middle one."""
    before, middle, after = three
    return float((before - after) / (2 * (before - 2 * middle + after) - 1e-9))
