"""OAuth 2.1 for /mcp: FastMCP's provider, over what `services.accounts.granting` keeps."""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, TypeVar
from urllib.parse import urlencode

from anyio import to_thread
from fastmcp.server.auth import OAuthProvider
from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    AuthorizeError,
    RefreshToken,
    RegistrationError,
    TokenError,
)
from mcp.server.auth.routes import create_protected_resource_routes
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from mcp.shared.auth import OAuthClientInformationFull as Client
from mcp.shared.auth import OAuthToken
from pydantic import AnyHttpUrl
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from routers.challenge import RESOURCE_METADATA, can_offer_oauth, is_mcp_path
from services.accounts import granting
from services.accounts.identity import single_teacher
from services.core.context import NOBODY, Context
from services.core.service import Service
from storage.errors import InvalidInput, NotFound

T = TypeVar("T")
_SERVED = {
    "/.well-known/oauth-authorization-server": ["GET"],
    RESOURCE_METADATA + "{resource:path}": ["GET"],
    "/register": ["POST"],
    "/authorize": ["GET", "POST"],
    "/token": ["POST"],
    "/revoke": ["POST"],
}


class Provider(OAuthProvider):
    """Expiry is judged by the service's clock, so the library is told of none."""

    def __init__(self, ctx: Context) -> None:
        super().__init__(
            base_url=ctx.url(""),
            client_registration_options=ClientRegistrationOptions(enabled=True),
            revocation_options=RevocationOptions(enabled=True),
        )
        self.ctx = ctx

    async def _run(self, function: Callable[..., T], *arguments: Any) -> T:
        return await to_thread.run_sync(partial(function, self.ctx, *arguments))

    async def register_client(self, client_info: Client) -> None:
        try:
            await self._run(granting.register, client_info.model_dump(mode="json", exclude_none=True))
        except InvalidInput as error:
            raise RegistrationError("invalid_client_metadata", error.message) from None

    async def get_client(self, client_id: str) -> Client | None:
        registration = await self._run(granting.find_registration, client_id)
        return _AnyScope.model_validate(registration) if registration else None

    async def authorize(self, client: Client, params: AuthorizationParams) -> str:
        base = self.ctx.url("")
        resource = (params.resource or base).rstrip("/")
        if resource == base:
            resource += "/mcp"
        if not (resource.startswith(base) and is_mcp_path(resource.removeprefix(base))):
            raise AuthorizeError("invalid_target", f"This server grants only {base}/mcp and its views.")
        try:
            asking = await self._run(
                granting.ask_for_consent, client.client_id, resource, params.model_dump(mode="json")
            )
        except InvalidInput as error:
            raise AuthorizeError("invalid_request", error.message) from None
        return self.ctx.url("/consent?" + urlencode({"asking": asking}))

    async def load_authorization_code(
        self, client: Client, authorization_code: str
    ) -> AuthorizationCode | None:
        if (grant := await self._run(granting.find_grant, "code", authorization_code)) is None:
            return None
        own = {"code": authorization_code, "client_id": grant.client_id, "expires_at": math.inf}
        return AuthorizationCode.model_validate(grant.request | own | {"scopes": _scopes(grant)})

    async def load_refresh_token(self, client: Client, refresh_token: str) -> RefreshToken | None:
        grant = await self._run(granting.find_grant, "refresh", refresh_token)
        return (
            RefreshToken(token=refresh_token, client_id=grant.client_id, scopes=_scopes(grant))
            if grant
            else None
        )

    async def load_access_token(self, token: str) -> Any:
        """For revoking. It is the gate that lets a token in."""
        grant = await self._run(granting.find_grant, "access", token)
        return AccessToken(token=token, client_id=grant.client_id, scopes=_scopes(grant)) if grant else None

    async def exchange_authorization_code(
        self, client: Client, authorization_code: AuthorizationCode
    ) -> OAuthToken:
        return await self._exchange("code", authorization_code.code)

    async def exchange_refresh_token(
        self, client: Client, refresh_token: RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        return await self._exchange("refresh", refresh_token.token)

    async def revoke_token(self, token: AccessToken | RefreshToken) -> None:
        await self._run(
            granting.revoke, "refresh" if isinstance(token, RefreshToken) else "access", token.token
        )

    async def _exchange(self, kind: granting.Kind, secret: str) -> OAuthToken:
        if (tokens := await self._run(granting.exchange, kind, secret)) is None:
            raise TokenError("invalid_grant", "It has been used, or its account is disabled.")
        seconds = int(granting.LIVES["access"].total_seconds())
        return OAuthToken(access_token=tokens[0], refresh_token=tokens[1], expires_in=seconds)


class _AnyScope(Client):
    """A token has its user's role, so scopes mean nothing here. Some clients ask for one regardless."""

    def validate_scope(self, requested_scope: str | None) -> list[str] | None:
        return (requested_scope or "").split()


def _scopes(grant: granting.Grant) -> list[str]:
    return list(grant.request["scopes"] or ())


class OAuthEndpoints:
    """The library's handlers know their own address, which without a public one only a request tells."""

    def __init__(self, service: Service) -> None:
        self.service = service
        self.routes = [Route(path, self, methods=methods) for path, methods in _SERVED.items()]
        self._handlers = lru_cache(8)(self._build)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        base = scope["state"]["ctx"].url("")
        alone = await to_thread.run_sync(single_teacher, self.service)
        if alone or not can_offer_oauth(self.service.settings, base):
            raise NotFound("OAuth needs a user, an https TEACHDESK_PUBLIC_URL, and TEACHDESK_OAUTH left on.")
        if (resource := scope["path_params"].get("resource")) is None:
            return await self._handlers(base)[scope["path"]](scope, receive, send)
        if not is_mcp_path(path := resource.rstrip("/") or "/mcp"):
            raise NotFound("OAuth protects /mcp and its views only.")
        [metadata] = create_protected_resource_routes(
            AnyHttpUrl(base + path), [AnyHttpUrl(base)], resource_name="teachdesk"
        )
        return await metadata.app(scope, receive, send)

    def _build(self, base: str) -> dict[str, ASGIApp]:
        return {route.path: route.app for route in Provider(Context(self.service, NOBODY, base)).get_routes()}
