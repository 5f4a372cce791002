from services.admin.checks import Part
from services.core.context import Context
from services.documents.legacy import find_libreoffice


def check(ctx: Context) -> Part:
    if find_libreoffice():
        return Part(status="ok", detail="Binary .doc files are converted")
    return Part(status="missing", detail="Install LibreOffice to read binary .doc files; .docx needs nothing")
