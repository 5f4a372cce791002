"""The zip container of a .docx file: its checks, parts and relationships."""

import io
import posixpath
import zipfile
import zlib
from urllib.parse import unquote

from lxml import etree

from services.core import limits
from services.documents.word.ooxml import Element
from storage.errors import InvalidInput, TooLarge

ZIP_SIGNATURE = b"PK"
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
# A parsed tree takes about ten times the memory of its XML. A long paper has 2 MB.
XML_BYTES = 50 * limits.MB

_SAVE_AS = "Open it in Word or WPS and save it as .docx."
_DAMAGED = "The file is cut off or damaged. Upload it again, or save a fresh copy as .docx."
_ENCRYPTED = "The file is protected by a password. Remove the password and save it again."
_FOREIGN = {
    (OLE_SIGNATURE,): f"This is a binary Office file, such as .doc. {_SAVE_AS}",
    (b"%pdf",): "This is a PDF, not a Word file. Use the paper's .docx.",
    (b"{\\rtf",): f"This is an RTF file. {_SAVE_AS}",
    (b"<html", b"<!doctype", b"<?xml", b"mime-version"): f"This is a web page or XML file. {_SAVE_AS}",
    (b"\x89png", b"\xff\xd8\xff", b"gif8"): "This is a picture, not a Word file. Use the paper's .docx.",
    (b"rar!", b"7z\xbc\xaf"): "This is an archive. Unpack it and use the .docx inside.",
}
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)
# "Strict" files differ from ordinary ones, for a reader, only in their namespaces.
_STRICT = {
    f"http://purl.oclc.org/ooxml/{family}/{name}": f"http://schemas.openxmlformats.org/{family}/2006/{name}"
    for family, name in [
        ("wordprocessingml", "main"),
        ("officeDocument", "math"),
        ("officeDocument", "relationships"),
        ("drawingml", "main"),
        ("drawingml", "wordprocessingDrawing"),
    ]
}


def describe_foreign(data: bytes) -> str | None:
    """What to tell the sender, if the content is a known format other than .docx."""
    if data.startswith(OLE_SIGNATURE) and "EncryptedPackage".encode("utf-16-le") in data:
        return _ENCRYPTED
    head = data[:256].removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    return next((advice for signatures, advice in _FOREIGN.items() if head.startswith(signatures)), None)


class Package:
    def __init__(self, data: bytes) -> None:
        self._zip = _open(data)
        self._entries = {entry.filename.replace("\\", "/").lower(): entry for entry in self._zip.infolist()}
        self.repaired: set[str] = set()
        self.main = self.related("", "officeDocument") or "word/document.xml"
        if self.main.lower() not in self._entries or self.main.startswith(("xl/", "ppt/")):
            raise InvalidInput(
                "This is a zip archive, spreadsheet or presentation with no Word document in it. "
                "Use the paper's .docx."
            )
        self._targets: dict[str, dict[str, str]] = {}

    def read(self, name: str | None) -> bytes | None:
        entry = self._entries.get((name or "").lower())
        if entry is None:
            return None
        try:
            # Asking for the declared size bounds the work on an entry that lies about it.
            with self._zip.open(entry) as stream:
                return stream.read(entry.file_size + 1)
        except _ZIP_ERRORS as error:
            raise InvalidInput(_DAMAGED) from error

    def xml(self, name: str | None) -> Element | None:
        entry = self._entries.get((name or "").lower())
        if entry and entry.file_size > XML_BYTES:
            raise TooLarge(f"The file's text unzips to over {XML_BYTES // limits.MB} MB. Split the document.")
        data = self.read(name)
        if not name or not data:
            return None
        for strict, ordinary in _STRICT.items():
            data = data.replace(f'"{strict}"'.encode(), f'"{ordinary}"'.encode())
        parser = etree.XMLParser(
            recover=True, resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
        )
        try:
            root: Element | None = etree.fromstring(data, parser)
        except etree.XMLSyntaxError:
            return None
        if parser.error_log.filter_from_fatals():
            self.repaired.add(name)
        return root

    def related(self, part: str, kind: str) -> str | None:
        """The name of the part of one kind (styles, numbering) that `part` refers to."""
        return next((name for _, found, name in self._relationships(part) if found == kind), None)

    def linked(self, part: str, relationship_id: str | None) -> bytes | None:
        """The content behind an r:id. None for a link that leaves the file, which is never followed."""
        if part not in self._targets:
            self._targets[part] = {key: name for key, _, name in self._relationships(part)}
        return self.read(self._targets[part].get(relationship_id or ""))

    def _relationships(self, part: str) -> list[tuple[str, str, str]]:
        folder, file = posixpath.split(part)
        root = self.xml(posixpath.join(folder, "_rels", f"{file}.rels"))
        return [
            (
                link.get("Id", ""),
                link.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, unquote(link.get("Target", "")))).lstrip("/"),
            )
            for link in ([] if root is None else root.iter("{*}Relationship"))
            if link.get("TargetMode") != "External"
        ]


def _open(data: bytes) -> zipfile.ZipFile:
    if len(data) > limits.FILE_BYTES:
        raise TooLarge(f"The file is over {limits.FILE_BYTES // limits.MB} MB. Compress its pictures.")
    if not data.strip():
        raise InvalidInput("The file is empty. Upload it again.")
    if not data.startswith(ZIP_SIGNATURE):
        raise InvalidInput(describe_foreign(data) or f"This is not a Word file. {_SAVE_AS}")
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except _ZIP_ERRORS as error:
        raise InvalidInput(_DAMAGED) from error
    entries = archive.infolist()
    if sum(entry.file_size for entry in entries) > limits.UNZIPPED_BYTES:
        raise TooLarge(
            f"The file unzips to over {limits.UNZIPPED_BYTES // limits.MB} MB. Split the document."
        )
    if any(entry.flag_bits & 1 for entry in entries):
        raise InvalidInput(_ENCRYPTED)
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
        raise InvalidInput(f"The file is compressed in a way that Word does not use. {_SAVE_AS}")
    return archive
