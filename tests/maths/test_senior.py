import re
from pathlib import Path

import pytest

from services.maths.notation.senior import SIGNATURES
from services.maths.schemas import Check, Exercise
from services.maths.verifying.verifier import verify
from tests.maths.test_verdicts import assert_decided_from_stem, verdict

ARITHMETIC = "等差数列 {a_n} 的前 n 项和为 S_n，"
# A stem, an answer that is proved, and answers that are disproved.
DECIDED = [
    (r"计算：$3^{2024}\div 3^{2022}$", "9", "3"),
    (r"计算：$(\sqrt{3}-2)^{2023}(\sqrt{3}+2)^{2024}$", r"$-2-\sqrt{3}$", r"$2+\sqrt{3}$"),
    ("解方程：4^x-2^(x+1)-8=0", "x=2", "x=4", "x=2或x=-1"),
    ("解方程：2^x=3", r"$x=\log_2 3$", r"$x=\log_3 2$"),
    ("解方程：lg(x)+lg(x-3)=1", "x=5", "x=5或x=-2"),
    (r"方程 $(\log_2 x)^2-\log_2 x-2=0$ 的解是", "x=4或x=1/2", "x=4"),
    (r"解不等式：$\log_{\frac{1}{2}}(x-1)>-1$", "1<x<3", "x<3", "x>3"),
    ("解方程：e^(2x)-3e^x+2=0", "x=0或x=ln2", "x=1或x=2", "x=0"),
    ("不等式 e^x>1 的解集是", "(0,+∞)", "[0,+∞)", "x<0"),
    ("方程 2sinx=1 在区间 [0,2π] 上的解为", "π/6或5π/6", "π/6", "π/6或7π/6"),
    ("解方程：sinx=1/2", "x=π/6+2kπ或x=5π/6+2kπ，k∈Z", "x=π/6+2kπ，k∈Z", "x=π/6+kπ（k∈Z）", "x=π/6"),
    ("解方程：tanx=1", "{x|x=kπ+π/4，k∈Z}", "x=2kπ+π/4，k∈Z"),
    ("解方程：x²=4（x>0）", "x=2", "x=±2"),
    ("已知 sinα=3/5，α 是第二象限角，则 tanα=", "-3/4", "3/4", "±3/4"),
    ("已知 sinα=3/5，则 cosα=", "±4/5", "4/5"),
    ("已知 tan(α-π/4)=1/5，则 tanα=", "3/2", "2/3"),
    ("已知 a+b=3，ab=2，则 a²+b²=", "5", "9"),
    ("计算：30°+15°", "45°", "15°"),
    ("计算：(1+i)²", "2i", "-2i", "2", "1+2i+i²"),
    ("若复数 z 满足 (1+i)z=2，则 z=", "1-i", "1+i", "2/(1+i)"),
    ("复数 (3+i)/(1-i) 的虚部是", "2", "2i", "1"),
    ("若复数 (m²-1)+(m+1)i 是纯虚数，则实数 m=", "1", "±1", "-1"),
    ("复数 i(1+i) 在复平面内对应的点位于", "第二象限", "第一象限"),
    ("已知集合 A={x|x²<9}，B={1,2,3}，则 A∩B=", "{2,1}", "{1,2,3}", "{1,2,2}", "∅"),
    ("已知集合 A={x|x>1}，B={x|x≤3}，则 A∩B=", "(1,3]", "(1,3)", "[3,1)", "(1,2]∪(2,3]"),
    ("已知集合 A={x|x>3}，B={x|x<1}，则 A∩B=", "∅", "{x|3<x<1}", "(3,1)"),
    (r"设全集 $U=\mathbf{R}$，$A=\{x\mid x>1\}$，则 $\complement_U A=$", "{x|x≤1}", "{x|x<1}"),
    ("已知集合 A={x∈N|x<3}，则 A 的真子集个数为", "7", "3", "8"),
    ("已知集合 A={x|x=2k+1,k∈Z}，B={x|-2<x<4}，则 A∩B=", "{-1,1,3}", "{1,3}"),
    ("已知集合 A={x|y=ln(x-1)}，B={y|y=2-x²}，则 A∩B=", "(1,2]", "(1,+∞)"),
    ("已知向量 a=(1,2)，b=(3,-1)，则 2a-b=", "(-1,5)", "(5,-1)"),
    ("已知向量 a=(m,1)，b=(4,m)，若 a∥b，则 m=", "±2", "2"),
    ("已知向量 a，b 满足 |a+b|=√10，|a-b|=√6，则 a·b=", "1", "4"),
    ("已知向量 a=(1,0)，b=(1,1)，则 a 与 b 的夹角为", "45°", "π/3"),
    ("已知函数 f(x)=xlnx，则 f'(x)=", "lnx+1", "lnx", "1/x"),
    ("曲线 y=x³ 在点 (1,1) 处的切线方程为", "3x-y-2=0", "y=3x+2", "y=3x"),
    ("函数 f(x)=x³-3x 在区间 [0,3] 上的最大值为", "18", "2", "-2"),
    ("函数 f(x)=x³-3x 的极大值为", "2", "-1", "-2"),
    ("函数 f(x)=x-lnx 的单调递减区间是", "(0,1]", "(-∞,1)", "[0,1]"),
    ("函数 f(x)=x+4/x（x>0）的最小值为", "4", "2"),
    ("函数 y=√(x-1)+1/(x-2) 的定义域为", "[1,2)∪(2,+∞)", "x≥1"),
    ("函数 y=sinxcosx 的最小正周期和最大值分别是", "π和1/2", "2π和1/2"),
    ("已知 f(x) 是奇函数，当 x>0 时，f(x)=x²+1，则 f(-2)=", "-5", "5"),
    ("若函数 f(x)=(x+1)(x+a) 为偶函数，则 a=", "-1", "1"),
    (ARITHMETIC + "若 a_3=5，S_4=16，则 a_n=", "2n-1", "2n+1"),
    (ARITHMETIC + "若 a_1=1，公差 d=2，S_n=36，则 n=", "6", "±6"),
    ("在等比数列 {a_n} 中，a_1=1，a_3=4，则 a_2=", "±2", "2"),
    ("在正项等比数列 {a_n} 中，a_1=1，a_3=4，则前 5 项和为", "31", "11"),
    ("数列 {a_n} 中，a_1=1，a_{n+1}=2a_n+1，则 a_n=", "2^n-1", "2n-1"),
    ("数列 {a_n} 的前 n 项和为 S_n，S_n=n²+1，则 a_1+a_3=", "7", "6"),
    (r"计算：$C_5^2+A_4^2$", "22", "26"),
    (r"若 $C_n^2=15$，则 $n=$", "6", "6或-5"),
    ("(2x-1/x)^6 的展开式中的常数项为", "-160", "160", "20"),
    ("从 6 名同学中选 2 名参加比赛，不同的选法有", "15种", "30"),
    ("5 人站成一排，甲、乙不相邻的排法有______种", "72", "48"),
    ("从 1，2，3，4，5 中任取两个不同的数，则其和为偶数的概率是", "2/5", "13/25"),
    ("同时掷两枚质地均匀的骰子，则点数之和为 7 的概率是", "1/6", "1/11"),
    ("袋中有 3 个红球和 2 个白球，从中任取 2 个球，则至少有 1 个白球的概率为", "0.7", "0.6"),
    ("数据 3，9，4，6 的中位数是", "5", "6.5"),
    ("一组数据 1，3，x，7 的平均数为 4，则这组数据的方差是", "5", "20/3"),
    ("函数 f(x)=x²-2x 在区间 [2,3] 上的最大值和最小值分别是", "3，0", "3，-1"),
    ("已知 f(x)=x²（x>0），则不等式 f(x)>4 的解集是", "(2,+∞)", "x<-2或x>2"),
    ("在等比数列 {a_n} 中，a_1=3，公比 q=2，则 a_n=", "3·2^(n-1)", "6^(n-1)"),
    ("当 x>0 时，函数 f(x)=x+4/x 的最小值为", "4", "2"),
    ("当 x>0 时，f(x)=x²，则 f(3)=", "9", "6"),
    ("曲线 y=ax² 在 x=1 处的切线方程为 y=2x-1，则 a=", "1", "2"),
    ("已知 a>0，函数 f(x)=a^x 的图象经过点 (2,9)，则 f(-1)=", "1/3", "±1/3"),
]
# The right value, in a form that no teacher would accept.
SPOILED = [
    ("在等比数列 {a_n} 中，a_1=2，公比 q=2，则 a_n=", "2·2^(n-1)"),
    (ARITHMETIC + "a_1=1，a_2=3，则 a_n=", "1+(n-1)×2", "1+2(n-1)", "(4n-2)/2", "S_n=2n-1"),
    (ARITHMETIC + "a_1=1，a_2=3，求通项公式", "S_n=2n-1", "d=2n-1"),
    ("已知函数 f(x)=xlnx，则 f'(x)=", "lnx+x·(1/x)", "1·lnx+1"),
    ("已知 a+b=3，a-b=1，则 ab=", "b=2", "ln(e²)", "2+0i"),
    ("已知 sinα=1/2，α 是锐角，则 α=", "arcsin(1/2)", "2π/12"),
    ("计算：(1+i)(2-i)", "(6+2i)/2", "3+1i"),
    ("解方程：sinx=1", "x=90°+2kπ，k∈Z"),
    ("已知向量 a=(1,0)，b=(0,2)，则 a+b=", "{x|1<x<2}"),
    ("已知集合 A={1,2}，B={2,3}，则 A∪B=", "{1,2}∪{3}"),
    ("已知集合 A={1,2}，B={2,3}，则 A∩B=", "{x|2≤x≤2}", "2"),
    ("函数 f(x)=x²+1 的值域是", "x≥1"),
    ("函数 f(x)=x³-3x 的单调递增区间是", "(-∞,-1)或(1,+∞)"),
    ("曲线 y=lnx 在点 (1,0) 处的切线方程为", "y+1=x+0", "y=(x²-x)/x"),
    ("从 5 名同学中选 2 名，不同的选法有", "10条"),
    ("计算：3+5", "2³", "800%", "64^(1/2)", "80×10^(-1)"),
    ("解方程：2x=16", "x=2³", "x=800%"),
    ("计算：1+2/3", "1又4/6", "(-5)/(-3)"),
    ("计算：3π-π", "π+π", "4π/2", "1×2π"),
    ("计算：2^10×2^11", "2×2^20", "2^11×2^10"),
    ("分解因式：4x²+8x+4", "2²(x+1)²", "4(x+1)(x+1)"),
    ("H2O 的相对分子质量为", "1800%"),
    ("已知向量 a=(4,1)，则 2a=", "2(4,1)", "-(-8,-2)", "(2³,2)"),
]
UNDECIDED = [
    ("已知集合 M={x|x>1}，N={x|x<3}，P={x∈N|x<2}，则 M∩P=", "∅"),
    ("函数 f(x)=x³-3x 在 [0,2] 上的最小值和极大值分别为", "-2，2"),
    ("复数 1+2i 的共轭复数的实部和虚部分别是", "1，2"),
    ("已知 z_1=1+i，z_2=2+3i，则 z_1 与 z_2 的实部分别是", "1，2"),
    ("已知 f(x)=x²-2x，则 f(x) 在 [2,3] 上的最大值为____，f(x) 的最小值为____", "3，0"),
    ("已知 ab=2，a+b=3，则 a 和 b 的值分别为", "1或2；1或2"),
    ("已知 y=√(x-1)，则 x² 的最小值为", "1"),
    ("已知 f(x)=x+1（2≤x≤4），则 f(2x)+1 的定义域是", "[1,2]"),
    ("已知 f(x)=x²（x>0），则方程 x²=4 的解是", "±2"),
    ("已知 x>0，则不等式 x²>4 的解集是", "x>2"),
    ("已知集合 A={x|0<x<3}，B={x|x>1}，其中 x∈N，则 A∩B=", "{2}"),
    ("已知全集 U=Z，A={x|0<x<3}，B={x|x>1}，则 A∩B=", "{2}"),
    ("方程 x²-2x+1=0 的实数根的个数是", "2"),
    ("已知 i 是虚数单位，则方程 x²+1=0 的根的个数是", "2"),
    ("若 (a+i)²=2i，则 a=", "1"),
    (r"已知 $z\bar z=4$，则 z=", "±2"),
    (r"已知 a=1，b=2，则 $\overline{ab}=$", "12"),
    ("若 a*b=2a+b，则 3*4=", "10"),
    ("已知向量 a=(3,4)，则 a 的大小是", "(3,4)"),
    ("已知 {a_n} 是等差数列，{b_n} 是等比数列，公差 d=2，a_1=1，b_1=1，则 b_2=", "2"),
    ("(x+y)^4 的展开式中 x² 的系数为", "0"),
    ("数据 1,200，1,500 的平均数是", "1350"),
    ("解方程：x+lnx=2", "x=1"),
    ("解方程：sinx=1/2", "x=π/6+2kπ或x=5π/6+2kπ"),
    ("已知 a+b=3，则 a=", "1"),
    ("已知 a²+b²=-1，ab=1，则 a+b=", "1"),
    ("已知 a∈(0,π/2)，cosα=3/5，则 sinα=", "4/5"),
    ("已知 a=1 或 a=2，则 a+1=", "2"),
    ("已知 a+b+c+d+e=5，a+b+c+d=1，则 e=", "4"),
    ("已知 a=1，则 a+1=______；若 a=2，则 a+2=______", "2；3"),
    ("已知向量 a，b 满足 |a|=1，|b|=1，a·b=5，则 |a+b|=", "2√3"),
    ("已知向量 a，b 满足 |a|=1，|b|=2，则 |a+b|=", "3"),
    ("已知向量 a=(m,m)，b=(1,2)，若 a∥b，则 m=", "0"),
    ("已知向量 a=(1,0)，b=(0,1)，则 a×b=", "0"),
    ("已知集合 A={x|x>1}，B={x|x<3}，则 A∩B=", "A∩B"),
    ("已知集合 A={x|x²<4}，B={x|x<3}，则 A∩B=", "{x|x²<4}"),
    ("已知集合 A={1,2}，B={2,3}，则 A∩B 不可能是", "{2}"),
    ("函数 f(x)=x² 在区间 (0,1) 上的最大值为", "1"),
    ("函数 f(x)=1/x 的单调递减区间是", "(-∞,0)∪(0,+∞)"),
    ("曲线 y=x³ 过点 (1,1) 的切线方程为", "y=3x-2"),
    ("曲线 y=x³ 在点 (1,2) 处的切线方程为", "y=3x-1"),
    ("曲线 y=|x| 在点 (0,0) 处的切线方程为", "y=0"),
    ("已知 f(x)=x²，f(x+2)=f(x)，则 f(3)=", "9"),
    ("已知 f(x) 是奇函数，当 x>0 时，f(x)=x²，则 f(x) 的最小值为", "0"),
    ("数列 {a_n} 的前 n 项和为 S_n，S_n=n²+1，则 a_n=", "2n-1"),
    ("数列 {a_n} 中，a_1=1，a_2=2，则 a_3=", "3"),
    ("从 1，2，3，4，5 中任取两个数，则其和为偶数的概率是", "2/5"),
    ("5 人站成一排，甲、乙不相邻且丙在中间的排法有______种", "72"),
    ("数据 1，1，2，2 的众数是", "1"),
    ("已知 a=1，b=2，则", "a<b"),
    ("当 x>0 时，f(x)=x²-2x，则 f(x) 的最小值为", "-1"),
    ("如果 x>0，f(x)=x²，且 f(a)=4，则 a=", "2"),
    ("已知函数 f(x) 满足 f(x)=x²-1（x>0），则 f(x) 的零点个数为", "1"),
    ("已知 f(x)=x²-2x（当 x>0 时），则 f(x) 的零点个数为", "1"),
    ("已知 f(x)=x³-3x，当 x∈[0,2] 时，f(x) 的最大值为____，f(x) 的零点个数为____", "2；3"),
    ("函数 f(x)=x²+(a²-1)x（a-2≤x≤1）是偶函数，则 a=", "1"),
    ("已知 f(x) 是偶函数，f(x)=x²（-1≤x≤2），则 f(-2)=", "4"),
    ("函数 f(x)=x²+1（x>0）是偶函数，则 f(-2)=", "5"),
    ("函数 f(x)=x² 在 [1,2] 上的最大值为 4，最小值为", "1"),
    ("复数 z=(1+2i)(2+i) 的实部为 0，虚部为", "5"),
    ("函数 y=x+1（1<y<3）的定义域为", "(0,2)"),
    ("函数 f(x)=a^x 的图象经过点 (2,9)，则 f(-1)=", "1/3"),
    ("等比数列 {a_n} 中，a_1=1，a_3=4，q=2，则 a_2=", "2"),
    ("等比数列 {a_n} 中，a_1=1，a_3=4，则 a_2=____；在正项等比数列 {a_n} 中，a_5=____", "±2；16"),
    ("已知 i 是虚数单位，则方程 x³=1 的实数根是", "1"),
    ("等比数列 {a_n} 中，a_1=1，a_5=4a_3，则 a_n=", "2^(n-1)"),
    ("若 z²+4=0，则 z=", "无解"),
    ("当 a<0 时 |a| 可化简为____，√(a²) 可化简为____", "-a；-a"),
]
FRUIT = "有 3 个苹果和 5 个梨，一共多少？"
TRIANGLE = "在△ABC 中，a=3，b=5，C=120°，求 c。"
CHECKED = [
    ("有 10 个苹果，吃了 5 个，还剩多少？", "5", "15", {"kind": "value", "exprs": ["10-5"]}),
    ("认真计算：(1+2i)(2+i)", "5i", "4+5i", {"kind": "value", "exprs": ["(1+2*i)*(2+i)"]}),
    ("认真解不等式：e^x>1", "x>0", "x<0", {"kind": "inequality", "exprs": ["e^x>1"]}),
    (
        TRIANGLE,
        "7",
        "8",
        {"kind": "value", "exprs": ["c"], "assume": ["c^2=3^2+5^2-2*3*5*cos(120°)", "c>0"], "constants": [2]},
    ),
    (
        "质点的位移是 t³，求它在第 2 秒末的瞬时速率。",
        "12",
        "8",
        {"kind": "value", "exprs": ["diff(t^3,t,2)"]},
    ),
    (
        "椭圆的长轴在 x 轴上，半长轴是 3，半短轴是 2，求方程。",
        "4x²+9y²=36",
        "9x²+4y²=36",
        {"kind": "value", "exprs": ["x^2/a^2+y^2/b^2=1"], "assume": ["a=3", "b=2"], "constants": [1]},
    ),
    (
        "两人各从 1 到 4 中写一个数，两数相同的可能性有多大？",
        "1/4",
        "1/16",
        {"kind": "value", "exprs": ["count({(a,b)|a,b in ints(1,4),a=b})/4^2"]},
    ),
    (
        "要使 x²+mx+4 恒为正，求 m 的范围。",
        "-4<m<4",
        "m<4",
        {"kind": "inequality", "exprs": ["f(m)<0"], "vars": ["m"], "assume": ["f(x)=x^2-4*4"]},
    ),
]


