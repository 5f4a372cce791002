"""Small MathType equations for tests, record by record, and the files that hold them."""

import struct

TEXT, FUNCTION, VARIABLE, SYMBOL, VECTOR = 1, 2, 3, 6, 7
EMPTY = b"\x01\x01"


def chars(text, face=VARIABLE, embellishment=None):
    marks = b"" if embellishment is None else bytes([6, 0, embellishment, 0])
    return b"".join(struct.pack("<BBBH", 2, bool(marks), face + 128, ord(sign)) + marks for sign in text)


def line(*items):
    return b"\x01\x00" + b"".join(chars(item) if isinstance(item, str) else item for item in items) + b"\0"


def _slots(slots):
    return b"".join(line(slot) if isinstance(slot, str) else slot for slot in slots) + b"\0"


def template(selector, variation, *slots):
    return bytes([3, 0, selector, variation, 0]) + _slots(slots)


def pile(*lines, alignment=1):
    return bytes([4, 0, alignment, 1]) + _slots(lines)


def matrix(rows, columns, *cells, column_rules=0):
    return bytes([5, 0, 1, 1, 1, rows, columns, 0, column_rules]) + _slots(cells)


def mtef(*items):
    return b"\x05\x01\x00\x06\x09DSMT6\0\x01" + line(*items) + b"\0"


def ole(equation):
    """A compound file with one stream, padded to the size at which it gets whole sectors."""
    stream = (struct.pack("<HIHI16x", 28, 0x20000, 0, len(equation)) + equation).ljust(4096, b"\0")
    free, last = 0xFFFFFFFF, 0xFFFFFFFE

    def entry(name, kind, child, start, size):
        wide = (name + "\0").encode("utf-16-le")
        return struct.pack("<64sHBBIII36xIQ", wide, len(wide), kind, 1, free, free, child, start, size)

    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x10I", 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, last, 0, last, 0, 0
    )
    table = struct.pack("<10I", 0xFFFFFFFD, last, *range(3, 10), last)
    directory = entry("Root Entry", 5, 1, last, 0) + entry("Equation Native", 2, free, 2, 4096)
    return header.ljust(512, b"\xff") + table.ljust(512, b"\xff") + directory.ljust(512, b"\0") + stream


def wmf(comment=b"", *, text=b"", more=()):
    """A drawing, one inch by a half, of one rectangle, its `text`, and `more` records."""
    comment += b"\0" * (len(comment) % 2)
    lettering = struct.pack("<H", len(text)) + text + b"\0" * (len(text) % 2) + struct.pack("<hh", 15, 15)
    records = [
        (0x0626, struct.pack("<HH", 15, len(comment)) + comment),
        (0x020B, struct.pack("<hh", 0, 0)),
        (0x020C, struct.pack("<hh", 50, 100)),
        (0x041B, struct.pack("<4h", 40, 90, 10, 10)),
        *([(0x0521, lettering)] if text else []),
        *more,
        (0, b""),
    ]
    body = b"".join(struct.pack("<IH", 3 + len(data) // 2, kind) + data for kind, data in records)
    placeable = struct.pack("<IH4hHI", 0x9AC6CDD7, 0, 0, 0, 100, 50, 100, 0)
    checksum = 0
    for word in struct.unpack("<10H", placeable):
        checksum ^= word
    header = struct.pack("<HHHHIHIH", checksum, 1, 9, 0x300, 9 + len(body) // 2, 0, len(body) // 2, 0)
    return placeable + header + body


def emf(*records, ink=(0, 0, 100, 50)):
    """A drawing of one rectangle and the `records`, in a frame of 100 by 50 pixels."""
    records = [(43, struct.pack("<4i", 10, 10, 90, 40)), *records, (14, struct.pack("<3I", 0, 16, 20))]
    body = b"".join(struct.pack("<II", kind, 8 + len(data)) + data for kind, data in records)
    sizes = struct.pack("<3I2H3I4i", 0x10000, 88 + len(body), len(records) + 1, 1, 0, 0, 0, 0, *[100] * 4)
    return struct.pack("<2I8i", 1, 88, *ink, 0, 0, 10_000, 5000) + b" EMF" + sizes + body


def equation_comment(equation):
    return (
        b"AppsMFCC\x01\x00" + struct.pack("<II", *[len(equation)] * 2) + b"Design Science, Inc.\0" + equation
    )


def embedded(name, preview, program="Equation.DSMT4"):
    """`name` and `preview` are keys of the `media` given to `docx`."""
    return (
        f'<w:r><w:object><v:shape id="s" style="width:30pt;height:15pt"><v:imagedata r:id="{preview}"/>'
        f'</v:shape><o:OLEObject ProgID="{program}" ShapeID="s" r:id="{name}"/></w:object></w:r>'
    )
