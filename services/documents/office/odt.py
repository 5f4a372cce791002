"""OpenDocument text without anything that points outside its package."""

import base64
import binascii
import io
import posixpath
import zipfile

from lxml import etree

from services.documents import refusals
from services.documents.office import marks
from services.documents.word.ooxml import Element, remove
from services.documents.word.package import Archive

_TYPE = b"application/vnd.oasis.opendocument.text"
_HREF = "{http://www.w3.org/1999/xlink}href"
# A linked section keeps the text that it last showed.
_LINKING = (
    "section-source", "table-source", "cell-range-source", "dde-source", "dde-connection-decls", "dde-links",
    "scripts", "script", "event-listeners", "forms", "font-face-src", "database-source-sql",
)  # fmt: skip
_SHOWN = ("image", "object", "object-ole", "floating-frame", "plugin", "applet")
_PARTS = ("content.xml", "styles.xml", "manifest.xml")


def is_odt(data: bytes) -> bool:
    return data.startswith(b"PK") and (Archive(data).read("mimetype") or b"").startswith(_TYPE)


def without_links(data: bytes) -> bytes:
    archive = Archive(data)
    if b"encryption-data" in (archive.read("META-INF/manifest.xml") or b""):
        raise refusals.invalid("encrypted")
    parts = {name: archive.xml(name) for name in archive.names if posixpath.basename(name) in _PARTS}
    if parts.get("content.xml") is None or archive.repaired:
        raise refusals.invalid("damaged")
    contents = ((name, archive.read(name) or b"") for name in archive.names if name not in parts)
    # An OLE object is passed on unopened: it may be a MathType equation.
    files = {
        name: content
        for name, content in contents
        if marks.is_closed_picture(content) or content.startswith(refusals.OLE_SIGNATURE)
    }
    inside = {*files, *map(posixpath.dirname, parts)} - {""}
    for name, root in parts.items():
        if root is not None:
            _unlink(root, posixpath.dirname(name), inside)
            files[name] = etree.tostring(root, encoding="utf-8", xml_declaration=True)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as copy:
        for name, content in ({"mimetype": _TYPE} | files).items():
            copy.writestr(name, content)
    return file.getvalue()


def _unlink(root: Element, folder: str, inside: set[str]) -> None:
    etree.strip_elements(root, etree.Entity, *("{*}" + name for name in _LINKING), with_tail=False)
    for element in list(root.iter("{*}*")):
        name, target = etree.QName(element).localname, element.get(_HREF)
        path = posixpath.normpath(posixpath.join(folder, target or ""))
        linked = target is not None and (
            path not in inside or ":" in target or ".." in target or "%" in target
        )
        if name in _SHOWN and (linked or name in _SHOWN[3:] or _holds_other_data(element)):
            _leave_out(element)
        elif name == "binary-data" and not _is_safe(element):
            element.text = ""
        elif linked:
            del element.attrib[_HREF]


def _holds_other_data(element: Element) -> bool:
    return not all(map(_is_safe, element.iterchildren("{*}binary-data")))


def _is_safe(binary: Element) -> bool:
    try:
        data = base64.b64decode(binary.text or "")
    except (binascii.Error, ValueError):
        return False
    return marks.is_closed_picture(data) or data.startswith(refusals.OLE_SIGNATURE)


def _leave_out(shown: Element) -> None:
    """A frame may hold several forms of one picture. When the last goes, a mark takes the frame's place."""
    frame = shown.getparent()
    remove(shown)
    if frame is None or etree.QName(frame).localname != "frame":
        return
    if not any(etree.QName(other).localname in _SHOWN for other in frame.iterchildren("*")):
        in_text = next(frame.iterancestors("{*}p", "{*}h"), None) is not None
        frame[:] = []
        frame.attrib.clear()
        frame.tag = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}" + ("span" if in_text else "p")
        frame.text = marks.LOST_PICTURE
