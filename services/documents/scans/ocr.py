"""RapidOCR, with the models that come in its package: where a page has text, and what that says."""

from functools import cache
from typing import Any

import cv2
import numpy as np

from services.documents.pdf.boxes import Box
from services.documents.scans.model import Letter
from services.documents.scans.pixels import Pixels, resized

# Finding text costs by the pixel, and needs fewer of them than reading it.
_FINDING_SCALE = 0.65
_SMALLEST_SIDE = 736
_JUDGED_LINES = 12


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    cv2.setNumThreads(1)
    return RapidOCR(
        params={
            "Global.log_level": "critical",
            "Global.use_preprocess_img": False,
            "Global.use_vertical_padding": False,
            "Global.return_word_box": True,
            "Det.limit_side_len": 32,
            "Rec.rec_batch_num": 1,  # a batch is padded to its longest line
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        }
    )


def read_upright(page: Pixels) -> tuple[Pixels, list[list[Letter]]]:
    """The page the right way up, and each stretch of text on it, in pixels."""
    outlines = _find(page)
    sides = np.array([np.ptp(outline, axis=0) for outline in outlines]).reshape(-1, 2)
    across, down = (sides[sides[:, way] > 3 * sides[:, 1 - way], way].sum() for way in (0, 1))
    if down > across:
        page = cv2.rotate(page, cv2.ROTATE_90_CLOCKWISE)
        outlines = _find(page)
    if _is_upside_down(page, outlines):
        page = cv2.rotate(page, cv2.ROTATE_180)
        outlines = _find(page)
    return page, [letters for outline in outlines if (letters := _read(page, outline))]


def read_box(page: Pixels, box: Box) -> list[Letter]:
    left, top, right, bottom = box
    return _read(page, np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float32))


def _find(page: Pixels) -> list[Pixels]:
    """The four corners of each stretch, clockwise from the top left."""
    scale = min(1, max(_FINDING_SCALE, _SMALLEST_SIDE / max(page.shape)))
    found = _engine()(resized(page, scale), use_det=True, use_cls=False, use_rec=False).boxes
    return [] if found is None else [np.asarray(outline / scale, np.float32) for outline in found]


def _is_upside_down(page: Pixels, outlines: list[Pixels]) -> bool:
    """Whether the starts of its longest lines read better that way."""
    longest = sorted(outlines, key=lambda outline: -np.ptp(outline[:, 0]))[:_JUDGED_LINES]
    strips = [strip[:, : 6 * len(strip)] for strip in (_strip(page, outline) for outline in longest)]
    if not strips or (upright := np.mean(_engine().recognize_txt(strips).scores)) > 0.95:
        return False
    turned = [cv2.rotate(strip, cv2.ROTATE_180) for strip in strips]
    return bool(np.mean(_engine().recognize_txt(turned).scores) > upright)


def _strip(page: Pixels, outline: Pixels) -> Pixels:
    width, height = (max(2, round(float(np.linalg.norm(outline[at] - outline[0])))) for at in (1, 3))
    frame = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    warp = cv2.getPerspectiveTransform(outline, frame)
    return cv2.warpPerspective(page, warp, (width, height), borderMode=cv2.BORDER_REPLICATE)


def _read(page: Pixels, outline: Pixels) -> list[Letter]:
    """The model tells at which step along the strip it saw each character, which is near its middle."""
    strip = _strip(page, outline)
    read = _engine().recognize_txt([strip])
    text, seen = read.txts[0], read.word_results[0]
    steps = [step for word in seen.word_cols for step in word]
    signs = [(sign, text[at - 1 : at] == " ", seen.confs[at]) for at, sign in enumerate(text) if sign.strip()]
    letters = []
    for (sign, spaced, confidence), step in zip(signs, steps, strict=True):
        share = min(1, (step + 0.5) / seen.line_txt_len)
        top, bottom = (outline[a] + share * (outline[b] - outline[a]) for a, b in ((0, 1), (3, 2)))
        middle = float(top[0] + bottom[0]) / 2
        letters.append(Letter(sign, middle, float(top[1]), float(bottom[1]), confidence, spaced))
    return letters
