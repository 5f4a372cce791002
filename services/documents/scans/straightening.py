"""A photo or a scan made into a flat, evenly lit page whose lines are level. It may still be upside down."""

import math

import cv2
import numpy as np

from services.documents.scans.levelling import levelled
from services.documents.scans.pixels import WHITE, Pixels, grey_of, paper_of, resized

LONGEST_SIDE = 3600  # pixels
_CHARACTER = 26
_THUMBNAIL = 800
_MOST_SKEW = 12  # degrees
_SHEET_SHAPE = math.sqrt(2)


def straightened(pixels: Pixels) -> Pixels:
    corners = _corners(pixels)
    page = _evenly_lit(pixels if corners is None else _flattened(pixels, corners))
    page = _sized(page)
    return levelled(_turned(page, _skew(page)), _CHARACTER)


def _corners(pixels: Pixels) -> Pixels | None:
    """Those of a sheet that lies on something darker, clockwise from the top left."""
    scale = _THUMBNAIL / max(pixels.shape)
    grey = grey_of(resized(pixels, scale))
    paper = paper_of(grey, 9)
    strokes = grey < paper * 0.75
    # A shadow may be as dark as the desk, and then a lower threshold finds the sheet.
    usual = cv2.threshold(paper, 0, 255, cv2.THRESH_OTSU)[0]
    for threshold in (usual, usual * 0.75, usual * 0.55):
        bright = (paper > threshold).astype(np.uint8)
        outlines = cv2.findContours(bright, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        if not outlines:
            continue
        hull = cv2.convexHull(max(outlines, key=cv2.contourArea))
        corners = cv2.approxPolyDP(hull, 0.02 * cv2.arcLength(hull, True), True).reshape(-1, 2)
        if len(corners) != 4 or not 0.2 < cv2.contourArea(corners) / grey.size < 0.95:
            continue
        sheet = cv2.fillConvexPoly(np.zeros_like(grey), corners, (1,))
        outside = cv2.dilate(sheet, np.ones((9, 9), np.uint8)) == 0
        if strokes[outside].sum() <= 0.02 * strokes.sum():  # else it would cut text off
            around = corners - corners.mean(axis=0)
            clockwise = corners[np.argsort(np.arctan2(around[:, 1], around[:, 0]))]
            return np.asarray(clockwise / scale, np.float32)
    return None


def _flattened(pixels: Pixels, corners: Pixels) -> Pixels:
    top, right, bottom, left = np.linalg.norm(corners - np.roll(corners, -1, axis=0), axis=1)
    width, height = max(top, bottom), max(left, right)
    for shape in (_SHEET_SHAPE, 1 / _SHEET_SHAPE):  # a slanted view shortens one side
        height = width * shape if abs(height / width / shape - 1) < 0.15 else height
    rim = 0.006 * max(width, height)  # left off, since it holds slivers of the desk
    frame = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32) - np.float32(rim)
    size = round(width - 2 * rim), round(height - 2 * rim)
    warp = cv2.getPerspectiveTransform(corners, frame.astype(np.float32))
    return cv2.warpPerspective(pixels, warp, size, flags=cv2.INTER_CUBIC, borderValue=WHITE)


def _evenly_lit(pixels: Pixels) -> Pixels:
    """Paper becomes white. Where the light is even already, a large grey figure is not taken for a shadow."""
    small = cv2.blur(resized(pixels, 300 / max(pixels.shape)), (2, 2))
    light = cv2.blur(paper_of(small, 21), (3, 3))
    brightest = np.percentile(light, 90, axis=(0, 1))
    if (light.mean(axis=2) < 0.93 * brightest.mean()).mean() < 0.1:
        light[:] = brightest
    light = cv2.resize(np.maximum(light, 40), pixels.shape[1::-1], interpolation=cv2.INTER_LINEAR)
    return cv2.divide(pixels, light, scale=275)


def _sized(page: Pixels) -> Pixels:
    """So that its characters have about as many pixels as those of a usual scan."""
    sides = cv2.connectedComponentsWithStats((grey_of(page) < 150).astype(np.uint8))[2][1:, 2:4].max(
        axis=1, initial=0
    )
    sides = sides[(sides > 5) & (sides < max(page.shape) / 10)]
    scale = _CHARACTER / float(np.percentile(sides, 90)) if len(sides) else 1
    scale = min(scale, 2.5, LONGEST_SIDE / max(page.shape))
    return page if 0.75 < scale < 1.4 else resized(page, scale)


def _skew(page: Pixels) -> float:
    """The angle at which the ink falls into the sharpest lines, whether they run across or down."""
    grey = grey_of(resized(page, min(1, 1.5 * _THUMBNAIL / max(page.shape))))
    down, across = np.nonzero(grey < paper_of(grey, 9) * 0.7)

    def sharpness(degrees: float) -> float:
        sin, cos = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
        seen = (down * cos - across * sin, across * cos + down * sin)
        counts = (np.bincount((places - places.min()).astype(int) // 2) for places in seen)
        return max(float(np.square(np.diff(count)).sum()) for count in counts)

    if not len(down):
        return 0
    rough = max(
        sorted((step / 2 for step in range(-2 * _MOST_SKEW, 2 * _MOST_SKEW + 1)), key=abs), key=sharpness
    )
    return max((rough + step / 20 for step in sorted(range(-8, 9), key=abs)), key=sharpness)


def _turned(page: Pixels, degrees: float) -> Pixels:
    """On a larger sheet, so that no corner is lost."""
    if abs(degrees) < 0.08:
        return page
    height, width = page.shape[:2]
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    size = np.abs(turn[:, :2]) @ (width, height)
    turn[:, 2] += (size - (width, height)) / 2
    return cv2.warpAffine(
        page, turn, [round(side) for side in size], flags=cv2.INTER_CUBIC, borderValue=WHITE
    )