@pytest.mark.parametrize("case", DECIDED, ids=range(len(DECIDED)))
def test_right_answers_pass_and_wrong_ones_fail(case):
    assert_decided_from_stem(*case)


@pytest.mark.parametrize(("stem", "answer"), UNDECIDED, ids=range(len(UNDECIDED)))
def test_what_is_not_understood_or_not_fixed_is_neither_passed_nor_failed(stem, answer):
    assert verdict(stem, answer) == "degrade", stem


@pytest.mark.parametrize("case", SPOILED, ids=range(len(SPOILED)))
def test_an_unfinished_or_ill_formed_answer_does_not_pass(case):
    stem, *spoiled = case
    findings = [verify(Exercise(stem, answer)) for answer in spoiled]
    assert "pass" not in {finding.verdict for finding in findings}, (stem, findings)
    assert verdict(stem, findings[0].computed) == "pass", stem


def test_a_stem_with_any_word_added_is_not_read():
    for stem, right, *_ in DECIDED[::3]:
        for place in (at for at, character in enumerate(stem) if character in "，则的"):
            assert verify(Exercise(stem[:place] + "除外" + stem[place:], right)).basis is None, (stem, place)


@pytest.mark.parametrize(("stem", "right", "wrong", "check"), CHECKED, ids=range(len(CHECKED)))
def test_a_check_reaches_senior_maths(stem, right, wrong, check):
    finding = verify(Exercise(stem, right, check=Check(**check)))
    assert (finding.verdict, finding.basis) == ("pass", "check"), finding
    assert verdict(stem, wrong, check=Check(**check)) == "fail"


