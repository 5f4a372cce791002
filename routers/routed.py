"""The operations that have a route. They load on first use, so that a stdio handshake waits for none."""

from functools import cache

from services.core.operation import Operation


@cache
def routed_operations() -> dict[str, Operation]:
    """Tools are found through their REST routes, so none can lack one."""
    from routers.api import BINDINGS

    return {binding.op.name: binding.op for binding in BINDINGS}
