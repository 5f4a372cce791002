"""Confirm variants of the shipped templates independently: `python -m benchmarks.variant_templates`."""

from collections import Counter

from services.maths.generating.templates import draw
from services.maths.verifying.verifier import verify
from services.variants.library import shipped_templates
from tests.support.numeric import UNTIDY, confirms

THREAD = 20
SEEDS = (1, 2)


def main():
    totals = Counter()
    for name, template in shipped_templates().items():
        for seed in SEEDS:
            thread = draw(template, THREAD, seed, [])
            totals["duplicates"] += len(thread) - len({item.stem for item in thread})
            totals["shortfall"] += THREAD - len(thread)
            for item in thread:
                good = {
                    "confirmed": confirms(name, item.stem, item.options.get(item.answer, item.answer)),
                    "pass": verify(item).verdict == "pass",
                    "tidy": not UNTIDY.search(item.stem),
                }
                totals.update(["drawn", *(key for key, holds in good.items() if holds)])
                if not all(good.values()):
                    print(name, item.stem, item.answer, good)
    print(f"{len(shipped_templates())} templates:", dict(totals))


if __name__ == "__main__":
    main()
