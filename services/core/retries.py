"""For writes whose retry looks like a second, equal act: a purchase, a namesake."""

import hashlib
from collections.abc import Callable
from datetime import timedelta
from typing import Annotated, TypeVar

from pydantic import Field
from pydantic_core import to_json

from services.core.context import Context
from services.core.schemas import Model
from storage.audit import RememberedCall, list_remembered
from storage.errors import Conflict

KEYLESS_WINDOW = timedelta(minutes=10)
KEYLESS = "arguments:"
R = TypeVar("R", bound=Model)

Key = Annotated[
    str | None,
    Field(
        max_length=200,
        description="Any text that names this act, such as a receipt number. Repeating a call with its key "
        "changes nothing; an equal act that is really a second one needs a new key.",
    ),
]


def once(ctx: Context, key: str | None, arguments: object, result: type[R], act: Callable[[], R]) -> R:
    """Run `act`, unless this call was already made. `arguments` is anything that pydantic can serialise."""
    ctx.lock("retries")
    digest = hashlib.sha256(to_json(arguments)).hexdigest()
    identity = {
        "actor_id": ctx.actor.id,
        "action": ctx.action,
        "key": f"key:{key}" if key else KEYLESS + digest,
    }
    earlier = ctx.db.get(RememberedCall, identity)
    if earlier and key:
        if earlier.arguments_digest != digest:
            raise Conflict(
                f"The key {key!r} was used with other arguments. A new act needs a new key.",
                zh="这个收据号或这张表单已经登记过别的内容。要另记一笔，请换一个号，或再提交一次。",
            )
        return result.model_validate(earlier.result)
    if earlier and ctx.now() - earlier.at < KEYLESS_WINDOW:
        raise Conflict(
            f"The same call succeeded at {earlier.at.astimezone(ctx.zone):%H:%M:%S} and gave "
            f"{to_json(earlier.result).decode()[:300]}. If this is really a second one, send it with a `key`."
        )
    outcome = act()
    stored = outcome.model_dump(mode="json")
    ctx.db.merge(RememberedCall(**identity, arguments_digest=digest, result=stored, at=ctx.now()))
    return outcome


def results_of_others(ctx: Context, key: str, result: type[R]) -> list[R]:
    """What this operation gave other accounts under the same key, for an act that two people may enter."""
    calls = list_remembered(ctx.db, ctx.action, f"key:{key}")
    return [result.model_validate(call.result) for call in calls if call.actor_id != ctx.actor.id]
