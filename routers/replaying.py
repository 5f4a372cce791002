"""Handing on a request whose body has been read."""

from collections import deque
from collections.abc import Iterable

from starlette.types import Message, Receive


def replaying(read: Iterable[Message], receive: Receive) -> Receive:
    """Gives the messages that were `read` once more, then those still to come."""
    waiting = deque(read)

    async def replay() -> Message:
        return waiting.popleft() if waiting else await receive()

    return replay