def test_options_that_are_statements_are_judged():
    stem, options = "设 a=ln2，b=1/2，c=lg2，则（　）", ["c<b<a", "a<b<c", "b<c<a"]
    assert [verdict(stem, letter, options) for letter in "ABC"] == ["pass", "fail", "fail"]
    assert verdict(stem, "A", ["c<b<a", "b<a"]) == "fail"
    assert verdict(stem, "A", ["a 最大，且是正数", "b<c"]) == "degrade"
    assert verdict("已知 a 是实数，则", "A", ["(√a)²=a", "a+1=a"]) == "degrade"
    assert verdict("已知 x²=4，则", "B", ["x=2", "x=2，x=-2"]) == "degrade"


def test_one_of_several_intervals_is_wrong_only_beside_an_option_with_all():
    stem, options = "函数 f(x)=x³-12x 的单调递增区间是（　）", ["(2,+∞)", "(-2,2)"]
    assert [verdict(stem, letter, options) for letter in "AB"] == ["degrade", "fail"]
    assert verdict(stem, "A", [*options, "(-∞,-2)和(2,+∞)"]) == "fail"


def test_two_lines_answer_a_check_that_gives_them_in_one_equation():
    stem, check = (
        "双曲线的实半轴是 2，虚半轴是 3，求渐近线。",
        Check(kind="value", exprs=["x^2/a^2=y^2/b^2"], assume=["a=2", "b=3"]),
    )
    assert [verdict(stem, answer, check=check) for answer in ("y=±(3/2)x", "y=±(2/3)x")] == ["pass", "fail"]


