"""The upload page, and downloads."""

from fastapi import APIRouter, UploadFile
from starlette.responses import Response

from routers.pages.visit import TeacherVisit
from services.files.uploads import download, upload_bytes

router = APIRouter()


@router.get("/upload")
def form(visit: TeacherVisit) -> Response:
    return visit.render("desk/upload.html")


@router.post("/upload")
def submit(visit: TeacherVisit, file: UploadFile) -> Response:
    return visit.redirect(visit.call(upload_bytes, filename=file.filename, data=file.file.read()).view_url)


@router.get("/upload/{sha256}")
def uploaded(visit: TeacherVisit, sha256: str) -> Response:
    return visit.render("desk/upload.html", sha256=sha256, stored=visit.call(download, sha256=sha256))


@router.get("/files/{sha256}")
def serve(visit: TeacherVisit, sha256: str) -> Response:
    stored = visit.call(download, sha256=sha256)
    return visit.send_file(stored.data, name=stored.name, media_type=stored.media_type)
