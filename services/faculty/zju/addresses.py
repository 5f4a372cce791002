"""Homepage addresses, and the signature that the search asks of every visitor."""

import hashlib
import re
from collections.abc import Mapping

from settings import Settings
from storage.errors import InvalidInput

ALIAS = re.compile(r"[A-Za-z0-9_]{1,25}")
_HOSTS = ("person.zju.edu.cn", "mypage.zju.edu.cn")
_LINK = re.compile(
    rf"(?:https?://)?([^/]+)/+(?:person/+)?(?:en/+)?({ALIAS.pattern})(?:/-?\d+\.html|/)?(?:[?#].*)?"
)
_NOT_TEACHERS = ("index", "person", "en", "server")


def alias_of(reference: str, settings: Settings) -> str:
    """Nothing but an alias is kept of a caller's address, so no request goes where a caller says."""
    link = _LINK.fullmatch(reference)
    on_site = link and link[1].lower() in (*_HOSTS, settings.zju_base_url.partition("://")[2])
    alias = link[2] if link and on_site else reference
    if not ALIAS.fullmatch(alias) or alias in _NOT_TEACHERS:
        raise InvalidInput(
            f"teacher_ref must be a homepage on {_HOSTS[0]}, or its last part (letters, digits and _). "
            "To find a teacher by name, use search_teachers."
        )
    return alias


def signature(salt: str, path: str, params: Mapping[str, object], timestamp: int) -> str:
    pairs = "".join(f"{key}{params[key]}" for key in sorted(params))
    signed = f"{salt}{path.removeprefix('/server')}{pairs}{timestamp} {salt}"
    return hashlib.md5(signed.encode(), usedforsecurity=False).hexdigest()
