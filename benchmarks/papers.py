"""Exporting a 25-question paper against LibreOffice, and composing from a large bank against a small one."""

import json
import random
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from sqlalchemy import insert

from benchmarks.bank_search import fill
from services.core.operation import call
from services.papers.outlines.composing import compose_paper
from storage.bank.tables import QuestionKnowledge
from tests.support.desk import in_process

DATA = Path(__file__).parents[2] / "shared" / "data"
RUNS = 9


def seconds(act, runs=RUNS):
    act(0)
    times = []
    for run in range(1, runs + 1):
        start = time.perf_counter()
        act(run)
        times.append(time.perf_counter() - start)
    return median(times)


def exporting(home):
    with in_process({"home": home, "import_dirs": [DATA]}) as desk:
        names = ("math_grade9_mock_omml_tables.docx", "chem_2023_fujian_omml_endkey.docx")
        ids = [i for n in names for i in desk.call("import_paper", file=f"papers/{n}")["question_ids"]][:25]
        paper = desk.call("create_paper", name="练习", question_ids=ids)["paper_id"]
        word = home / "paper.docx"
        word.write_bytes(
            desk.http.get(desk.call("export_paper", paper_id=paper, format="docx")["url"]).content
        )
        # A version of its own for each run, so that Typst cannot reuse the last layout.
        ours = seconds(lambda run: desk.call("export_paper", paper_id=paper, version=chr(ord("A") + run)))
    convert = [
        "soffice",
        f"-env:UserInstallation={home.as_uri()}/office",
        "--headless",
        "--convert-to",
        "pdf",
    ]
    peer = seconds(lambda _: subprocess.run([*convert, word], cwd=home, capture_output=True, check=True), 3)
    print(f"{len(ids)} questions to PDF: {ours:.2f} s; LibreOffice {peer:.2f} s; ratio {peer / ours:.1f}")


def composing(home, records, size):
    with in_process({"home": home}) as desk:
        fill(desk.service.database, records, size)
        chapters = desk.call("list_kg_tree", depth=4)["nodes"][0]["children"]
        leaves = [node["id"] for node in desk.call("resolve_kg", query="的", limit=100)["nodes"]]
        chance = random.Random(3)
        links = [{"question_id": f"q_{n}", "knowledge_id": chance.choice(leaves)} for n in range(1, size + 1)]
        with desk.context().transaction(write=True) as tx:
            tx.db.execute(insert(QuestionKnowledge), links)
        outline = [
            {"type": "single_choice", "difficulty": 1, "count": 8},
            {"type": "fill_blank", "knowledge_id": chapters[0]["id"], "count": 6},
            {"type": "open", "keyword": "面积", "count": 4},
            {"knowledge_id": leaves[0], "difficulty": 3, "count": 4},
            {"difficulty": 4, "count": 3},
        ]

        def compose(seed):
            assert not call(
                desk.context(), compose_paper, outline=outline, seed=seed, total_score=100
            ).shortfalls

        return seconds(compose)


def main():
    lines = next((DATA / "questions" / "tal-scq5k").glob("*.jsonl")).read_text(encoding="utf-8").splitlines()
    records = [json.loads(line) for line in lines]
    with tempfile.TemporaryDirectory() as folder:
        exporting(Path(folder, "export"))
        small, large = (composing(Path(folder, str(size)), records, size) for size in (10_000, 100_000))
    print(f"composing: {small:.3f} s from 10,000, {large:.3f} s from 100,000; ratio {large / small:.2f}")


if __name__ == "__main__":
    main()
