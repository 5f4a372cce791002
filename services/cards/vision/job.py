"""Reads every card in one picture."""

import hashlib
import uuid
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from services.cards.layout import Code, Layout
from services.cards.sightings import Outcome, Sighting
from services.cards.vision.finding import Found, evenly_lit, find
from services.cards.vision.judging import judge
from services.cards.vision.measuring import measure
from services.cards.vision.opening import count_pages, views_of
from services.cards.vision.registering import Form, Placing
from services.documents.pdf.files import open_pdf
from services.documents.scans.pixels import Pixels
from storage.cards import PICTURE_SCALE

_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 60]
_LEAST_SIDE = 200
_EMPTY_SHARE = 0.0005

cv2.setNumThreads(1)


def read_picture(file: Path, index: int, sets: Mapping[str, Path | None]) -> Outcome:
    """A set's path, with .json and .pdf, is its layout and blank form. None is for a set to pass over."""
    data = file.read_bytes()
    count, found = count_pages(data), _best(views_of(data, index))
    if found is None:
        return Outcome(count)
    if wanted := {seen.code.set_id for seen in found.codes} - sets.keys():
        return Outcome(count, wanted=wanted)
    sightings: list[Sighting] = []
    waiting = [seen for seen in found.codes if sets[seen.code.set_id]]
    while waiting:
        seed = waiting[0]
        placing = Placing(found, seed, _form(sets[seed.code.set_id], seed.code.page))
        waiting = [seen for seen in waiting if all(seen is not own for own in placing.codes)]
        sightings.append(_sighting(seed.code, placing, file.parent))
    has_foreign = any(sets[seen.code.set_id] is None for seen in found.codes)
    has_more = not has_foreign and found.has_more_than(len(sightings))
    is_empty = not found.codes and _is_empty(found.picture)
    return Outcome(count, sightings, has_foreign=has_foreign, has_more=has_more, is_empty=is_empty)


def _best(views: Iterable[Pixels]) -> Found | None:
    best = None
    for found in (find(view) for view in views if min(view.shape) >= _LEAST_SIDE):
        if best is None or len({seen.code for seen in found.codes}) >= len(
            {seen.code for seen in best.codes}
        ):
            best = found
        if best.is_fine:
            break
    return best


def _is_empty(picture: Pixels) -> bool:
    return bool(np.mean(picture < 0.6 * np.median(picture)) < _EMPTY_SHARE)


def _sighting(code: Code, placing: Placing, folder: Path) -> Sighting:
    page, form = placing.straightened(), placing.form
    readings = list(judge(form.page, measure(page, form))) if form.page.rows else []
    data = cv2.imencode(".jpg", evenly_lit(page, PICTURE_SCALE), _JPEG)[1].tobytes()
    (kept := folder / uuid.uuid4().hex).write_bytes(data)
    return Sighting(code, readings, kept, hashlib.sha256(data).hexdigest())


@lru_cache(maxsize=4)
def _form(path: Path, number: int) -> Form:
    page = Layout.model_validate_json(path.with_suffix(".json").read_bytes()).pages[number - 1]
    with open_pdf(path.with_suffix(".pdf").read_bytes()) as pdf:
        # Drawn larger, since a renderer moves thin lines onto whole pixels.
        drawn = pdf[number - 1].render(scale=3 * PICTURE_SCALE * 25.4 / 72, grayscale=True)
        large = np.array(drawn.to_pil().convert("L"))
    size = (round(page.width * PICTURE_SCALE), round(page.height * PICTURE_SCALE))
    return Form(page, cv2.resize(large, size, interpolation=cv2.INTER_AREA))
