"""Feed the parsers and stem readers damaged text: `python -m benchmarks.maths_fuzz [SECONDS]`.

Each input must give a tree or a refusal. A tree must also survive being written out and read again.
"""

import random
import sys
import time
import traceback
from contextlib import suppress

from services.maths.notation.parser import parse
from services.maths.notation.senior import parse_senior
from services.maths.notation.source import source
from services.maths.problems import OverLimit, Undecided
from services.maths.science.quantities import read_quantity
from services.maths.science.reactions import read_reaction
from services.maths.science.stems import read_science
from services.maths.senior.counting import read_counting
from services.maths.senior.reading import read_senior
from services.maths.verifying.stems import read_stem

WORDS = r"""
\frac \sqrt \dot \overline \left \right \cdots \pm \le \log \sin \{ \} \text{ \begin{cases} \end{cases} \\
** sqrt( root( gcd( is_int( pi and or not 9^9^9 __import__ 计算 解方程 的值为
\cap \in \vec \bar \complement \sum \infty \mid ' ! ∠ ⊥ f( a_n C_5^2 diff( [km/h] M( H2O → 则 和 的最大值 数列
"""
PIECES = [*"0123456789xyab+-*/^_()[]{}|,.:=<>%°√…×÷−²³ $\\\n；（）①½", *WORDS.split()]
SEEDS = [
    r"\frac{{{5}^{2}}+1}{9{{9}^{2}}-1}+2\frac{1}{3}\div 0.\dot{3}",
    r"\left| x-1 \right|+\sqrt[3]{x^2}\le 5 or not is_int(gcd(4,6))",
    r"1+2+3+\cdots +100",
    r"{{\log }_{2}}8\times \sin 30°-(a+b)(a-b)",
    r"\begin{cases}x+y=3 \\ x-y=1\end{cases}",
    r"\complement_U A\cap\{x\in N\mid x^2<9\}",
    r"已知向量 $\vec a=(m,1)$，$\overrightarrow{AB}=(4,m)$，若 $\vec a\perp\overrightarrow{AB}$，则 m=",
    "等差数列 {a_n} 的前 n 项和为 S_n，若 a_3=5，S_4=16，则 a_n 和公差分别为",
    r"函数 $f(x)=\sum_{k=1}^{3}x^k+f'(1)$（x>0）在区间 [0,3] 上的最大值为______",
    "袋中有 3 个红球和 2 个白球，从中任取 2 个球，则至少有 1 个白球的概率为",
    "4.2*10^3[J/(kg*℃)]*2[kg]/M(CuSO4·5H2O)",
    "根据反应 2H2+O2=2H2O，4 g H2 完全反应，生成 H2O 的质量是______g（保留两位有效数字）",
]


def sample(draw):
    if draw.random() < 0.3:
        return "".join(draw.choices(PIECES, k=draw.randint(1, 12)))
    text = draw.choice(SEEDS)
    for _ in range(draw.randint(1, 3)):
        at = draw.randrange(len(text) + 1)
        inserted = draw.choice(PIECES) * draw.choice((0, 1, 1, 1, 1, 2, 40, 450))
        text = text[:at] + inserted + text[at + draw.randint(0, 3) :]
    return text


def exercise(text):
    with suppress(Undecided):
        read_stem(f"计算：${text}$")
    for read in (parse_senior, read_senior, read_counting, read_science, read_quantity, read_reaction):
        with suppress(Undecided):
            read(text)
    try:
        tree = parse(text)
    except Undecided:
        return False
    with suppress(OverLimit):
        parse(source(tree))
    return True


def main(seconds):
    draw, end = random.Random(1), time.monotonic() + seconds
    tried = parsed = crashes = slowest = 0
    while time.monotonic() < end:
        text, started = sample(draw), time.process_time()
        try:
            parsed += exercise(text)
        except Exception:
            crashes += 1
            print(repr(text[:200]), traceback.format_exc().splitlines()[-1], flush=True)
        tried, slowest = tried + 1, max(slowest, time.process_time() - started)
    print(f"{tried} inputs, {parsed} parsed, {crashes} crashes, slowest {slowest * 1000:.0f} ms of CPU")


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 600)
