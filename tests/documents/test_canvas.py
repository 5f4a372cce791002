import struct

from hypothesis import given, settings
from hypothesis import strategies as st
from metafile_render.backends.raster import render_pillow
from metafile_render.parser import parse_metafile

from services.documents.canvas import paint
from tests.support.mtef import emf


def record(kind, layout, *fields):
    return st.tuples(*fields).map(lambda values: [(kind, struct.pack(layout, *values))])


def selected(objects):
    return objects.map(lambda made: [*made, (37, made[0][1][:4])])


def label(text, x, y):
    place = struct.pack("<4iI2f2i3I4iI", 0, 0, 0, 0, 1, 1, 1, x, y, len(text), 76, 0, 0, 0, 0, 0, 0)
    return [(84, place + text.encode("utf-16-le"))]


X, Y, COLOUR = st.integers(-20, 120), st.integers(-20, 70), st.integers(0, 0xFFFFFF)
PEN = selected(record(38, "<5I", st.just(1), st.integers(0, 5), st.integers(0, 9), st.just(0), COLOUR))
BRUSH = selected(record(39, "<4I", st.just(2), st.integers(0, 2), COLOUR, st.integers(0, 5)))
CLIP = record(29, "<4i", X, Y, X, Y) | record(30, "<4i", X, Y, X, Y)
MIXING = record(20, "<I", st.sampled_from([7, 9, 13]))
ALIGNMENT = record(22, "<I", st.sampled_from([0, 2, 6, 24]))
SHAPE = record(42, "<4i", X, Y, X, Y) | record(43, "<4i", X, Y, X, Y) | record(54, "<2i", X, Y)
LABEL = st.builds(label, st.sampled_from(["Ag", "WWWWWW"]), X, Y)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(PEN, BRUSH, CLIP | MIXING | ALIGNMENT, SHAPE, LABEL), min_size=1, max_size=3))
def test_a_drawing_has_the_pixels_that_the_library_gives_it(steps):
    records = [record for step in steps for records in step for record in records]
    drawing = parse_metafile(emf(*records), size_hint=(130, 70))
    assert paint(drawing).tobytes() == render_pillow(drawing).tobytes()
