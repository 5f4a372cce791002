from services.admin.checks import Part
from services.core.context import Context
from services.documents.office.libreoffice import find_libreoffice


def check(ctx: Context) -> Part:
    if find_libreoffice():
        return Part(status="ok", detail=".doc, RTF, ODT and web pages are converted")
    return Part(status="missing", detail="Install LibreOffice to read .doc, RTF and ODT; .docx needs nothing")
