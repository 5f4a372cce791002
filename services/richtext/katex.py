"""Asks the KaTeX that the pages use whether it can draw a formula, and what it reads there."""

import json
import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from pathlib import Path

from services.richtext import javascript

KATEX_DIR = Path(__file__).parent / "vendor" / "katex"

_MAX_LENGTH = 10_000
_TOO_LONG = f"The formula is longer than {_MAX_LENGTH} characters"
# Runs of letters, digits and everyday signs, which stand for each other as far as syntax goes.
_ATOM = r"[A-Za-z0-9+\-=<>,.:;()\u4e00-\u9fff]|\\(?:times|div|cdots?|pi|[lg]eq?|angle|triangle)(?![A-Za-z])"
_ATOMS = re.compile(_ATOM)
_RUN = re.compile(
    r"\\begin\{array\} *\{\w*\}|\\(?:begin|end)\{\w*\}|\\(?:left|right) *[().]"
    rf"|(?P<run>(?:{_ATOM}| )++)|\\[A-Za-z]+|\\."
)
# Two may be a command's arguments; a third then carries any script that follows.
_TELLING_ATOMS = 3
# The options are those of the pages' app.js, so that both agree on what can be drawn.
_SCRIPT = """
var console = {warn() {}, error() {}, log() {}};
function run(request) {
  const [job, latex] = JSON.parse(request);
  const options = {strict: false, trust: false, displayMode: true, output: "mathml"};
  try {
    if (job === "mathml") return JSON.stringify([katex.renderToString(latex, options), ""]);
    katex.__parse(latex, options);
    return '["", ""]';
  } catch (error) {
    return JSON.stringify(["", String(error.rawMessage || error.message || error)]);
  }
}
"""

# A QuickJS engine must stay on the thread that made it. The thread starts with the first check.
_ENGINE_THREAD = ThreadPoolExecutor(max_workers=1, thread_name_prefix="katex")


class KatexError(Exception):
    pass


def katex_errors(latex_list: Iterable[str]) -> list[str | None]:
    """For each formula, in order: why KaTeX cannot draw it, or None if it can."""
    return [_verdict(latex) for latex in latex_list]


@lru_cache(maxsize=8192)
def _verdict(latex: str) -> str | None:
    """A bank's formulas have few shapes, so one acceptance serves many. A refusal is checked in full."""
    if len(latex) > _MAX_LENGTH:
        return _TOO_LONG
    return _error(_RUN.sub(_shape, latex)) and _error(latex)


def _shape(piece: re.Match[str]) -> str:
    return "1" * min(len(_ATOMS.findall(piece[0])), _TELLING_ATOMS) if piece["run"] else piece[0]


@lru_cache(maxsize=8192)
def _error(latex: str) -> str | None:
    try:
        _ask("check", latex)
    except KatexError as error:
        return str(error)
    return None


def to_mathml(latex: str) -> str:
    """KaTeX's reading of a formula. Raises KatexError."""
    if len(latex) > _MAX_LENGTH:
        raise KatexError(_TOO_LONG)
    return _ask("mathml", latex)


def _ask(job: str, latex: str) -> str:
    answer, fault = _ENGINE_THREAD.submit(_run, json.dumps([job, latex])).result()
    if fault:
        # KaTeX may quote half of a surrogate pair, which could not be stored or sent.
        raise KatexError(fault.encode(errors="replace").decode())
    return answer


def _run(request: str) -> list[str]:
    if (reply := _engine()(request)) is None:
        _engine.cache_clear()
        return ["", "The formula takes too long or too much memory to draw"]
    return list(json.loads(reply))


@cache
def _engine() -> javascript.Function:
    libraries = [(KATEX_DIR / name).read_text(encoding="utf-8") for name in ("katex.min.js", "mhchem.min.js")]
    return javascript.load("\n;".join([*libraries, _SCRIPT]), "run")
