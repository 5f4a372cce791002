"""An operation is a service function, declared once. REST, MCP, pages and commands all `invoke` it."""

import inspect
import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Literal, TypeVar, get_args, get_type_hints

from pydantic import create_model

from services.core.arguments import validate
from services.core.context import NOBODY, Actor, Context
from services.core.schemas import Model
from storage.errors import AppError, Forbidden, Unauthenticated

log = logging.getLogger("teachdesk")

Access = Literal["anyone", "frontdesk", "teacher", "admin"]
_RANK = {"anyone": 0, "frontdesk": 1, "teacher": 2, "admin": 3}
F = TypeVar("F", bound=Callable[..., Any])
M = TypeVar("M", bound=Model)
_SPREAD = object()
# A parameter `origin: Spread[Origin]` is, to callers, one argument for each field of the model.
Spread = Annotated[M, _SPREAD]


@dataclass(frozen=True)
class Operation:
    function: Callable[..., Any]
    access: Access
    write: bool
    manual: bool
    slow: bool
    destructive: bool
    idempotent: bool
    open_world: bool

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return inspect.getdoc(self.function) or ""

    @cached_property
    def arguments(self) -> type[Model]:
        hints = get_type_hints(self.function, include_extras=True)
        _, *parameters = inspect.signature(self.function).parameters.values()
        fields: dict[str, Any] = {}
        for p in parameters:
            if model := self._spread.get(p.name):
                fields |= {name: (field.annotation, field) for name, field in model.model_fields.items()}
            else:
                fields[p.name] = (hints[p.name], ... if p.default is p.empty else p.default)
        return create_model(self.name.title().replace("_", "") + "Arguments", __base__=Model, **fields)

    @cached_property
    def _spread(self) -> dict[str, type[Model]]:
        hints = get_type_hints(self.function, include_extras=True)
        return {name: get_args(hint)[0] for name, hint in hints.items() if _SPREAD in get_args(hint)}

    def parameters(self, raw: Mapping[str, Any]) -> dict[str, Any]:
        """What the function is called with, for a caller's arguments."""
        taken = validate(self.arguments, raw)
        for name, model in self._spread.items():
            taken[name] = model.model_construct(**{field: taken.pop(field) for field in model.model_fields})
        return taken

    @cached_property
    def result(self) -> type[Model]:
        model: type[Model] = get_type_hints(self.function)["return"]
        return model


OPERATIONS: dict[Callable[..., Any], Operation] = {}


def operation(
    *,
    access: Access,
    write: bool = False,
    manual: bool = False,
    slow: bool = False,
    destructive: bool | None = None,
    idempotent: bool = True,
    open_world: bool = False,
) -> Callable[[F], F]:
    """Register a function and return it unchanged.

    It runs in one transaction, unless it is `manual` and opens its own. `slow` is `manual` on a
    separate pool of threads, so that converting and fetching never starve quick calls.
    A write is `destructive` unless it says otherwise, which only one that does nothing but add may do.
    """
    harms = write if destructive is None else destructive

    def register(function: F) -> F:
        OPERATIONS[function] = Operation(
            function, access, write, manual or slow, slow, harms, idempotent, open_world
        )
        return function

    return register


def permits(actor: Actor, access: Access) -> bool:
    return _RANK[actor.role] >= _RANK[access]


def require(actor: Actor, access: Access, what: str) -> None:
    if permits(actor, access):
        return
    if actor is NOBODY:
        raise Unauthenticated(f"{what} needs an account. Send `Authorization: Bearer <token>`.")
    raise Forbidden(f"{what} needs the {access} role, and {actor.name} has the {actor.role} role.")


def invoke(op: Operation, ctx: Context, raw: Mapping[str, Any]) -> Any:
    """Check the right, validate the arguments and run. Every failure is an AppError."""
    ctx = replace(ctx, action=op.name)
    ctx.trace.events.append(op.name)
    try:
        require(ctx.actor, op.access, op.name)
        arguments = op.parameters(raw)
        if op.manual:
            return op.function(ctx, **arguments)
        with ctx.transaction(write=op.write) as tx:
            result = op.function(tx, **arguments)
            if op.write and not tx.notes:
                tx.audit(getattr(result, "view_url", "").removeprefix(ctx.url("")))
            return result
    except AppError as error:
        ctx.trace.events.append(error.code)
        raise
    except Exception as error:
        log.exception("%s %s failed", ctx.trace.request_id, op.name)
        raise AppError(
            f"{op.name} met a fault in teachdesk; see request {ctx.trace.request_id} in the log."
        ) from error


def call(ctx: Context, function: Callable[..., Any], /, **arguments: Any) -> Any:
    """`invoke`, for callers that hold the function."""
    return invoke(OPERATIONS[function], ctx, arguments)
