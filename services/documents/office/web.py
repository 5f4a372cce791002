"""A web page or web archive (MHTML) as plain HTML that holds its pictures and links to nothing."""

import base64
import binascii
import email
import posixpath
import re
from contextlib import suppress
from pathlib import PurePath
from urllib.parse import unquote

from services.documents import refusals
from services.documents.office import marks

_PAGE = re.compile(
    r"(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*+<(?:!doctype\s+html|html|head|body|meta)\b", re.I | re.S
)
_ARCHIVE = re.compile(r"(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?mime-version:", re.I)
_SUFFIXES = (".doc", ".htm", ".html")
# Word keeps a field's code, which may be a formula, in a comment.
_FIELD_COMMENT = re.compile(r"<!--\[if supportFields\]>((?:(?!<!--).)*?)<!\[endif\]-->", re.S)
_FIELD_MARKS = {"begin": marks.FIELD_BEGIN, "separator": marks.FIELD_RESULT, "end": marks.FIELD_END}
_FIELD_STYLE = re.compile(r"mso-element:\s*field-(begin|separator|end)")
_ATTRIBUTES = {"style", "align", "border", "colspan", "rowspan", "start", "type", "value", "face", "size"}
_STYLES = {
    "font-family", "font-size", "font-style", "font-weight", "text-decoration", "text-align", "text-indent",
    "margin-left", "display", "border", "border-top", "border-right", "border-bottom", "border-left",
    "width", "height",
}  # fmt: skip
_MOVED = re.compile(rb'<w:position w:val="(-?)[1-9]\d*"/>')
_AS_TAGS = {
    "sup": re.compile(r"vertical-align:\s*super", re.I),
    "sub": re.compile(r"vertical-align:\s*sub", re.I),
}


def is_web_page(name: str, data: bytes) -> bool:
    head = _head(data)
    fragment = (
        head.startswith("<") and not head.startswith("<?xml") and PurePath(name).suffix.lower() in _SUFFIXES
    )
    return bool(fragment or _PAGE.match(head) or _ARCHIVE.match(head))


def _head(data: bytes) -> str:
    wide = data.startswith((b"\xff\xfe", b"\xfe\xff"))
    return data[:2048].decode("utf-16" if wide else "utf-8-sig", errors="replace").lstrip()


def without_links(data: bytes) -> bytes:
    import nh3
    from bs4 import BeautifulSoup

    page, files = _unpacked(data) if _ARCHIVE.match(_head(data)) else (data, {})
    soup = BeautifulSoup(_FIELD_COMMENT.sub(r"\1", _decoded(page)), "lxml")
    for formula in soup.find_all(["math", "m:omath"]):
        for notes in formula.find_all("annotation"):
            notes.extract()
        formula.replace_with(marks.LOST_FORMULA + " ".join(formula.get_text().split()))
    for tag in soup.find_all(style=True):
        style = str(tag["style"])
        if boundary := _FIELD_STYLE.search(style):
            tag.insert_before(_FIELD_MARKS[boundary[1]])
        for name, pattern in _AS_TAGS.items():
            if tag.name == "span" and pattern.search(style):
                tag.name = name
        if re.search(r"url|\\", style, re.I):
            tag["style"] = ";".join(part for part in style.split(";") if not re.search(r"url|\\", part, re.I))
    for tag in soup.find_all(["img", "v:imagedata", "svg", "canvas", "iframe", "object", "embed"]):
        picture = _picture(str(tag.get("src", "")), files)
        if marks.is_closed_picture(picture):
            tag.name, tag["src"] = "img", "data:image/png;base64," + base64.b64encode(picture).decode()
        else:
            tag.insert_before(marks.LOST_PICTURE)
            tag.name = "span"
    body = nh3.clean(
        str(soup),
        tags=nh3.ALLOWED_TAGS - {"a", "area", "map"} | {"font"},
        clean_content_tags={"script", "style", "title", "xml"},
        attributes={"*": _ATTRIBUTES, "img": {"src", "width", "height"}},
        filter_style_properties=_STYLES,
        url_schemes={"data"},
        url_relative="deny",
    )
    return f'<html><head><meta charset="utf-8"></head><body>{body}</body></html>'.encode("utf-8-sig")


def restore(xml: bytes) -> bytes:
    """LibreOffice writes a page's sup and sub as text that is moved up or down."""
    return _MOVED.sub(
        lambda moved: b'<w:vertAlign w:val="%sscript"/>' % (b"sub" if moved[1] else b"super"),
        marks.restore(xml),
    )


def _unpacked(archive: bytes) -> tuple[bytes, dict[str, bytes]]:
    """The page, and the archive's files by address and by content id."""
    page, files = None, {}
    for part in email.message_from_bytes(archive.removeprefix(b"\xef\xbb\xbf").lstrip()).walk():
        content = part.get_payload(decode=True)
        if not isinstance(content, bytes):
            continue
        if page is None and part.get_content_type() == "text/html":
            page = content
        address = unquote(str(part.get("Content-Location", ""))).strip().replace("\\", "/")
        files[address] = files["cid:" + str(part.get("Content-ID", "")).strip("<> ")] = content
    if page is None:
        raise refusals.invalid("damaged")
    return page, files


def _decoded(page: bytes) -> str:
    from bs4.dammit import EncodingDetector, UnicodeDammit

    # Pages that declare GB2312 use all of its larger successor.
    declared = EncodingDetector.find_declared_encoding(page, is_html=True) or "gb"
    encodings = ["utf-8", "gb18030" if declared.startswith("gb") else declared]
    return UnicodeDammit(page, is_html=True, user_encodings=encodings).unicode_markup or ""


def _picture(source: str, files: dict[str, bytes]) -> bytes:
    if source.startswith("data:"):
        with suppress(binascii.Error, ValueError):
            return base64.b64decode(unquote(source.partition(",")[2]) + "==")
    address = unquote(source).replace("\\", "/")
    ending = "/" + posixpath.normpath(address).lstrip("./")
    relative = (content for name, content in files.items() if name.endswith(ending))
    return files.get(address) or next(relative, b"") if address else b""
