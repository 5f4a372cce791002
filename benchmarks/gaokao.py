"""The verifier on GAOKAO-Bench: `python -m benchmarks.gaokao FOLDER [even|odd|checks] [-v]`.

Every option of every choice question is offered as the answer. `even` and `odd` go by an entry's `index`;
the rules were shaped on the even ones. `gaokao_checks.json` holds model-written checks for 100 questions,
drawn with `random.Random(20).sample` from the 368 that the stem alone left undecided. Where no check could
express a question, it holds null.
"""

import json
import re
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

from services.maths import worker
from services.maths.schemas import Check
from services.variants.items import tidy_exercise

MATHS = ("Math_I_MCQs", "Math_II_MCQs", "Math_I_Fill-in-the-Blank", "Math_II_Fill-in-the-Blank")
SCIENCE = ("Physics_MCQs", "Chemistry_MCQs")
OPTIONS = re.compile(r"(.*?)\sA\s*[.．](.*?)\sB\s*[.．](.*?)\sC\s*[.．](.*?)\sD\s*[.．](.*)", re.DOTALL)


def exercises(folder, names):
    """By `file:index`. The source prints the options inside the question."""
    for name in names:
        for entry in json.loads((Path(folder) / f"2010-2022_{name}.json").read_text("utf-8"))["example"]:
            found = "MCQ" in name and OPTIONS.fullmatch(entry["question"])
            stem, *options = found.groups() if found else [entry["question"]]
            answer = "".join(entry["answer"]).strip()
            yield f"{name}:{entry['index']}", tidy_exercise(stem, answer, [text.strip() for text in options])


def offer_options(key, exercise, tally):
    for letter in exercise.options:
        if letter not in exercise.answer:
            verdict = worker.verify(replace(exercise, answer=letter)).verdict
            tally[verdict] += 1
            if verdict == "pass":
                print("passes a wrong option:", key, letter)


def measure(title, questions, verbose):
    keys, wrong = Counter(), Counter()
    for key, exercise in questions.items():
        finding = worker.verify(exercise)
        keys[finding.verdict] += 1
        if finding.verdict == "fail" or (verbose and finding.verdict != "pass"):
            print(
                finding.verdict,
                key,
                repr(exercise.stem),
                exercise.options,
                exercise.answer,
                finding,
                sep=" | ",
            )
        offer_options(key, exercise, wrong)
    print(f"{title}: {len(questions)} keys {dict(keys)}; wrong options {dict(wrong)}")


def main(folder, *flags):
    maths, verbose = dict(exercises(folder, MATHS)), "-v" in flags
    for parity, half in enumerate(("even", "odd")):
        if half in flags or not {"even", "odd", "checks"} & set(flags):
            chosen = {key: one for key, one in maths.items() if int(key.split(":")[1]) % 2 == parity}
            measure(f"maths, {half}", chosen, verbose)
    if not {"even", "odd", "checks"} & set(flags):
        measure("physics and chemistry", dict(exercises(folder, SCIENCE)), False)
    if not {"even", "odd"} & set(flags):
        checks = json.loads(Path(__file__).with_name("gaokao_checks.json").read_text("utf-8"))
        checked = {key: replace(maths[key], check=check and Check(**check)) for key, check in checks.items()}
        measure("maths, with checks", checked, verbose)


if __name__ == "__main__":
    main(*sys.argv[1:])
