"""How many questions of a photographed paper are cut right, against the import of its text PDF.

    python -m benchmarks.photos ../shared/data/papers ../shared/data/more-papers [--misses]

The first four pages of each text PDF, or two of a wide one, become photos: curled, slanted, half in shadow,
blurred, grainy and turned. Every other one lies on a desk as pale as the paper. `scans` says what is right.
"""

import io
import sys
import tempfile
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
import pypdfium2
from PIL import Image

from benchmarks.scans import questions_of, score, summary
from services.documents.pdf import read_pdf
from tests.support.desk import in_process
from tests.support.scans import saved

DESKS = (225, 222, 215), (70, 60, 50)
CORNERS = np.float32([[0.08, 0.06], [0.92, 0.05], [0.97, 0.95], [0.03, 0.96]])


def photo(page, number, chance):
    sheet = np.asarray(page.render(scale=2.6).to_pil().convert("RGB"))
    height, width = sheet.shape[:2]
    y, x = np.mgrid[:height, :width].astype(np.float32)
    sheet = cv2.remap(sheet, x, y + 14 * np.sin(x / width * 3.1), cv2.INTER_LINEAR, borderValue=(255,) * 3)
    size = (2250, 3000) if height > width else (4000, 3000)
    corners = np.float32((CORNERS + chance.uniform(-0.03, 0.03, (4, 2))) * size)
    frame = np.float32([[0, 0], [width, 0], [width, height], [0, height]])
    warp = cv2.getPerspectiveTransform(frame, corners)
    seen = cv2.warpPerspective(sheet, warp, size, borderValue=DESKS[number % 2])
    y, x = np.mgrid[: size[1], : size[0]]
    lit = np.float32(seen * (0.85 - 0.3 / (1 + np.exp((2700 - y - 0.4 * x) / 40)))[..., None])
    grainy = cv2.GaussianBlur(lit, (0, 0), 1.2) + chance.normal(0, 4, lit.shape)
    taken = Image.fromarray(grainy.clip(0, 255).astype(np.uint8))
    return saved(taken.rotate(90 * number, expand=True), quality=75)


def imported(*files):
    with tempfile.TemporaryDirectory() as home, in_process({"home": home}, over_mcp=False) as desk:
        first, *more = (desk.upload(name, data) for name, data in files)
        return questions_of(desk, desk.call("import_paper", file=first, more_files=more))


def main(folders, *, shows_misses):
    total, chance = Counter(), np.random.default_rng(2)
    for path in sorted(path for folder in folders for path in folder.glob("*.pdf")):
        if read_pdf(path.read_bytes()).unread_pages:
            continue
        whole, start = pypdfium2.PdfDocument(path), pypdfium2.PdfDocument.new()
        start.import_pages(whole, list(range(min(len(whole), 4 if whole[0].get_width() < 700 else 2))))
        start.save(file := io.BytesIO())
        photos = [(f"{at}.jpg", photo(page, at, chance)) for at, page in enumerate(start)]
        counts, misses = score(imported((path.name, file.getvalue())), imported(*photos), has_answers=False)
        counts["pages"] = len(photos)
        print(f"{path.name}: {summary(counts)}", *misses * shows_misses, sep="\n    ", flush=True)
        total.update(counts)
    print(f"all: {summary(total)}")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:] if name != "--misses"], shows_misses="--misses" in sys.argv)
