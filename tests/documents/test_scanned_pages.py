"""The steps of reading a scanned page that need no OCR."""

import random

import pytest

from services.documents.pdf.boxes import Box
from services.documents.scans.model import Letter

SIZE = 26


def page_of_blocks(seed):
    """Lines of squares, each line in a shade of its own."""
    import numpy as np

    chance, page = random.Random(seed), np.full((1000, 1100, 3), 255, np.uint8)
    for line in range(16):
        for at in range(chance.choice([12, 20, 30, 30])):
            page[100 + 50 * line :, 100 + 30 * at :][:24, :22] = 8 * line
    return page


def extents(page):
    """Of each line, its left edge and its height."""
    import cv2
    import numpy as np

    ink = cv2.dilate((page[..., 0] < 170).astype(np.uint8), np.ones((1, 21), np.uint8))
    return cv2.connectedComponentsWithStats(ink)[2][1:, [0, 3]].T


@pytest.mark.parametrize("seed", range(4))
def test_bent_lines_and_a_leaning_margin_are_made_straight_and_a_flat_page_is_left(scan, seed):
    import cv2
    import numpy as np

    from services.documents.scans.levelling import levelled

    flat, chance = page_of_blocks(seed), random.Random(seed)
    assert np.array_equal(levelled(flat, SIZE), flat)
    y, x = np.mgrid[:1000, :1100].astype(np.float32)
    lean, bend = chance.choice([-1, 1]) * chance.uniform(0.04, 0.08), chance.uniform(15, 30)
    seen = cv2.remap(flat, x + lean * (y - 500), y + bend * np.sin(x / 350), 1, borderValue=(255,) * 3)
    assert extents(seen)[1].max() > 33
    turn = cv2.transpose if seed % 2 else np.copy
    lefts, heights = extents(turn(levelled(turn(seen), SIZE)))
    assert len(lefts) == 16
    assert np.ptp(lefts) < 8
    assert heights.max() < 30


def stretch(words, left, top):
    from services.documents.scans.stretches import Stretch

    return Stretch([Letter(c, left + SIZE * at, top, top + SIZE) for at, c in enumerate(words)], SIZE)


def test_the_far_half_of_an_answers_bracket_is_read_from_its_ink(scan):
    asked = stretch("正确的是（", 100, 100)
    assert not asked.close(Box(280, 100, 306, 126))
    assert asked.close(Box(280, 100, 287, 126))
    assert asked.text() == "正确的是（ ）"


def test_a_point_that_is_read_with_a_dot_stays_in_its_figure_but_options_do_not(scan):
    from services.documents.scans.figures import take_figures

    named = [stretch("A.", 90, 100)]
    assert len(take_figures([Box(120, 110, 400, 300)], [], named, SIZE)) == 1
    assert named == []
    options = [stretch("A.", 80, 200), stretch("B.", 480, 200)]
    assert len(take_figures([Box(120, 110, 400, 300), Box(520, 110, 800, 300)], [], options, SIZE)) == 2
    assert [each.words for each in options] == ["A.", "B."]


def test_the_tall_formulas_of_two_questions_do_not_become_one_figure(scan):
    from services.documents.scans.figures import take_figures

    asked = [stretch("17.计算：", 100, 130), stretch("18.解方程：", 100, 240)]
    formulas = [Box(290, 100, 400, 190), Box(300, 210, 420, 300)]
    assert sorted(take_figures([*formulas], [], asked, SIZE)) == formulas
