from services.admin.checks import Part
from services.classics import library
from services.core.context import Context


def check(ctx: Context) -> Part:
    try:
        with library.existing(ctx.settings) as corpus:
            layers = ", ".join(corpus.layers()) or "none"
    except library.CorpusMissing as error:
        damaged = library.corpus_file(ctx.settings).exists()
        return Part(status="failed" if damaged else "missing", detail=error.message)
    return Part(status="ok", detail=f"The classical books are built. Optional layers: {layers}.")
