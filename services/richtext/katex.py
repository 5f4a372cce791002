"""Asks the KaTeX that the pages use whether it can draw a formula."""

import json
import re
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from pathlib import Path

KATEX_DIR = Path(__file__).parent / "vendor" / "katex"

_MAX_LENGTH = 10_000
_PLAIN = re.compile(r"[A-Za-z0-9 +\-=<>|()\[\],.:;!/*]*")
_ONE_DIGIT = str.maketrans("023456789", "1" * 9)
_SECONDS_A_FORMULA = 2
_MEMORY_BYTES = 128 * 2**20
# The options are those of the pages' app.js, so that both agree on what can be drawn.
_CHECK = """
var console = {warn() {}, error() {}, log() {}};
function check(json) {
  try {
    katex.__parse(JSON.parse(json), {strict: false, trust: false, displayMode: true});
    return "";
  } catch (error) {
    return JSON.stringify(String(error.rawMessage || error.message || error));
  }
}
"""

# A QuickJS engine must stay on the thread that made it. The thread starts with the first check.
_ENGINE_THREAD = ThreadPoolExecutor(max_workers=1, thread_name_prefix="katex")


def katex_errors(latex_list: Iterable[str]) -> list[str | None]:
    """For each formula, in order: why KaTeX cannot draw it, or None if it can."""
    batch = list(latex_list)
    return _ENGINE_THREAD.submit(lambda: [_verdict(latex) for latex in batch]).result() if batch else []


def _verdict(latex: str) -> str | None:
    """Most formulas of a bank differ only in their numbers, so one verdict serves many."""
    if len(latex) <= _MAX_LENGTH and _PLAIN.fullmatch(latex):
        return None
    return _error(latex.translate(_ONE_DIGIT)) and _error(latex)


@lru_cache(maxsize=4096)
def _error(latex: str) -> str | None:
    import quickjs  # type: ignore[import-untyped]

    if len(latex) > _MAX_LENGTH:
        return f"The formula is longer than {_MAX_LENGTH} characters"
    try:
        message = _checker()(json.dumps(latex))
    except quickjs.JSException:
        _checker.cache_clear()
        return "The formula takes too long or too much memory to draw"
    # KaTeX may quote half of a surrogate pair, which could not be stored or sent.
    return str(json.loads(message)).encode(errors="replace").decode() if message else None


@cache
def _checker() -> Callable[[str], str]:
    import quickjs

    engine = quickjs.Context()
    engine.set_memory_limit(_MEMORY_BYTES)
    for name in ("katex.min.js", "mhchem.min.js"):
        engine.eval((KATEX_DIR / name).read_text(encoding="utf-8"))
    engine.eval(_CHECK)
    engine.set_time_limit(_SECONDS_A_FORMULA)
    check: Callable[[str], str] = engine.get("check")
    return check
