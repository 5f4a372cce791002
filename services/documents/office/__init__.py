"""Formats that LibreOffice turns into .docx: binary Word, RTF, OpenDocument text and web pages.

LibreOffice follows links to other files, so it gets a copy that has none. Binary Word is passed as it is.
"""

import io
import zipfile
from collections.abc import Callable

from services.documents import refusals
from services.documents.office import marks, odt, rtf, web
from services.documents.office.libreoffice import convert
from services.documents.word.package import open_zip

_ENCRYPTED = 1


def to_docx(name: str, data: bytes) -> bytes | None:
    """None if the file is of none of these formats."""
    if data.startswith(refusals.OLE_SIGNATURE):
        _check_binary(data)
        return convert(data, "doc", "MS Word 97")
    if rtf.is_rtf(data):
        return _restored(convert(rtf.without_links(data), "rtf", "Rich Text Format"))
    if odt.is_odt(data):
        return _restored(convert(odt.without_links(data), "odt", "writer8"))
    if web.is_web_page(name, data):
        return _restored(convert(web.without_links(data), "html", "HTML (StarWriter)"), web.restore)
    return None


def _check_binary(data: bytes) -> None:
    import olefile  # type: ignore[import-untyped]

    try:
        with olefile.OleFileIO(io.BytesIO(data)) as container:
            is_word = container.exists("WordDocument") and container.get_size("WordDocument") <= len(data)
            flags = container.openstream("WordDocument").read(12)[11] if is_word else 0
    except Exception as error:  # olefile fails in many ways on damaged input
        raise refusals.invalid("damaged") from error
    if not is_word:
        raise refusals.invalid("other_office")
    if flags & _ENCRYPTED:
        raise refusals.invalid("encrypted")


def _restored(docx: bytes, restore: Callable[[bytes], bytes] = marks.restore) -> bytes:
    file = io.BytesIO()
    with open_zip(docx) as source, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
        for name in source.namelist():
            copy.writestr(name, restore(source.read(name)) if name.endswith(".xml") else source.read(name))
    return file.getvalue()
