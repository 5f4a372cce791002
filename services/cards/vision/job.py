"""Reads every card in one picture."""

import hashlib
import uuid
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from services.cards.layout import Layout
from services.cards.sightings import Outcome, Sighting
from services.cards.vision.finding import evenly_lit, find
from services.cards.vision.judging import judge
from services.cards.vision.measuring import measure
from services.cards.vision.opening import drawn, open_page
from services.cards.vision.registering import Form, Placing
from services.documents.pdf.files import open_pdf
from storage.cards import PICTURE_SCALE

_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 60]
_LEAST_SIDE = 200
_EMPTY_SHARE = 0.0005

cv2.setNumThreads(1)


def read_picture(file: Path, index: int, sets: Mapping[str, Path | None]) -> Outcome:
    """A set's path, with .json and .pdf, is its layout and blank form. None is for a set to pass over."""
    picture, count = open_page(file, index)
    if min(picture.shape) < _LEAST_SIDE:
        return Outcome(count)
    found = find(picture)
    if wanted := {seen.code.set_id for seen in found.codes} - sets.keys():
        return Outcome(count, wanted=wanted)
    sightings: list[Sighting] = []
    waiting = [seen for seen in found.codes if sets[seen.code.set_id]]
    while waiting:
        seed = waiting[0]
        form = _form(sets[seed.code.set_id], seed.code.page)
        placing = Placing(found, seed, form)
        waiting = [seen for seen in waiting if all(seen is not own for own in placing.codes)]
        page = placing.straightened()
        readings = list(judge(form.page, measure(page, form))) if form.page.rows else []
        data, kept = (
            cv2.imencode(".jpg", evenly_lit(page, PICTURE_SCALE), _JPEG)[1].tobytes(),
            file.with_name(uuid.uuid4().hex),
        )
        kept.write_bytes(data)
        sightings.append(Sighting(seed.code, readings, kept, hashlib.sha256(data).hexdigest()))
    has_foreign = any(sets[seen.code.set_id] is None for seen in found.codes)
    has_more = not has_foreign and len(found.markers) > 4 * len(sightings) + 1
    is_empty = not found.codes and bool(np.mean(picture < 0.6 * np.median(picture)) < _EMPTY_SHARE)
    return Outcome(count, sightings, has_foreign=has_foreign, has_more=has_more, is_empty=is_empty)


@lru_cache(maxsize=4)
def _form(path: Path, number: int) -> Form:
    page = Layout.model_validate_json(path.with_suffix(".json").read_bytes()).pages[number - 1]
    with open_pdf(path.with_suffix(".pdf").read_bytes()) as pdf:
        # Drawn larger, since a renderer moves thin lines onto whole pixels.
        large = drawn(pdf[number - 1], 3 * PICTURE_SCALE * 25.4 / 72)
    size = (round(page.width * PICTURE_SCALE), round(page.height * PICTURE_SCALE))
    return Form(page, cv2.resize(large, size, interpolation=cv2.INTER_AREA))
