"""Characters that pass through LibreOffice in place of what it must not see, or would drop silently."""

import re

from services.documents.metafiles import is_metafile
from services.documents.word.ooxml import M, V

FIELD_BEGIN, FIELD_RESULT, FIELD_END, LOST_PICTURE, LOST_FORMULA = "\ufde8\ufde9\ufdea\ufdeb\ufdec"

# The Word reader takes these inside w:t, and warns of a picture without data and of an empty equation.
_ELEMENTS = {
    FIELD_BEGIN: '<w:fldChar w:fldCharType="begin"/>',
    FIELD_RESULT: '<w:fldChar w:fldCharType="separate"/>',
    FIELD_END: '<w:fldChar w:fldCharType="end"/>',
    LOST_PICTURE: f'<w:pict><imagedata xmlns="{V[1:-1]}" r:id="none"/></w:pict>',
    LOST_FORMULA: f'<oMath xmlns="{M[1:-1]}"/>',
}
_TEXT = re.compile(r"<w:t(?: [^<>]*)?>[^<]*")
# PNG, JPEG, GIF, BMP with and without its file header, TIFF, and LibreOffice's own metafile.
_PICTURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"BM", b"(\0\0\0", b"II*\0", b"MM\0*", b"VCLMTF")


def restore(xml: bytes) -> bytes:
    table = str.maketrans(_ELEMENTS)
    return _TEXT.sub(lambda text: text[0].translate(table), xml.decode(errors="replace")).encode()


def is_closed_picture(data: bytes) -> bool:
    """Whether it is of a kind that cannot name other files, as SVG and PostScript can."""
    webp = data.startswith(b"RIFF") and data[8:12] == b"WEBP"
    return data.startswith(_PICTURES) or webp or is_metafile(data)
