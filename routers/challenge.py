"""How a caller without a token is told to get one."""

import re

from starlette.requests import Request

from settings import Settings

RESOURCE_METADATA = "/.well-known/oauth-protected-resource"
_OAUTH_BASE = re.compile(r"https://[\w.:\[\]-]+|http://(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.ASCII)


def can_offer_oauth(settings: Settings, base_url: str) -> bool:
    """OAuth needs https, except on this machine."""
    return settings.oauth and bool(_OAUTH_BASE.fullmatch(base_url))


def is_mcp_path(path: str) -> bool:
    return bool(re.fullmatch(r"/mcp(/[A-Za-z]{1,30})?", path))


def base_url_of(request: Request) -> str:
    return f"{request.url.scheme}://{request.url.netloc}"


def challenge(request: Request, settings: Settings) -> str:
    base, path = settings.public_url or base_url_of(request), request.scope["path"].rstrip("/")
    if is_mcp_path(path) and can_offer_oauth(settings, base):
        return f'Bearer resource_metadata="{base}{RESOURCE_METADATA}{path}"'
    return "Bearer"
