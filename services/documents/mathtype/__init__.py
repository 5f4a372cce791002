"""Reading MathType, Equation Editor 3 and WPS equations."""

from services.documents.latex import tidy
from services.documents.mathtype.containers import from_metafile, from_object, pictured_text
from services.documents.mathtype.records import parse
from services.documents.mathtype.shown import contradicts
from services.documents.mathtype.tree import UnreadableEquation
from services.documents.mathtype.writer import write

__all__ = ["UnreadableEquation", "contradicts", "from_metafile", "from_object", "pictured_text", "to_latex"]

MAX_BYTES = 100_000


def to_latex(mtef: bytes) -> str:
    if len(mtef) > MAX_BYTES:
        raise UnreadableEquation("it is too long")
    return tidy(write(parse(mtef)))
