"""Reading .docx files."""

from services.documents import refusals
from services.documents.builder import DocumentBuilder
from services.documents.model import Document
from services.documents.word.body import BodyReader
from services.documents.word.package import Package


def read_word(data: bytes) -> Document:
    """The body of a .docx file as rich text. Whatever could not be kept is a warning."""
    package = Package(data)
    builder = DocumentBuilder()
    document = builder.finish(BodyReader(package, builder).read())
    if document.lines:
        return document
    has_chunk = any(warning.code == "embedded_chunk" for warning in document.warnings)
    raise refusals.invalid("only_a_chunk" if has_chunk else "blank")
