"""Keeps for a day the whole of a result that an agent was given in brief."""

from collections.abc import Collection
from datetime import timedelta
from typing import Annotated, Any

from pydantic import Field

from services.core.brief import BRIEF_BYTES, Cut, shorten
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Id, Model
from storage.audit import RememberedCall
from storage.base import new_id
from storage.errors import AppError, InvalidInput, NotFound

KEY_PREFIX = "reply:"
LIFE = timedelta(days=1)
_ADVICE = (
    "This is not all. For the rest, call read_more with result_id, a cut's path, and its next_start as start."
)


class Shortened(Model):
    result_id: str
    cuts: list[Cut]
    advice: str = _ADVICE


class More(Model):
    value: Any = Field(description="What stands at `path`, from `start`.")
    shortened: Shortened | None = Field(description="Null when nothing more is left there.")


def in_brief(ctx: Context, result: dict[str, Any], room: int, folded: Collection[str] = ()) -> dict[str, Any]:
    """The result itself if it fits. Otherwise a part, whose first key says what was cut."""
    brief, cuts = shorten(result, room, folded=folded)
    if not cuts:
        return result
    result_id = new_id("rs")
    kept = RememberedCall(**_identity(ctx, result_id), arguments_digest="", result=result, at=ctx.now())
    try:
        with ctx.transaction(write=True, audited=False) as tx:
            tx.db.add(kept)
    except AppError:  # the call itself has succeeded, and must not be reported as failed
        return result
    return {"shortened": Shortened(result_id=result_id, cuts=cuts).model_dump(), **brief}


@operation(access="teacher")
def read_more(
    ctx: Context,
    *,
    result_id: Annotated[Id, Field(description="From a result's `shortened`.")],
    path: Annotated[str, Field(max_length=500, description="A cut's path, such as `questions`.")] = "",
    start: Annotated[int, Field(ge=0, description="The cut's next_start, or any place from 0.")] = 0,
) -> More:
    """Read on in a result that has `shortened`, without running its tool again. It is kept for a day."""
    kept = ctx.db.get(RememberedCall, _identity(ctx, result_id))
    if kept is None or ctx.now() - kept.at > LIFE:
        raise NotFound(f"There is no result {result_id!r} of the last day. Read the record itself instead.")
    value, cuts = shorten(_at(kept.result, path), BRIEF_BYTES, path=path, start=start)
    return More(value=value, shortened=Shortened(result_id=result_id, cuts=cuts) if cuts else None)


def _identity(ctx: Context, result_id: str) -> dict[str, str]:
    return {"actor_id": ctx.actor.id, "action": read_more.__name__, "key": KEY_PREFIX + result_id}


def _at(value: Any, path: str) -> Any:
    for step in path.split(".") if path else ():
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        elif isinstance(value, dict) and step in value:
            value = value[step]
        else:
            raise InvalidInput(f"The result has nothing at {path!r}. Take `path` from its `shortened`.")
    return value
