"""The QR codes and corner markers in a picture."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
import zxingcpp

from services.cards.layout import CODE, MARKER, Code, Page
from services.documents.scans.pixels import Pixels, paper_of

# A code stands at the same distance from its marker on every size of page.
_ANY_PAGE = Page(width=210, height=297)
_CODE_BESIDE = {1: 0, 3: 1}
_FINE = 4  # pixels a millimetre
_CLOSE_UP_SCALE, _CLOSE_UP_MARGIN = 6, 7
# The radius in millimetres, and the strength.
_SHARPENINGS = ((0.3, 0), (0.6, 1.5), (0.8, 4), (0.4, -1))


@dataclass(frozen=True)
class SeenCode:
    code: Code
    corner: int
    # In pixels, clockwise from the printed top left.
    points: Pixels


@dataclass(frozen=True)
class Found:
    # Turned back, if it was a mirror image.
    picture: Pixels
    codes: list[SeenCode]
    # Each one's id and points.
    markers: list[tuple[int, Pixels]]

    @property
    def is_fine(self) -> bool:
        """Whether it shows cards, each with pixels enough and a code that was read."""
        sides = [
            np.linalg.norm(seen.points - np.roll(seen.points, 1, 0), axis=1).mean() for seen in self.codes
        ]
        pages = len({seen.code for seen in self.codes})
        return bool(sides and np.mean(sides) >= _FINE * CODE and not self.has_more_than(pages))

    def has_more_than(self, pages: int) -> bool:
        """One marker may be the corner of the next card in the pile."""
        return len(self.markers) > len(_ANY_PAGE.markers) * pages + 1


def find(picture: Pixels) -> Found:
    """A code reads the same in a mirror, and a marker does not."""
    markers = _markers(picture)
    if len(markers) < 2 and len(theirs := _markers(mirrored := cv2.flip(picture, 1))) > len(markers):
        picture, markers = mirrored, theirs
    codes = list(_codes(picture))
    for marker, points in markers:
        reach = 4 * np.linalg.norm(points[0] - points[1])
        is_read = any(np.linalg.norm(seen.points.mean(0) - points.mean(0)) < reach for seen in codes)
        if marker in _CODE_BESIDE and not is_read:
            codes += _close_up(picture, marker, points)
    return Found(picture, codes, markers)


def evenly_lit(picture: Pixels, scale: int) -> Pixels:
    """Without shadows. `scale` is in pixels a millimetre."""
    return cv2.divide(picture, paper_of(cv2.blur(picture, (3, 3)), round(MARKER + 1) * scale + 1), scale=245)


def _markers(picture: Pixels) -> list[tuple[int, Pixels]]:
    outlines, ids, _ = _detector().detectMarkers(picture)
    found = ((int(n), each.reshape(4, 2)) for each, n in zip(outlines, np.ravel(ids), strict=False))
    return [(marker, points) for marker, points in found if marker < len(_ANY_PAGE.markers)]


def _codes(picture: Pixels) -> Iterator[SeenCode]:
    for symbol in zxingcpp.read_barcodes(picture, zxingcpp.BarcodeFormat.QRCode, try_invert=False):  # type: ignore[arg-type]
        if read := Code.read(symbol.text):
            at = symbol.position
            corners = (at.top_left, at.top_right, at.bottom_right, at.bottom_left)
            yield SeenCode(*read, np.array([(point.x, point.y) for point in corners], np.float32))


def _close_up(picture: Pixels, marker: int, points: Pixels) -> list[SeenCode]:
    """A small, blurred or shaded code may still be read when it is upright, evenly lit and sharpened."""
    box, side = _ANY_PAGE.codes[_CODE_BESIDE[marker]], round((CODE + 2 * _CLOSE_UP_MARGIN) * _CLOSE_UP_SCALE)
    printed = np.array(_ANY_PAGE.markers[marker].corners()) - (box.x, box.y) + _CLOSE_UP_MARGIN
    back = np.linalg.lstsq(np.c_[printed * _CLOSE_UP_SCALE, np.ones(4)], points)[0].T
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    near = cv2.warpAffine(picture, back, (side, side), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    even = evenly_lit(near, _CLOSE_UP_SCALE)
    for radius, strength in _SHARPENINGS:
        soft = cv2.GaussianBlur(even, (0, 0), radius * _CLOSE_UP_SCALE)
        for seen in _codes(cv2.addWeighted(even, 1 + strength, soft, -strength, 0)):
            return [SeenCode(seen.code, seen.corner, cv2.transform(seen.points[None], back)[0])]
    return []


@cache
def _detector() -> cv2.aruco.ArucoDetector:
    options = cv2.aruco.DetectorParameters()
    options.adaptiveThreshWinSizeMin, options.adaptiveThreshWinSizeMax = 21, 51
    options.adaptiveThreshWinSizeStep, options.adaptiveThreshConstant = 30, 12
    options.minMarkerPerimeterRate, options.polygonalApproxAccuracyRate = 0.02, 0.05
    options.perspectiveRemovePixelPerCell, options.perspectiveRemoveIgnoredMarginPerCell = 8, 0.25
    return cv2.aruco.ArucoDetector(cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50), options)
