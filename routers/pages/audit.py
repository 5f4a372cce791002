"""The audit trail, for the admin."""

from fastapi import APIRouter
from starlette.responses import Response

from routers.pages.visit import AdminVisit
from services.admin.trail import list_audit_entries

router = APIRouter()
_PAGE_SIZE = 50


@router.get("/audit")
def trail(visit: AdminVisit, keyword: str = "", page: int = 1) -> Response:
    found = visit.call(list_audit_entries, keyword=keyword, page=page, page_size=_PAGE_SIZE)
    return visit.render("desk/audit.html", found=found, keyword=keyword, page=page, page_size=_PAGE_SIZE)