@pytest.mark.parametrize(
    ("stem", "answer", "check"),
    [
        ("小明算得 z=1+2i，他求的 z² 是多少？", "-3+4i", {"exprs": ["-3+4*i"], "constants": [3, 4]}),
        ("小明算得 z=1+2i，他求的 z² 是多少？", "3+4i", {"exprs": ["z^2"], "assume": ["z=2+i"]}),
        ("小明画了 f(x)=x²+2x，它在 1 处多陡？", "2", {"exprs": ["f'(1)"], "assume": ["f(x)=x^2+2"]}),
        ("在 1，2，3 中，哪些是质数？", "{2,3}", {"exprs": ["{2,3}"]}),
        ("过 (1,2) 和原点的直线是哪一条？", "y=2x", {"exprs": ["y=2*x"]}),
        ("有 3 个苹果和 5 个梨，一共多少？", "5", {"exprs": ["mean(5)"]}),
        *((FRUIT, "5", {"exprs": [text]}) for text in ("abs(5)", "5+3-3", "sqrt(5^2)", "gcd(5,5)", "5+x-x")),
        *((FRUIT, "5", {"kind": "solve", "exprs": [text]}) for text in ("3*x=3*5", "abs(x-5)=0")),
        (FRUIT, "3/5", {"exprs": ["abs(3/5)"]}),
        (FRUIT, "3/5", {"kind": "solve", "exprs": ["x=3/5"]}),
        (FRUIT, "5", {"exprs": ["f(5)"], "assume": ["f(x)=x"]}),
        (FRUIT, "8", {"exprs": ["16/2+3*0"], "constants": [16, 2]}),
        ("小车 3 s 走了 5 m，再走 3 s，共走多远？", "5 m", {"kind": "quantity", "exprs": ["5[m]*3/3"]}),
        ("认真计算：2+3×4", "20", {"kind": "quantity", "exprs": ["(2+3)*4"]}),
        ("认真计算：(1+2i)(2+i)", "3+3i", {"exprs": ["(1+2*i)+(2+i)"]}),
        ("认真解不等式：e^x>1", "x<0", {"kind": "inequality", "exprs": ["e^x<1"]}),
        ("小明得到 2x+1=5，他的 x 是多少？", "3", {"exprs": ["x"], "assume": ["2*x-1=5"]}),
        ("小明得到 x²/(x-1)=1/(x-1)，他的 x 是多少？", "±1", {"exprs": ["x"], "assume": ["x^2=1"]}),
    ],
)
def test_a_senior_check_that_restates_or_miscopies_proves_nothing(stem, answer, check):
    assert verdict(stem, answer, check=Check(**{"kind": "value"} | check)) == "degrade"


