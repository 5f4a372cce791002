"""The zip container of a .docx file: its checks, parts and relationships."""

import io
import posixpath
import zipfile
import zlib
from urllib.parse import unquote

from lxml import etree

from services.core import limits
from services.documents import refusals
from services.documents.word.ooxml import Element
from storage.errors import TooLarge

ZIP_SIGNATURE = b"PK"
# A parsed tree takes about ten times the memory of its XML. A long paper has 2 MB.
XML_BYTES = 50 * limits.MB

_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)
# "Strict" files differ from ordinary ones, for a reader, only in their namespaces.
_STRICT_HOST = b"http://purl.oclc.org/"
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


class Archive:
    """A zip file within the limits. Names are matched in any letter case."""

    def __init__(self, data: bytes) -> None:
        self._zip = open_zip(data)
        self._entries = {entry.filename.replace("\\", "/").lower(): entry for entry in self._zip.infolist()}
        self.names = self._zip.namelist()
        self.repaired: set[str] = set()

    def read(self, name: str | None) -> bytes | None:
        entry = self._entries.get((name or "").lower())
        if entry is None:
            return None
        try:
            # Asking for the declared size bounds the work on an entry that lies about it.
            with self._zip.open(entry) as stream:
                return stream.read(entry.file_size + 1)
        except _ZIP_ERRORS as error:
            raise refusals.invalid("damaged") from error

    def xml(self, name: str | None) -> Element | None:
        entry = self._entries.get((name or "").lower())
        if entry and entry.file_size > XML_BYTES:
            raise TooLarge(
                f"The file's text unzips to over {XML_BYTES // limits.MB} MB. Split the document.",
                zh="文件解压后过大，请拆分。",
            )
        data = self.read(name)
        if not name or not data:
            return None
        if _STRICT_HOST in data:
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


class Package(Archive):
    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self._links: dict[str, dict[str, tuple[str, str]]] = {}
        self.main = self.related("", "officeDocument") or "word/document.xml"
        if self.main.lower() not in self._entries or self.main.startswith(("xl/", "ppt/")):
            raise refusals.invalid("other_office")

    def related(self, part: str, kind: str) -> str | None:
        """The name of the part of one kind (styles, numbering) that `part` refers to."""
        return next((name for found, name in self._relationships(part).values() if found == kind), None)

    def linked(self, part: str, relationship_id: str | None) -> bytes | None:
        """The content behind an r:id. None for a link that leaves the file, which is never followed."""
        _, name = self._relationships(part).get(relationship_id or "", ("", None))
        return self.read(name)

    def _relationships(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and name of each part that `part` refers to, by r:id."""
        if part not in self._links:
            folder, file = posixpath.split(part)
            root = self.xml(posixpath.join(folder, "_rels", f"{file}.rels"))
            self._links[part] = {
                link.get("Id", ""): (
                    link.get("Type", "").rpartition("/")[2],
                    posixpath.normpath(posixpath.join(folder, unquote(link.get("Target", "")))).lstrip("/"),
                )
                for link in ([] if root is None else root.iter("{*}Relationship"))
                if link.get("TargetMode") != "External"
            }
        return self._links[part]


def open_zip(data: bytes) -> zipfile.ZipFile:
    if len(data) > limits.FILE_BYTES:
        raise TooLarge(
            f"The file is over {limits.FILE_BYTES // limits.MB} MB. Compress its pictures.",
            zh="文件过大，请压缩图片。",
        )
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except _ZIP_ERRORS as error:
        raise refusals.invalid("damaged") from error
    entries = archive.infolist()
    if sum(entry.file_size for entry in entries) > limits.UNZIPPED_BYTES:
        raise TooLarge(
            f"The file unzips to over {limits.UNZIPPED_BYTES // limits.MB} MB. Split the document.",
            zh="文件解压后过大，请拆分。",
        )
    if any(entry.flag_bits & 1 for entry in entries):
        raise refusals.invalid("encrypted")
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
        raise refusals.invalid("compression")
    return archive
