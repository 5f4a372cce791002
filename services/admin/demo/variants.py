"""The demo's thread of variants, with one of each verdict.

The verdicts are read from a file so that building the demo starts no worker. A test verifies them afresh.
"""

import json

from services.core.context import Context
from services.maths.schemas import Check, Exercise, Finding
from services.variants.generating import Candidate, replace_unsaved
from services.variants.threads import new_thread
from storage.resources import data_path


def seed(ctx: Context) -> None:
    demo = json.loads(data_path("demo_variants.json").read_text(encoding="utf-8"))
    candidates = [
        Candidate(
            Exercise(item["stem"], item["answer"], check=item["check"] and Check(**item["check"])), "agent"
        )
        for item in demo["items"]
    ]
    findings = [Finding(**item["finding"]) for item in demo["items"]]
    with ctx.transaction(write=True) as tx:
        thread = new_thread(tx, None, demo["stem"], demo["answer"], [])
        thread.knowledge_id, thread.count, thread.can_swap_numbers = (
            demo["knowledge_id"],
            len(candidates),
            True,
        )
        tx.db.add(thread)
        replace_unsaved(tx, thread, candidates, findings, [None] * len(candidates))
        tx.audit("added the demo's variants")
