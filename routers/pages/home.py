"""The home page: each area's card, and the settings to paste into an MCP client."""

import json

from fastapi import APIRouter
from starlette.responses import Response

from routers.pages.visit import TeacherVisit
from services.core.discovery import modules_with

router = APIRouter()
NAV = [(0, "首页", "/")]
VIEW_LABELS = {
    "schedule": "家长调课",
    "office": "教务",
    "data": "题库与讲义",
    "prep": "备课与组卷",
    "variant": "举一反三",
    "classics": "古籍",
    "literature": "文献",
    "faculty": "导师主页",
}


@router.get("/")
def home(visit: TeacherVisit) -> Response:
    entries = [entry for module in modules_with("HOME", "routers.pages") for entry in module.HOME]
    cards = [(template, visit.call(loader)) for _, template, loader in sorted(entries, key=lambda e: e[0])]
    server: dict[str, object] = {"type": "http", "url": visit.ctx.url("/mcp")}
    if not visit.ctx.actor.builtin:
        server["headers"] = {"Authorization": "Bearer <你的令牌>"}
    return visit.render(
        "desk/home.html",
        cards=cards,
        today=visit.ctx.today(),
        demo=visit.ctx.settings.demo,
        mcp_url=visit.ctx.url("/mcp"),
        client_settings=json.dumps({"mcpServers": {"teachdesk": server}}, ensure_ascii=False, indent=2),
        views=VIEW_LABELS,
    )