@pytest.mark.parametrize(
    ("stem", "answer", "check"),
    [
        ("圆的半径是 2 m，面积是多少？", "12.56 m²", {"kind": "quantity", "exprs": ["pi*(2[m])^2"]}),
        ("4 件中有 1 件合格，合格率是____%", "25", {"kind": "value", "exprs": ["comb(1,1)/comb(4,1)"]}),
    ],
)
def test_pi_as_3_14_and_a_per_cent_are_not_called_wrong(stem, answer, check):
    finding = verify(Exercise(stem, answer, check=Check(**check)))
    assert (finding.verdict, bool(finding.computed)) == ("degrade", True)


@pytest.mark.parametrize(
    ("expression", "advice"),
    [
        ("diff(f,x)", "f(x)="),
        ("derivative(x^2,x)", "diff(expr, x, at?)"),
        ("C(5,2)", "comb(n, k)"),
        ("comb(5)", "comb(n, k)"),
        ("integrate(x,x)", "integrals are not computed"),
    ],
)
def test_an_undecided_check_says_what_would_work(expression, advice):
    finding = verify(
        Exercise("有 5 个苹果和 2 个梨，问多少？", "10", check=Check(kind="value", exprs=[expression]))
    )
    assert finding.verdict == "degrade"
    assert advice in finding.reason


