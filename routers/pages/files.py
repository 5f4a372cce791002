"""The upload page, and downloads."""

from fastapi import APIRouter, UploadFile
from starlette.responses import Response

from routers.pages.visit import TeacherVisit
from services.files.uploads import download, load_unused_files, upload_bytes
from services.records.changing import load_record

router = APIRouter()
_PAGE_SIZE = 20


@router.get("/upload")
def form(visit: TeacherVisit, page: int = 1) -> Response:
    paging = {"page": page, "page_size": _PAGE_SIZE}
    return visit.render("desk/upload.html", unused=visit.call(load_unused_files, **paging), **paging)


@router.post("/upload")
def submit(visit: TeacherVisit, file: UploadFile) -> Response:
    return visit.redirect(visit.call(upload_bytes, filename=file.filename, data=file.file.read()).view_url)


@router.get("/upload/{sha256}")
def uploaded(visit: TeacherVisit, sha256: str) -> Response:
    return visit.render(
        "desk/upload.html", sha256=sha256, stored=visit.call(load_record, id=f"upload:{sha256}")
    )


@router.get("/files/{sha256}")
def serve(visit: TeacherVisit, sha256: str) -> Response:
    stored = visit.call(download, sha256=sha256)
    return visit.send_file(stored.data, name=stored.name, media_type=stored.media_type)
