"""Reading .docx files."""

from services.documents.draft import Draft
from services.documents.model import Document
from services.documents.word.body import BodyReader
from services.documents.word.package import Package
from storage.errors import InvalidInput


def read_word(data: bytes) -> Document:
    """The body of a .docx file as rich text. Whatever could not be kept is a warning."""
    package = Package(data)
    draft = Draft()
    document = draft.finish(BodyReader(package, draft).read())
    if document.text:
        return document
    if any(warning.code == "embedded_chunk" for warning in document.warnings):
        raise InvalidInput(
            "The body is only an embedded web page (altChunk). "
            "Open the file in Word and save it again, which turns that into ordinary text."
        )
    raise InvalidInput("The Word file holds no text, formula or picture. Check that it is the right file.")
