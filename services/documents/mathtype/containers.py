"""Where an equation's bytes are kept: in an OLE object, and again in a comment of its picture."""

import html
import io
import re
import struct

from services.documents.mathtype.tree import UnreadableEquation

STREAM = "Equation Native"

_HEADER_BYTES = 28
_CHUNK = re.compile(rb"AppsMFCC\x01\x00.{4}(.{4})Design Science[^\0]{0,20}\0", re.S)
_OLD_COMMENT = re.compile(rb"MathTypeUU(..)", re.S)
_ONE_TOKEN = re.compile(rb"<math[^<>]{0,200}>\s*<(mi|mo|mn|mtext)[^<>]{0,60}>([^<>]{1,40})</\1>\s*</math>")


def from_object(data: bytes) -> bytes:
    import olefile  # type: ignore[import-untyped]

    try:
        with olefile.OleFileIO(io.BytesIO(data)) as container:
            # A looping chain of sectors would be followed as far as the size that the file claims.
            if max(container.get_size(STREAM), container.root.size) > len(data):
                raise OSError
            stream: bytes = container.openstream(STREAM).read()
        (length,) = struct.unpack_from("<I", stream, 8)
    except Exception as error:  # olefile fails in many ways on damaged input
        raise UnreadableEquation("its object is missing or damaged") from error
    return stream[_HEADER_BYTES : _HEADER_BYTES + length]


def from_metafile(picture: bytes) -> bytes:
    """Empty if the picture is not of an equation. A long one is spread over several comments."""
    chunks = list(_CHUNK.finditer(picture)) or list(_OLD_COMMENT.finditer(picture))
    return b"".join(picture[c.end() : c.end() + int.from_bytes(c[1], "little")] for c in chunks)


def pictured_text(picture: bytes) -> str:
    """学科网 swaps single characters for small pictures, each of which names its character in MathML."""
    token = _ONE_TOKEN.search(picture)
    return html.unescape(token[2].decode(errors="replace")) if token else ""
