"""Runs a JavaScript function from text to text, within limits of time and memory."""

import weakref
from collections.abc import Callable
from importlib.util import find_spec

_SECONDS = 2
_MEMORY_BYTES = 128 * 2**20

# None when a call passed a limit, after which the function is of no more use.
Function = Callable[[str], str | None]


def load(source: str, name: str) -> Function:
    """QuickJS has no wheel for Intel Macs, which install V8 in its place."""
    return (in_quickjs if find_spec("quickjs") else in_v8)(source, name)


def in_quickjs(source: str, name: str) -> Function:
    import quickjs  # type: ignore[import-untyped]

    engine = quickjs.Context()
    engine.set_memory_limit(_MEMORY_BYTES)
    engine.eval(source)
    engine.set_time_limit(_SECONDS)
    function = engine.get(name)

    def run(text: str) -> str | None:
        try:
            return str(function(text))
        except quickjs.JSException:
            return None

    return run


def in_v8(source: str, name: str) -> Function:
    from py_mini_racer import JSEvalException, MiniRacer

    engine = MiniRacer()
    engine.set_hard_memory_limit(_MEMORY_BYTES)
    engine.eval(source)

    def run(text: str) -> str | None:
        try:
            return str(engine.call(name, text, timeout_sec=_SECONDS))
        except JSEvalException:
            engine.eval("0")  # lets the stopped call report back before the engine is closed
            return None

    weakref.finalize(run, engine.close)
    return run
