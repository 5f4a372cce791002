"""Every character, formula and picture of a source is in a question, a heading or a line that is left out."""

import random
import re
from collections import Counter
from itertools import count

import pytest

from services.importing.splitting import split_lines
from tests.support.splitting import lines_of, lost

# `@` is a word, a formula or a picture that occurs once, `#` a picture, and `N` a number.
SHAPES = [
    *[
        "N. @",
        "N. @（ ）",
        "N．@______@",
        "N、@？ N、@？",
        "（ ）N. @",
        "例N @",
        "(N) @",
        "第N题 @",
        "#N. 如图@",
    ],
    *["A. @ B. @ C. @ D. @", "A. @\nB. @\nC. @", "N. @ A. @ B. @ C. @", "A. @", "C. @\tD. @", "# # #\nA B C"],
    *[
        "【答案】@",
        "【答案】B @",
        "【解析】@故选A。",
        "解：@",
        "答：@",
        "【N题详解】@",
        "【答案】N. @ N. @",
        "@ 答案：@",
    ],
    *[
        "一、选择题@",
        "二、@",
        "（一）@",
        "阅读下面的文字，完成1～2题。@",
        "@",
        "@。@。",
        "#",
        "#\n第N题图",
        "Tom ___N___ @",
    ],
    *["参考答案", "1-3 ABC", "注意事项：", "答题卡", "@[来源:学科网]", "\n| @ | @ |\n|-|-|\n| @ | # |\n"],
    "\n| 题号 | 1 | 2 |\n|-|-|-|\n| 答案 | @ | @ |\n",
]
ROLES = ["heading", "passage", "question", "stem", "option", "answer", "analysis", "skip"]
THING = re.compile(r"[\u3400-\u4dbf]|x_\{\d+\}|asset:\w{64}")


def random_paper(chance):
    serial, number = count(), 0

    def thing(sign):
        nonlocal number
        if sign[0] == "N":
            number = chance.choice([number + 1, number + 1, number + 1, 1, 2])
            return str(number)
        at = next(serial)
        picture = f'![](asset:{at:064x} "90x{chance.choice([20, 80])}")'
        return (
            picture if sign[0] == "#" else chance.choice([*[chr(0x3400 + at)] * 4, f"$x_{{{at}}}$", picture])
        )

    return re.sub("[@#N]", thing, "\n".join(chance.choices(SHAPES, k=chance.randint(1, 18))))


@pytest.mark.parametrize("is_mended", [False, True])
def test_a_random_paper_loses_nothing(is_mended):
    for seed in range(250):
        chance = random.Random(seed)
        text = random_paper(chance)
        lines = lines_of(text)
        assert Counter(THING.findall("".join(line.source.text for line in lines))) == Counter(
            THING.findall(text)
        )
        for line in chance.sample(lines, min(len(lines), 2 * is_mended)):
            line.fixed = chance.choice(ROLES)
        paper = split_lines(lines)
        assert lost(paper, lines, THING) == [], (seed, text)
        assert all(line.position is None or line.position <= len(paper.questions) for line in lines)
