"""The verifier on TAL-SCQ5K: `python -m benchmarks.check_answers QUESTIONS.jsonl [PYTHON_WITH_MATH_VERIFY]`.

Every option of every question is offered as the answer. Times include the trip to the worker process.
"""

import json
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import median

from services.bank.fields import GivenOption
from services.maths import worker
from services.maths.verifying import verifier
from services.variants.items import tidy_exercise

# Chosen by the words alone, without asking the verifier what it can read.
INSTRUCTION = re.compile(
    "(?:闯关|本讲闯关|提升|补)?(?:请问|在)?(?:脱式)?(?:计算|化简|解方程|简易方程|算式|分式)*"
    "(?:[的之]?(?:正确|计算)?(?:值|结果|解)(?:是|为|等于)(?:多少|何)?)?"
)


def exercise_of(question, letter):
    options = [GivenOption(label=o["aoVal"], text=o["content"]) for (o,) in question["answer_option_list"]]
    return tidy_exercise(question["problem"], letter, options)


def is_instruction(stem):
    return "$" in stem and INSTRUCTION.fullmatch("".join(re.findall("[\u4e00-\u9fff]", stem)))


def main(path, peer=None):
    questions = [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]
    everything, instructions, wrong_options, plain = Counter(), Counter(), Counter(), []
    worker.verify(tidy_exercise("计算：$1+1$", "2", []))
    for question in questions:
        keyed = exercise_of(question, question["answer_value"])
        started = time.perf_counter()
        finding = worker.verify(keyed)
        seconds = time.perf_counter() - started
        everything[finding.verdict] += 1
        if finding.verdict == "fail":
            print("contradicts the publisher:", question["qid"], finding)
        for letter in set(keyed.options) - {keyed.answer}:
            verdict = verifier.verify(exercise_of(question, letter)).verdict
            wrong_options[verdict] += 1
            if verdict == "pass":
                print("passes a wrong option:", question["qid"], letter)
        if is_instruction(keyed.stem):
            instructions[finding.verdict] += 1
            if finding.verdict != "pass":
                print("not proved:", question["qid"], keyed.stem[:60], finding.reason)
            formula = "".join(re.findall(r"\$([^$]+)\$", keyed.stem)).strip().removesuffix("=")
            if not re.search(r"dots|\.\.\.|·|=|begin", formula):
                plain.append((formula, keyed, finding.verdict, seconds))
    print(f"keys of all questions: {dict(everything)}\nkeys of instruction stems: {dict(instructions)}")
    print(f"wrong options: {dict(wrong_options)}")
    written = Path(__file__).with_name("instruction_stems.tsv").read_text(encoding="utf-8").splitlines()
    verdicts = Counter(worker.verify(tidy_exercise(*line.split("\t"), [])).verdict for line in written)
    print(f"model-written instruction stems: {dict(verdicts)}")
    if peer:
        compare(plain, peer)


def compare(plain, peer):
    """The peer reads no Chinese, so it is handed the bare formula."""
    pairs = [(formula, {k: v.replace("$", "") for k, v in e.options.items()}) for formula, e, _, _ in plain]
    command = [peer, "-P", str(Path(__file__).with_name("math_verify_peer.py"))]
    theirs = json.loads(
        subprocess.run(command, input=json.dumps(pairs), text=True, capture_output=True, check=True).stdout
    )
    marked = [(e.answer, accepted) for (_, e, _, _), (accepted, _) in zip(plain, theirs, strict=True)]
    ours_ms, theirs_ms = (1000 * median(row[-1] for row in rows) for rows in (plain, theirs))
    print(f"{len(plain)} plain evaluations: we prove {sum(row[2] == 'pass' for row in plain)}")
    print(f"math-verify accepts {sum(key in accepted for key, accepted in marked)} keys", end=" ")
    print(f"and {sum(len(set(accepted) - {key}) for key, accepted in marked)} wrong options")
    print(f"median a question: {ours_ms:.1f} ms against {theirs_ms:.1f} ms, ratio {ours_ms / theirs_ms:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
