"""Importing a roster or a timetable: the file, a preview, then the import."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Response, UploadFile

from routers.pages.bank_forms import upload
from routers.pages.office_parts import Field, render
from routers.pages.visit import TeacherVisit
from services.schedule.choices import load_choices
from services.schedule.people.roster import import_roster
from services.schedule.sheet.importing import import_timetable

router = APIRouter()
Text = Annotated[str, Form()]


@router.get("/imports/roster")
def roster_form(visit: TeacherVisit, class_id: str = "") -> Response:
    return render(visit, "import_roster", class_id=class_id, choices=visit.call(load_choices))


@router.post("/imports/roster")
def send_roster(visit: TeacherVisit, file: UploadFile, class_id: Text = "") -> Response:
    handle = upload(visit, file)
    # A file that cannot be read is refused here, at its form.
    visit.call_quietly(import_roster, file=handle, class_id=class_id or None, dry_run=True)
    return visit.redirect("/imports/roster/preview?" + urlencode({"handle": handle, "class_id": class_id}))


@router.get("/imports/roster/preview")
def preview_roster(visit: TeacherVisit, handle: str = "", class_id: str = "") -> Response:
    result = visit.call_quietly(import_roster, file=handle, class_id=class_id or None, dry_run=True)
    return render(visit, "roster_preview", result=result, handle=handle, class_id=class_id)


@router.post("/imports/roster/confirm")
def confirm_roster(visit: TeacherVisit, handle: Field = None, class_id: Field = None) -> Response:
    result = visit.call_quietly(import_roster, file=handle, class_id=class_id)
    left = f"有 {len(result.skipped)} 行没有导入。" if result.skipped else ""
    return visit.done(
        f"名单已导入：新增 {result.created} 人，更新 {result.updated} 人。{left}", result.view_url
    )


@router.get("/imports/timetable")
def timetable_form(visit: TeacherVisit) -> Response:
    return render(visit, "import_timetable")


@router.post("/imports/timetable")
def send_timetable(
    visit: TeacherVisit, file: UploadFile, start: Text = "", end: Text = "", in_holidays: Text = ""
) -> Response:
    term = {"start": start, "end": end}
    handle = upload(visit, file)
    visit.call_quietly(import_timetable, file=handle, dry_run=True, **term)
    query = urlencode(term | {"handle": handle, "in_holidays": in_holidays})
    return visit.redirect(f"/imports/timetable/preview?{query}")


@router.get("/imports/timetable/preview")
def preview_timetable(
    visit: TeacherVisit, handle: str = "", start: str = "", end: str = "", in_holidays: str = ""
) -> Response:
    term = {"start": start, "end": end}
    result = visit.call_quietly(
        import_timetable, file=handle, skip_holidays=not in_holidays, dry_run=True, **term
    )
    given = term | {"handle": handle, "in_holidays": in_holidays}
    return render(visit, "timetable_preview", result=result, given=given)


@router.post("/imports/timetable/confirm")
def confirm_timetable(
    visit: TeacherVisit,
    handle: Field = None,
    start: Field = None,
    end: Field = None,
    in_holidays: Field = None,
    force: Field = None,
) -> Response:
    result = visit.call_quietly(
        import_timetable, file=handle, start=start, end=end, skip_holidays=not in_holidays, force=bool(force)
    )
    left_out = len(result.skipped) + (0 if force else len(result.conflicts))
    text = f"课表已导入：新建 {len(result.classes_created)} 个班级，排课 {result.created} 节。"
    return visit.done(text + (f"有 {left_out} 处没有导入。" if left_out else ""), result.view_url)
