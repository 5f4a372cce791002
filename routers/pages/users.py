"""The admin's page of accounts."""

from typing import Annotated

from fastapi import APIRouter, Form
from starlette.responses import Response

from routers.pages.visit import AdminVisit, Visit
from services.accounts import users
from services.core.names import fold
from storage.errors import Conflict

router = APIRouter()
Typed = Annotated[str, Form()]


@router.get("/accounts")
def accounts(visit: AdminVisit) -> Response:
    return visit.render("accounts/list.html", users=visit.call(users.list_users))


@router.post("/accounts")
def add(visit: AdminVisit, name: Typed = "", role: Typed = "") -> Response:
    if visit.ctx.actor.builtin and role != "admin":
        raise Conflict(
            "The first user must be an admin.", zh="请先建管理员账号，否则就没有人能再打开这一页了。"
        )
    return _token_page(visit, visit.call(users.add_user, name=name, role=role))


@router.post("/accounts/token")
def renew(visit: AdminVisit, name: Typed = "") -> Response:
    return _token_page(visit, visit.call(users.renew_token, name=name))


@router.post("/accounts/password")
def password(visit: AdminVisit, name: Typed = "", password: Typed = "") -> Response:
    user = visit.call(users.set_password, name=name, password=password)
    if _is_caller(visit, name):  # and so is signed out
        return visit.render("desk/sign_in.html", username=user.name, back="/accounts")
    return visit.done(f"已设置{user.name}的密码。", "/accounts")


@router.post("/accounts/state")
def switch(visit: AdminVisit, name: Typed = "", disabled: Typed = "") -> Response:
    if _is_caller(visit, name):
        raise Conflict("An admin cannot disable their own account here.", zh="不能停用自己的账号。")
    user = visit.call(users.set_disabled, name=name, disabled=bool(disabled))
    return visit.done(f"已{'停用' if disabled else '启用'}{user.name}。", "/accounts")


def _is_caller(visit: Visit, name: str) -> bool:
    return fold(name) == fold(visit.ctx.actor.name)


def _token_page(visit: Visit, user: users.User) -> Response:
    """Drawn at once: the caller's own sign-in may just have ended."""
    return visit.render("accounts/token.html", user=user)
