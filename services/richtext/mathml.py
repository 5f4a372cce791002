"""KaTeX's reading of a formula, as MathML."""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from services.richtext.katex import KATEX_DIR

_THREAD = ThreadPoolExecutor(max_workers=1)
_SCRIPT = """
var console = {warn() {}, error() {}, log() {}};
function mathml(json) {
  try {
    const options = {strict: false, trust: false, displayMode: true, output: "mathml"};
    return JSON.stringify([katex.renderToString(JSON.parse(json), options), null]);
  } catch (error) {
    return JSON.stringify([null, String(error.rawMessage || error.message || error)]);
  }
}
"""


class KatexError(Exception):
    pass


def to_mathml(latex: str) -> str:
    markup, error = json.loads(_THREAD.submit(lambda: _engine()(json.dumps(latex))).result())
    if error:
        raise KatexError(error)
    return str(markup)


@cache
def _engine() -> Callable[[str], str]:
    import quickjs  # type: ignore[import-untyped]

    engine = quickjs.Context()
    for name in ("katex.min.js", "mhchem.min.js"):
        engine.eval((KATEX_DIR / name).read_text(encoding="utf-8"))
    engine.eval(_SCRIPT)
    engine.set_time_limit(2)
    function: Callable[[str], str] = engine.get("mathml")
    return function
