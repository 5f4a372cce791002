"""The three requests that the site answers: a search, a homepage, and one of its sections."""

import json
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl

from services.core.context import Context
from services.faculty.blocks import to_blocks
from services.faculty.errors import TeacherNotFound
from services.faculty.schemas import Blocks, Directory, Homepage, ListedTeacher
from services.faculty.zju.addresses import ALIAS, signature
from services.faculty.zju.homepage import UID, Visit, read_homepage
from services.fetching.client import Reply, Site, open_site
from services.fetching.errors import (
    UpstreamBlocked,
    UpstreamFormatChanged,
    UpstreamRateLimited,
    UpstreamRefused,
)
from services.fetching.pacing import Manners
from settings import Settings

_NAME = "The faculty site"
_SEARCH = "/server/api/front/psons/search"
_BOT_CHECKS = ("请验证以继续访问", "asValidate", "Access denied")
_AS_ITS_SCRIPT = {"X-Requested-With": "XMLHttpRequest"}  # what the site's own pages send for JSON
_FINGERPRINT_ONLY = 3 * 1024


@dataclass
class FacultySite:
    settings: Settings
    site: Site
    visits: dict[str, Visit] = field(default_factory=dict)

    def search(self, query: str, fulltext: bool, page: int, size: int) -> Directory:
        settings = self.settings
        path = settings.zju_fulltext_path if fulltext and settings.zju_fulltext_path else _SEARCH
        asked = parse_qsl(settings.zju_fulltext_params if fulltext else "q={query}")
        params = {"size": size, "page": page, "lang": "cn"} | {
            key: text.replace("{query}", query) for key, text in asked
        }
        now = int(time.time() * 1000)
        headers = _AS_ITS_SCRIPT | {
            "appKey": settings.zju_app_key,
            "timestamp": str(now),
            "sign": signature(settings.zju_salt, path, params, now),
        }
        reply = self.site.get(settings.zju_base_url + path, params, headers)
        if reply.status in (400, 401):
            raise UpstreamFormatChanged(
                f"{_NAME} refused the signature. Check ZJU_MCP_APP_KEY, ZJU_MCP_SALT and the clock."
            )
        data = _data(reply)
        try:
            return _directory(data, page, size)
        except (LookupError, TypeError, ValueError, AttributeError):
            raise UpstreamFormatChanged(
                f"{_NAME}'s search no longer answers with a list of teachers."
            ) from None

    def homepage(self, alias: str) -> Homepage:
        reply = self.site.get(f"{self.settings.zju_base_url}/{alias}")
        has_uid = bool(UID.search(reply.text))  # a good page carries the bot check's script too
        if reply.status in (404, 410):
            raise TeacherNotFound(f"There is no homepage {alias!r}. Find the teacher with search_teachers.")
        _check(reply, is_content=has_uid)
        if "主页暂未开放" in reply.text:
            raise TeacherNotFound(f"The teacher at {alias!r} has not published a Chinese homepage.")
        self.visits[alias] = read_homepage(reply.text)
        return self.visits[alias].homepage

    def section(self, alias: str, section_id: str) -> Blocks:
        """After `homepage`, whose signature and cookies it needs."""
        visit, base = self.visits[alias], self.settings.zju_base_url
        if visit.column_path is None:
            raise UpstreamFormatChanged("The homepage no longer says where its sections are read from.")
        params = {"column_id": section_id, "pageUid": visit.homepage.teacher.uid, "type": 1}
        headers = _AS_ITS_SCRIPT | {"Referer": f"{base}/{alias}"}
        data = _data(self.site.get(base + visit.column_path, params, headers))
        fragment = data.get("content") or data.get("summary") or ""
        if not isinstance(fragment, str) or not data.keys() & {"content", "summary"}:
            raise UpstreamFormatChanged("The section's reply holds no content.")
        try:
            return Blocks(
                blocks=to_blocks(fragment.encode(errors="replace").decode(), section_id, f"{base}/{alias}")
            )
        except RecursionError:
            raise UpstreamFormatChanged("The section's HTML is nested too deeply to read.") from None


@contextmanager
def open_faculty_site(ctx: Context) -> Iterator[FacultySite]:
    settings = ctx.settings
    manners = Manners(
        _NAME,
        settings.zju_request_interval,
        settings.zju_concurrency,
        settings.zju_request_timeout,
        settings.zju_retries,
        settings.zju_max_response_bytes,
    )
    with open_site(ctx, manners, settings.zju_call_timeout) as site:
        yield FacultySite(settings, site)


def _check(reply: Reply, *, is_content: bool) -> None:
    text = reply.text
    only_script = "frms-fingerprint" in text and len(text.encode()) < _FINGERPRINT_ONLY
    if reply.status == 429:
        raise UpstreamRateLimited(f"{_NAME} asks for fewer requests. Try again in a few minutes.")
    if reply.status == 403 or (not is_content and (only_script or any(sign in text for sign in _BOT_CHECKS))):
        raise UpstreamBlocked(
            f"{_NAME} answered with a bot check. Do not work around it: try later, or use a browser."
        )
    if reply.status != 200:
        raise UpstreamRefused(f"{_NAME} answered HTTP {reply.status}.")


def _data(reply: Reply) -> dict[str, Any]:
    try:
        body = json.loads(reply.text[reply.text.index("{") :])  # a notice may come before the JSON
    except (ValueError, RecursionError):
        body = {}
    data = body.get("data")
    _check(reply, is_content=isinstance(data, dict))
    if not isinstance(data, dict) or (
        str(body.get("code", 200)) not in ("200", "0", "1") and not data.get("content")
    ):
        raise UpstreamFormatChanged(f"{_NAME} did not answer with the JSON that it used to.")
    return data


def _directory(data: dict[str, Any], page: int, size: int) -> Directory:
    items = [
        ListedTeacher(
            teacher_ref=alias if ALIAS.fullmatch(alias := str(item.get("mapping_name") or "")) else None,
            name=item["cn_name"],
            department=item.get("college_name") or None,
            title=item.get("work_title_name") or None,
        )
        for item in data["content"]
    ]
    total, pages = data.get("totalElements"), data.get("totalPages")
    if pages is None and total is not None:
        pages = math.ceil(int(total) / size)
    has_next = len(items) == size if pages is None else page + 1 < int(pages)
    return Directory(items=items, total_elements=total, total_pages=pages, has_next=has_next)
