"""A printout as JSON, to be printed again. A field that is added to the model needs a default."""

from dataclasses import replace
from typing import Any, get_args

from pydantic import TypeAdapter

from services.printing.model import Block, Printout

_PRINTOUT = TypeAdapter(Printout)
_BLOCKS: dict[str, TypeAdapter[Any]] = {kind.__name__: TypeAdapter(kind) for kind in get_args(Block)}


def dump_printout(out: Printout) -> dict[str, Any]:
    blocks = [(type(block).__name__, block) for block in out.blocks]
    frame = _PRINTOUT.dump_python(replace(out, blocks=[]), mode="json", exclude_defaults=True)
    return {
        **frame,
        "blocks": [[k, _BLOCKS[k].dump_python(b, mode="json", exclude_defaults=True)] for k, b in blocks],
    }


def load_printout(kept: dict[str, Any], code: str) -> Printout:
    blocks = [_BLOCKS[kind].validate_python(block) for kind, block in kept["blocks"]]
    return replace(_PRINTOUT.validate_python(kept | {"blocks": []}), blocks=blocks, code=code)