def test_the_manual_lists_every_function():
    manual = (Path(__file__).parents[2] / "data/manuals/variant.md").read_text("utf-8")
    assert set(SIGNATURES) <= set(re.findall("[a-z]+", manual.partition("## Writing a check")[2]))


def test_an_unread_stem_names_its_words_and_a_check_to_send():
    reason = verify(Exercise("等差数列 {a_n} 的奇数项之和为 9，求公差。", "1")).reason
    assert "的奇数项之和" in reason
    assert "arithmetic(a)" in reason


@pytest.mark.parametrize(
    ("stem", "answer", "verdicts"),
    [
        ("计算：（1）$2+3$；（2）$2\\times3$", "（1）5；（2）5", "pass fail"),
        ("（1）计算：$2+3$\n（2）解方程：$2x=6$", "5；x=3", "pass pass"),
        ("已知函数 $f(x)=x^2$。（1）求 $f(3)$；（2）证明它是偶函数。", "（1）9（2）略", "pass degrade"),
        ("已知 z=3+4i，则 |z|=______，z 的虚部为______。", "5，4i", "pass fail"),
        ("$2+3=$______，$-3$ 的相反数是______。", "5；3", "pass pass"),
    ],
)
def test_each_part_or_blank_has_its_verdict(stem, answer, verdicts):
    finding = verify(Exercise(stem, answer))
    assert " ".join(part.verdict for part in finding.parts) == verdicts
    assert finding.verdict == min(verdicts.split(), key=["fail", "degrade", "pass"].index)


def test_a_check_has_an_expression_for_each_blank():
    stem, check = (
        "长 3、宽 2 的长方形，面积是______，长比宽多______。",
        Check(kind="value", exprs=["3*2", "3-2"]),
    )
    assert [verdict(stem, answer, check=check) for answer in ("6；1", "1；6", "6")] == [
        "pass",
        "fail",
        "degrade",
    ]


@pytest.mark.parametrize(
    ("stem", "answer"),
    [
        ("计算：（1）$2+3$；（2）$2\\times3$", "（1）5"),
        ("（1）计算：$1+1$；（2）计算：$1+2$（以上均用二进制）", "（1）2（2）3"),
        ("（1）规定加法按二进制进行；（2）计算：$1+1$", "（1）略（2）10"),
        ("（1）求 10÷3 的值；（2）求 20÷3 的值。结果均保留两位小数。", "（1）3.33（2）6.67"),
        ("求解方程组 $x+y=3$（1），$x-y=1$（2）", "x=2；y=1"),
        ("在二进制中 $1+1=$______，$1+1+1=$______", "10；11"),
    ],
)
def test_a_part_is_not_judged_apart_from_words_that_may_govern_it(stem, answer):
    assert verdict(stem, answer) == "degrade"
