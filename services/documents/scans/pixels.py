"""A picture as an array."""

from typing import Any

import cv2
import numpy as np

# Rows of pixels: red, green and blue, or grey. Also any table of numbers.
Pixels = np.ndarray[Any, Any]

WHITE = (255, 255, 255)


def grey_of(pixels: Pixels) -> Pixels:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def resized(pixels: Pixels, scale: float) -> Pixels:
    size = [max(1, round(side * scale)) for side in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def paper_of(pixels: Pixels, reach: int) -> Pixels:
    """Without any mark that is thinner than `reach`."""
    return cv2.morphologyEx(pixels, cv2.MORPH_CLOSE, np.ones((reach, reach), np.uint8))
