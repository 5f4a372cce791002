"""The home page: each area's card, and the settings to paste into an MCP client."""

import json
from collections.abc import Callable

from fastapi import APIRouter
from starlette.responses import Response

from routers.pages.visit import TeacherVisit
from services.papers.loading import load_papers
from services.schedule.changes.boards import load_awaiting_review, load_todays_lessons
from services.schedule.choices import load_first_steps
from services.schedule.reminders import list_reminders
from services.schedule.timetable import wording
from services.schedule.timetable.scheduling import UNLIMITED

router = APIRouter()
CARDS: dict[str, Callable[..., object]] = {
    "schedule/today_card.html": load_todays_lessons,
    "schedule/awaiting_card.html": load_awaiting_review,
    "office/reminders_card.html": list_reminders,
    "bank/home_card.html": load_papers,
}
_ARGUMENTS: dict[object, dict[str, int]] = {list_reminders: {"limit": 8}}
VIEW_LABELS = {
    "schedule": "家长调课",
    "office": "教务",
    "data": "题库与讲义",
    "prep": "备课与组卷",
    "exam": "成绩分析与讲评",
    "cards": "答题卡与阅卷",
    "variant": "举一反三",
    "classics": "古籍",
    "literature": "文献",
    "faculty": "导师主页",
}


@router.get("/")
def home(visit: TeacherVisit) -> Response:
    cards = [
        (template, visit.call(loader, **_ARGUMENTS.get(loader, {}))) for template, loader in CARDS.items()
    ]
    server: dict[str, object] = {"type": "http", "url": visit.ctx.url("/mcp/desk")}
    if not visit.ctx.actor.builtin:
        server["headers"] = {"Authorization": "Bearer <你的令牌>"}
    return visit.render(
        "desk/home.html",
        cards=cards,
        steps=visit.call(load_first_steps),
        words=wording,
        unlimited=UNLIMITED,
        today=visit.ctx.today(),
        demo=visit.ctx.settings.demo,
        mcp_url=visit.ctx.url("/mcp"),
        client_settings=json.dumps({"mcpServers": {"teachdesk": server}}, ensure_ascii=False, indent=2),
        views=VIEW_LABELS,
    )
