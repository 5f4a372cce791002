"""The splitter on papers put together from GAOKAO-Bench and TAL-SCQ5K questions.

Each question keeps its own text and is renumbered; ten make a paper, in three layouts. A question is right
when it starts where it should, has its options and, for a choice, its answer.

python -m benchmarks.split_unseen FOLDER [-v]
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from services.bank.intake import QuestionInput, draft_from
from services.documents.text import read_text
from services.importing.splitting import paper_lines, split_lines
from services.importing.splitting.model import SplitPaper, SplitQuestion

PAPER_LENGTH = 10

_NUMBER = re.compile(r"\s*\d{1,2}\s*[.．、]\s*")


@dataclass
class Item:
    text: str
    answer: str
    analysis: str
    options: int | None  # None where the source does not say

    def is_read_by(self, question: SplitQuestion, *, answered: bool) -> bool:
        # The opening is compared as the bank stores any text: without tags, and with LaTeX's text forms read.
        first_line = draft_from(QuestionInput(stem=self.text)).stem.split("\n")[0]
        found = _letters(question.source + question.stem + "".join(o.text for o in question.options))
        if _letters(first_line)[:6] not in found:
            return False
        return self.options is None or (
            len(question.options) == self.options and (not answered or question.answer == self.answer)
        )


def split_paper(text: str) -> SplitPaper:
    return split_lines(paper_lines(read_text(text)))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text)


def gaokao(path: Path) -> Iterator[Item]:
    """Only entries that are one numbered question: a passage with several has no labels to check."""
    for entry in json.loads(path.read_text("utf-8"))["example"]:
        number, is_choice = _NUMBER.match(entry["question"]), "MCQ" in path.name
        if number and (not is_choice or len(entry["answer"]) == 1):
            answer = "".join(sorted("".join(entry["answer"]).replace(" ", ""))) if is_choice else "略"
            analysis = (
                _NUMBER.sub("", entry["analysis"], count=1)
                if _NUMBER.match(entry["analysis"])
                else entry["analysis"]
            )
            yield Item(entry["question"][number.end() :].strip(), answer, analysis, 4 if is_choice else None)


def tal(path: Path) -> Iterator[Item]:
    for line in path.read_text("utf-8").splitlines():
        entry = json.loads(line)
        options = [f"{o['aoVal']}. {o['content'].strip()}" for (o,) in entry["answer_option_list"]]
        text = entry["problem"].strip() + "\n" + "\t".join(options)
        yield Item(text, entry["answer_value"], "\n".join(entry["answer_analysis"]), len(options))


def layouts(items: list[Item]) -> dict[str, str]:
    asked = [f"{number}．{item.text}" for number, item in enumerate(items, 1)]
    solved = [f"{item.answer}\n【解析】{item.analysis}" for item in items]
    key = [f"{number}．{solution}" for number, solution in enumerate(solved, 1)]
    return {
        "bare": "\n".join(asked),
        "inline": "\n".join(f"{q}\n【答案】{solution}" for q, solution in zip(asked, solved, strict=True)),
        "end key": "\n".join([*asked, "参考答案", *key]),
    }


def score(items: list[Item], *, verbose: bool) -> Counter[str]:
    right: Counter[str] = Counter()
    for at in range(0, len(items), PAPER_LENGTH):
        chosen = items[at : at + PAPER_LENGTH]
        for layout, text in layouts(chosen).items():
            questions = split_paper(text).questions
            for number, item in enumerate(chosen, 1):
                same = [question for question in questions if question.number == str(number)]
                is_right = len(same) == 1 and item.is_read_by(same[0], answered=layout != "bare")
                right[layout] += is_right
                if verbose and not is_right:
                    found = [(q.position, len(q.options), q.answer[:5]) for q in same]
                    print(f"  {layout} {at}+{number} {found}: {item.text[:50]!r} … {item.text[-130:]!r}")
    return right


def passages(folder: Path, *, verbose: bool) -> None:
    """Entries that are a passage with several choice questions or gaps, each split alone as it stands."""
    right = count = 0
    for path in sorted(folder.glob("gaokao-bench/*.json")):
        for entry in json.loads(path.read_text("utf-8"))["example"]:
            answers = entry["answer"]
            if isinstance(answers, list) and len(answers) > 1 and "Physics" not in path.name:
                found = [len(question.options) for question in split_paper(entry["question"]).questions]
                count += len(answers)
                right += sum(options > 2 for options in found) if len(found) == len(answers) else 0
                if verbose and (len(found) != len(answers) or min(found) < 3):
                    print(f"  {path.stem} {entry['index']}: {len(answers)} questions, found {found}")
    print(f"GAOKAO-Bench passages {count} questions {right / count:.1%}")


def main(folder: Path, *, verbose: bool) -> None:
    passages(folder, verbose=verbose)
    sources = {
        "GAOKAO-Bench": [list(gaokao(path)) for path in sorted(folder.glob("gaokao-bench/*.json"))],
        "TAL-SCQ5K": [list(tal(path)) for path in folder.glob("tal-scq5k/*.jsonl")],
    }
    for name, files in sources.items():
        count = sum(map(len, files))
        right = sum((score(items, verbose=verbose) for items in files), Counter[str]())
        print(name, count, ", ".join(f"{layout} {found / count:.1%}" for layout, found in right.items()))


if __name__ == "__main__":
    main(Path(sys.argv[1]), verbose="-v" in sys.argv)
