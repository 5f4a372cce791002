"""The one way in: tell a file's format from its content and read it."""

from pathlib import PurePath

from services.core import limits
from services.documents.model import Document
from services.documents.word import read_word
from services.documents.word.package import ZIP_SIGNATURE, describe_foreign
from storage.errors import InvalidInput, TooLarge

BINARY_SUFFIXES = {".docx", ".docm", ".doc", ".wps", ".pdf"}


def read_document(name: str, data: bytes) -> Document:
    """Read a Word file, or plain text that is taken to be rich text already."""
    try:
        if data.startswith(ZIP_SIGNATURE) or not data.strip() or describe_foreign(data):
            return read_word(data)
        if PurePath(name).suffix.lower() in BINARY_SUFFIXES:
            raise InvalidInput(
                "The content is not what the name says: the file was renamed or is damaged. "
                "Open it in Word or WPS and save it as .docx, or name a text file .txt."
            )
        return _read_text(data)
    except (InvalidInput, TooLarge) as error:
        raise type(error)(f"{name}: {error.message}") from error


def _read_text(data: bytes) -> Document:
    from charset_normalizer import from_bytes

    if len(data) > limits.JSON_BYTES:
        raise TooLarge(f"The text is over {limits.JSON_BYTES // limits.MB} MB. Split it into several files.")
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "gb18030"]).best()
    if match is None or "\0" in str(match):
        raise InvalidInput("This is neither a Word file nor text. Save it as .docx or as UTF-8 text.")
    return Document("\n".join(str(match).splitlines()))
