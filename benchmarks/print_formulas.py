"""How many distinct formulas of the sample papers and the TAL questions print, in PDF and in Word."""

import io
import json
import zipfile
from collections import Counter
from pathlib import Path

from services.documents.formats import read_document
from services.printing import Printout, Question
from services.printing.press import render
from services.richtext import formulas

DATA = Path(__file__).parents[2] / "shared" / "data"
BATCH = 1000


def from_papers():
    for file in sorted((DATA / "papers").glob("*.docx")):
        yield from formulas(read_document(file.name, file.read_bytes()).text)


def from_tal():
    for line in next((DATA / "questions" / "tal-scq5k").glob("*.jsonl")).open(encoding="utf-8"):
        row = json.loads(line)
        options = [option["content"] for group in row["answer_option_list"] for option in group]
        for text in (row["problem"], *options, *row["answer_analysis"]):
            yield from formulas(text)


def main():
    for source, found in (("sample papers", from_papers()), ("TAL", from_tal())):
        distinct, counts, causes = sorted(set(found)), Counter(), Counter()
        for start in range(0, len(distinct), BATCH):
            batch = distinct[start : start + BATCH]
            printouts = [Printout("", [Question(f"{n}", f"a$${latex}$$") for n, latex in enumerate(batch)])]
            refused = [w for w in render(printouts, "pdf", {}).warnings if w.code == "formula_unprintable"]
            counts["pdf"] += len(batch) - len(refused)
            causes.update(warning.message.partition("source: ")[2][:50] for warning in refused)
            with zipfile.ZipFile(io.BytesIO(render(printouts, "docx", {}).data)) as word:
                counts["docx"] += word.read("word/document.xml").count(b"</m:oMath>")
        shares = ", ".join(f"{name} {count} ({count / len(distinct):.2%})" for name, count in counts.items())
        print(f"{source}: {len(distinct)} distinct; {shares}")
        for cause, count in causes.most_common(8):
            print(f"  {count} {cause}")


if __name__ == "__main__":
    main()
