"""The demo's question bank: one junior maths paper and some loose questions."""

import json
import re
from typing import Any

from services.bank.placing import Placement, add_paper
from services.bank.saving import BANK_LOCK, NewQuestion, match_drafts, save_matches
from services.core.context import Context
from services.files import store
from storage.resources import data_path

_FOLDER = "demo_bank"
# The file names its pictures, which have no asset id until they are stored.
_FIGURE = re.compile(r"figure:([\w-]+\.png)")


def seed(ctx: Context) -> None:
    with ctx.transaction(write=True) as tx:
        tx.lock(BANK_LOCK)
        text = (data_path(_FOLDER) / "bank.json").read_text(encoding="utf-8")
        bank = json.loads(_FIGURE.sub(lambda named: _store_figure(tx, named[1]), text))
        _save(tx, bank["other_questions"])
        placed = [(part["title"], item) for part in bank["paper"]["sections"] for item in part["questions"]]
        ids = _save(tx, [item for _, item in placed])
        placements = [
            Placement(ids[index], str(index + 1), title, item["score"])
            for index, (title, item) in enumerate(placed)
        ]
        add_paper(tx, bank["paper"]["name"], placements)
        tx.audit("added the demo's questions and paper")


def _store_figure(ctx: Context, name: str) -> str:
    data = (data_path(_FOLDER) / name).read_bytes()
    return "asset:" + store.put(ctx, data, name=name, media_type="image/png")


def _save(ctx: Context, items: list[dict[str, Any]]) -> list[str]:
    matches = match_drafts(
        ctx,
        [
            NewQuestion.model_validate(
                {"options": [], "passage": "", "subject": "数学", "stage": "junior"} | item
            )
            for item in items
        ],
    )
    save_matches(ctx, matches)
    return [match.question.id for match in matches]
