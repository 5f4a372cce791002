import pytest

from services.maths.schemas import Check, Exercise
from services.maths.verifying.verifier import verify

# A stem, an answer that is proved, and answers that are disproved.
DECIDED = [
    (r"解方程：$\frac{x^2}{x-1}=\frac{1}{x-1}$", "x=-1", r"$x=\pm 1$", "x=1"),
    (r"解分式方程：$\frac{x}{x-2}=\frac{2}{x-2}$", "原方程无解", "x=2"),
    (r"解方程：$\sqrt{x+2}=x$", "x=2", "x=2或x=-1"),
    ("解方程：x²-5x+6=0", "x₁=2，x₂=3", "x=2", "x=2或x=3或x=0"),
    ("方程 $x^2-2x+1=0$ 的根是______．", "$x_1=x_2=1$", "±1"),
    ("用配方法解方程：$x^2-2x-1=0$", r"$x=1\pm\sqrt{2}$", r"$x=1+\sqrt{2}$", "无实数根"),
    ("解方程：$|x-1|+|x+2|=5$", "-3和2", "2"),
    (r"解方程：$\sqrt[3]{x}=-2$", "x=-8", "x=8", "无解"),
    (r"解方程：$\sqrt{x+5}+\sqrt{x}=5$", "x=4", "无解"),
    ("解方程：$x^3=2$", r"$x=\sqrt[3]{2}$", "x=1.26"),
    ("解方程：$x^4-5x^2+4=0$", "±1，±2", "1，2"),
    ("解比例：$3:x=6:8$", "x=4", "x=16"),
    ("若 $2x+1=7$，则 $x=$______", "3", "4"),
    (r"解方程组：$\begin{cases}x+y=5 \\ x-y=1\end{cases}$", "y=2，x=3", "x=2，y=3"),
    (r"解方程组 $\left\{\begin{array}{l}x+y=5① \\ xy=6②\end{array}\right.$", "(2,3)或(3,2)", "(2,3)"),
    ("解不等式：$-2x+1>5$", "x<-2", "x>-2", "x≤-2"),
    (r"不等式 $\frac{x-1}{x+2}\le 0$ 的解集为", "(-2,1]", "[-2,1]", "x≤1"),
    ("解不等式：$x^2>4$", "x<-2或x>2", "x>2"),
    ("解不等式：$(x-1)^2>0$", "x≠1", "全体实数"),
    (r"解不等式组：$\begin{cases}x>3 \\ 2x<4\end{cases}$", "无解", "2<x<3"),
    ("因式分解：$x^4-1$", "$(x^2+1)(x+1)(x-1)$", "$(x^2+1)(x^2-1)$", "$x^4-1$"),
    ("分解因式：$2x^2-8=$______．", "2(x+2)(x-2)", "(2x+4)(x-2)", "2(x^2-4)"),
    ("把多项式 $-a^3+2a^2-a$ 分解因式，结果正确的是", "$-a(a-1)^2$", "$a(a-1)^2$", "$a(-a^2+2a)-a$"),
    (r"因式分解：$\frac{1}{4}x^2-y^2$", r"$(\frac{1}{2}x+y)(\frac{1}{2}x-y)$", r"$(\frac{1}{2}x-y)^2$"),
    ("展开：$(x+1)^2$", "x^2+2x+1", "(x+1)^2", "x^2+x+x+1"),
    (r"化简：$\frac{x^2-1}{x-1}$", "x+1", r"$\frac{x^2-1}{x-1}$", "x-1"),
    (r"化简：$\frac{1}{x}-\frac{1}{x+1}$", r"$\frac{1}{x(x+1)}$", r"$\frac{x}{x^2(x+1)}$"),
    (r"化简：$\sqrt{12}$", r"$2\sqrt{3}$", r"$\sqrt{12}$", "3.46"),
    (r"化简：$\sqrt{x^2}$", "|x|", "x"),
    (r"若 $1<x<2$，化简 $|x-1|+\sqrt{(x-2)^2}$", "1", "2x-3"),
    (r"计算：$6a^2b\div 2ab$", "3a", "3a^3b^2"),
    (r"计算：$(-2a^2)^3\cdot a$", "$-8a^7$", "$8a^7$", "$-8a^6a$"),
    (r"计算：$\sqrt[3]{-8}+(\pi-3)^0-2^{-1}$", "-1.5", "2.5"),
    (r"计算：$2\sin 30^{\circ}+\tan 45°-|1-\sqrt{2}|$", r"$3-\sqrt{2}$", r"$1+\sqrt{2}$"),
    (r"${{\log }_{2}}8+\lg 2+\lg 5=$", "4", "3"),
    (r"计算：$\frac{1}{\sqrt{3}-\sqrt{2}}$", r"$\sqrt{5+2\sqrt{6}}$", "3.14626436994197"),
    (r"计算：$0.\dot{3}+1\frac{1}{2}$", r"$1\frac{5}{6}$", "1.8"),
    (r"（5分）计算：$9{{9}^{2}}$$-1=$（　）．", "9800", "728"),
    ("计算：－2²＋６÷３", "-2", "6"),
    ("计算：0.1+0.2", "30%", "0.30000000000000004"),
    (r"计算：$1-2+3-4+\cdots+99-100$", "-50", "50"),
    (r"计算：$(1-\frac{1}{2})(1-\frac{1}{3})(1-\frac{1}{4})\cdots(1-\frac{1}{10})$", "1/10", "1/9"),
    (r"计算：$\frac{1}{2}+\frac{1}{6}+\frac{1}{12}+\frac{1}{20}+\cdots+\frac{1}{90}$", "0.9", "1"),
    ("先化简，再求值：$(x+1)^2-x^2$，其中 $x=-2$．", "-3", "5"),
    ("化简求值：$(x+1)^2-x^2$，其中 $x=1$", "原式=2x+1，当x=1时，原式=3", "x+2，3", "2x+1，4"),
    (
        "化简求值：$(x+y)^2-x^2$，其中 $x=1$，$y=2$",
        "2xy+y^2，当x=1，y=2时，原式=8",
        "2xy+y^2，当x=2，y=1时，原式=8",
    ),
    ("解方程组：x+y=3，xy=2", "x₁=1，x₂=2，y₁=2，y₂=1", "x₁=1，y₂=2，x₂=2，y₁=1"),
    ("解方程组：x^2=1，y=3", "x₁=1，x₂=-1，y₁=y₂=3", "x₁=x₂=1，y₁=y₂=3"),
    (r"2. （5 分）$\sqrt{16}$ 的平方根是", "±2", "2", "±4"),
    ("求 $x$ 的值：$4x^2=9$", "x=±1.5", "x=1.5"),
    ("求未知数 $x$：$3x=12$", "x=4", "x=9"),
    ("$-3$ 的相反数是", "3", "-3"),
    (r"3. $\sqrt{16}=$", "4", "±4"),
    (r"化简：$\sqrt{\frac{1}{2}}$", r"$\frac{\sqrt{2}}{2}$", r"$\frac{2\sqrt{2}}{4}$"),
    (r"化简：$\frac{2}{\sqrt{5}-1}$", r"$\frac{\sqrt{5}+1}{2}$", r"$\frac{\sqrt{5}-1}{2}$"),
    (r"化简：$a\sqrt{-\frac{1}{a}}$", r"$-\sqrt{-a}$", r"$\sqrt{-a}$", r"$-\sqrt{a}$"),
    (r"化简：$(1-\frac{1}{a})\div\frac{a^2-1}{2a}$", r"$\frac{2}{a+1}$", r"$\frac{2a-2}{a^2-1}$"),
    (r"计算：$0.5x^2y\div(-\frac{3}{4}xy^2)$", r"$-\frac{2x}{3y}$", r"$\frac{2x}{3y}$"),
    ("解不等式组：x>3，x<1", "无解", "3<x<1", "(3,1)", "x>3且x<1"),
    ("解不等式组：x>3，2x>2", "x>3", "x>1且x>3", "1<x>3", "x>3或x>4", "x>3或3<x<1"),
    ("解不等式：$x^2+1>0$", "全体实数", "x<2或x≥2"),
    (
        "解方程：x²=4",
        "x₁=2，x₂=-2",
        "x₁=x₂=±2",
        "x₁=±2",
        "x₁=2，x₁=-2",
        "x=2且x=-2",
        "x₁=x₂=2，x₃=-2",
        "x=±√4",
    ),
    ("解方程：(x-1)²(x-2)=0", "x₁=x₂=1，x₃=2", "x₁=1，x₂=x₃=2", "x₁=x₂=x₃=1，x₄=2"),
    ("解方程：(x-1)²(x-2)=0", "x=1或x=2"),
    ("解方程：2x=6", "x=3", "x₁=x₂=3"),
    ("解方程组：x+y=3，x-y=1", "x=2且y=1", "x=2或y=1"),
    ("解方程组：x+y=3，xy=2", "x=1，y=2或x=2，y=1", "x=1或x=2，y=2或y=1"),
    (r"若 $a<0$，化简 $\sqrt{a^2}$", "-a", "|a|", "|-a|", "a"),
    ("若 a<0，b>0，则 a+b=", "|b|-|a|", "|a|-|b|"),
    ("计算：√12+√3", "3√3", "√3+√12", "√27", "2√3+√3", "(√3)^3"),
    ("计算：√2×√3", "√6", "√3×√2"),
    (r"计算：$2\sin 30°$", "1", r"$\tan\frac{\pi}{4}$", r"$\lg 2+\lg 5$"),
    ("解分式方程并检验：x²/(x-1)=1/(x-1)", "x=-1", "x=±1"),
    ("解不等式 $2x-1>3$，并把解集在数轴上表示出来．", "x>2", "x<2"),
    ("计算：7.2×99+7.2（能简算的要简算）", "720", "712.8"),
    ("计算：5又1/4+1", "6 1/4", "5又1/4"),
    ("（2023·湖北武汉·九年级期末）解方程：x²=4", "±2", "2"),
    ("（北京期末）解方程：x²=4", "±2", "2"),
    ("（2022秋•海淀区校级期中）解方程：x²=4", "±2", "2"),
]
UNDECIDED = [
    ("（2024 改编题，只取正根）解方程：x²=4", "±2"),
    ("（2024·只取正根·期末）解方程：x²=4", "±2"),
    ("【2024 取正根】解方程：x²=4", "±2"),
    ("解方程：2x=6", "x=1+2"),
    ("解方程：2x=6", "x=6/2"),
    ("解方程：2x=6", "x=-(-3)"),
    ("解不等式：2x>6", "x>6/2"),
    ("解不等式：x²<0", "x<x"),
    ("计算：1/6+1/3", "3/6"),
    ("计算：$2+3$（结果用二进制表示）", "101"),
    ("计算：$2+3$ 的两倍", "10"),
    ("【二进制】计算：$1+1$", "10"),
    ("计算 $10÷3$，保留一位小数", "3.3"),
    ("解方程：$x^2=4$，求正根", "x=2"),
    ("解关于 $x$ 的方程：$ax=a$", "x=1"),
    ("解不等式 $2x<7$，并写出正整数解", "1，2，3"),
    ("在实数范围内分解因式：$x^2-2$", "x^2-2"),
    ("计算：$6÷2(1+2)$", "9"),
    ("计算：$1/2x$", "x/2"),
    ("计算：$3m+20cm$", "320cm"),
    ("计算：$[3.7]+1$", "4"),
    ("计算：$30°+15°$", "45"),
    ("解方程：2x=6", "x=3且经检验成立"),
    (r"计算：$\log 100$", "2"),
    (r"计算：$3\times{1+2}$", "9"),
    ("计算：$2^10$", "1024"),
    (r"计算：$1+2+\cdots+64$", "127"),
    (r"计算：$1+1+2+3+5+8+\cdots+89$", "232"),
    (r"计算：$\frac{1}{2}+\frac{1}{6}+\cdots+\frac{1}{90}$", "0.9"),
    ("计算：0.333...", "1/3"),
    ("计算：$3+4$", "3+4"),
    ("计算：$2+3$", "5 cm"),
    (r"计算：$2\pi$", "6.28"),
    ("计算：（1）$2+3$", "5"),
    ("解方程：（2）$x+1=3$", "x=2"),
    ("1.$2+3=$", "5"),
    (r"计算：$2\tan 45+1$", "3"),
    ("计算：$2+3$    $-4+5$", "5"),
    ("计算：$(x+1)(x+2)$", "(x+2)(x+1)"),
    (r"$2\times($　$)=6$", "3"),
    (r"解方程组：$\begin{cases}x+y=3   x-y=1\end{cases}$", "x=2，y=1"),
    ("解方程：$2(x+1)=2x+2$", "x=1"),
    ("计算：$9^{9^{9^9}}$", "1"),
    ("计算：" + "(" * 100 + "1" + ")" * 100, "1"),
    ("计算：__import__('os').getcwd()", "1"),
    ("求证：$1+1=2$", "略"),
    ("化简求值：$(x+1)^2-x^2$，其中 $x=1$", "2x+1，当x>0时，原式=3"),
]
SIDES = "直角边长 $3$ cm 和 $4$ cm，斜边长多少厘米？"
HYPOTENUSE = Check(kind="value", exprs=["sqrt(3^2+4^2)"])


def verdict(stem, answer, options=(), check=None):
    return verify(Exercise(stem, answer, dict(zip("ABCDE", options, strict=False)), check)).verdict


def assert_decided_from_stem(stem, right, *wrong):
    finding = verify(Exercise(stem, right))
    assert (finding.verdict, finding.basis) == ("pass", "stem"), (stem, finding)
    assert [verdict(stem, answer) for answer in wrong] == ["fail"] * len(wrong), stem
    assert verdict(stem, finding.computed) == "pass", (stem, finding.computed)


@pytest.mark.parametrize("case", DECIDED, ids=range(len(DECIDED)))
def test_right_answers_pass_and_wrong_ones_fail(case):
    stem, right, *wrong = case
    finding = verify(Exercise(stem, right))
    assert finding.verdict == "pass", (stem, finding)
    assert [verdict(stem, answer) for answer in wrong] == ["fail"] * len(wrong), stem


@pytest.mark.parametrize(("stem", "answer"), UNDECIDED, ids=range(len(UNDECIDED)))
def test_what_is_not_understood_is_neither_passed_nor_failed(stem, answer):
    assert verdict(stem, answer) == "degrade", stem


@pytest.mark.parametrize(
    ("options", "answer", "expected"),
    [
        (["1/2", "2", "以上都不对"], "A", "pass"),
        (["1/2", "2"], "B", "fail"),
        (["1/2", "0.5"], "A", "fail"),
        (["1/2", "1/4", "0.25"], "A", "fail"),
        (["1/2", "一半"], "A", "degrade"),
        (["1/2", "2"], "C", "fail"),
    ],
)
def test_options_are_compared_by_value(options, answer, expected):
    assert verdict("计算：$1-1÷2$", answer, options) == expected


def test_an_unfinished_factoring_is_a_fair_distractor():
    assert verdict("因式分解：$2x^2-8$", "B", ["2(x^2-4)", "2(x+2)(x-2)"]) == "pass"


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("5 cm", "pass"),
        (r"$5\,\mathrm{cm}$", "pass"),
        ("5厘米", "pass"),
        ("5", "pass"),
        ("6cm", "fail"),
        ("5 m", "degrade"),
        ("0.05米", "degrade"),
        ("$5cm^2$", "degrade"),
    ],
)
def test_only_the_unit_asked_for_is_stripped(answer, expected):
    assert verdict(SIDES, answer, check=HYPOTENUSE) == expected


@pytest.mark.parametrize(
    "check",
    [
        Check(kind="value", exprs=["4"]),
        Check(kind="value", exprs=["4+0"]),
        Check(kind="value", exprs=["x"], assume=["x=4"]),
        Check(kind="solve", exprs=["x=4"]),
        Check(kind="solve", exprs=["x-4=0"]),
        Check(kind="value", exprs=["11-7"]),
        Check(kind="value", exprs=["11-7"], constants=["11", "7"]),
    ],
)
def test_a_check_that_restates_or_invents_proves_nothing(check):
    assert verdict(SIDES, "4", check=check) == "degrade"


def test_declared_constants_and_assumptions_count():
    stem = "三角形的两个角是 $50°$ 和 $60°$，求第三个角。"
    check = Check(kind="value", exprs=["180-50-60"], constants=["180"])
    assert verdict(stem, "70°", check=check) == "pass"
    side = Check(kind="solve", exprs=["x^2=49"], assume=["x>0"])
    assert verdict("正方形的面积是 49，求边长。", "7", check=side) == "pass"
    assert (
        verdict(
            "有 1 个饼，平均分给 3 人，每人分得几分之几？", "1/3", check=Check(kind="value", exprs=["1/3"])
        )
        == "degrade"
    )


def test_a_readable_stem_overrules_the_check():
    finding = verify(Exercise("计算：$2+3$", "6", check=Check(kind="value", exprs=["2*3"])))
    assert (finding.verdict, finding.basis, finding.computed) == ("fail", "stem", "$5$")


def test_an_undefined_question_fails():
    assert verdict(r"计算：$\frac{1}{2-2}$", "0") == verdict(r"计算：$\sqrt{-4}$", "-2") == "fail"


@pytest.mark.parametrize(
    ("stem", "options"),
    [
        ("解不等式组：x>3，x<1", ["无解", "3<x<1", "(3,1)", "x>3"]),
        (r"若 $a<0$，化简 $\sqrt{a^2}$", ["-a", "|a|", "a"]),
        ("计算：√12+√3", ["3√3", "√3+√12", "√15"]),
        ("解方程：x²=4", ["x=±2", "x₁=x₂=±2", "x=2"]),
        ("解方程：(x-1)²(x-2)=0", ["x₁=x₂=1，x₃=2", "x₁=1，x₂=x₃=2", "x=1"]),
    ],
)
def test_a_malformed_or_unfinished_option_is_a_fair_distractor(stem, options):
    assert [verdict(stem, letter, options) for letter in "ABC"] == ["pass", "fail", "fail"]


@pytest.mark.parametrize(
    ("stem", "answer", "check", "expected"),
    [
        ("仔细解分式方程：x²/(x-1)=1/(x-1)", "x=±1", {"kind": "solve", "exprs": ["x^2=1"]}, "degrade"),
        ("仔细解分式方程：x²/(x-1)=1/(x-1)", "±1", {"kind": "solve", "exprs": ["t^2=1"]}, "degrade"),
        (
            "仔细解分式方程：x²/(x-1)=1/(x-1)",
            "x=-1",
            {"kind": "solve", "exprs": ["x^2/(x-1)=1/(x-1)"]},
            "pass",
        ),
        ("仔细解方程：x²=4", "x=2", {"kind": "solve", "exprs": ["2*x=4"]}, "degrade"),
        ("解方程：x²=4（x为实数）", "x=2", {"kind": "solve", "exprs": ["2*x=4"]}, "degrade"),
        ("仔细解方程：x²=4", "2", {"kind": "value", "exprs": ["4/2"]}, "degrade"),
        ("方程 x²=4 的正根是", "2", {"kind": "solve", "exprs": ["x^2=4"], "assume": ["x>0"]}, "pass"),
        ("仔细解不等式：2x-1>3", "x>1", {"kind": "inequality", "exprs": ["2*x+1>3"]}, "degrade"),
        ("x+y=5，且 x 比 y 大 1，求两数", "x=3，y=2", {"kind": "solve", "exprs": ["x+y=5", "x-y=1"]}, "pass"),
        (
            "x+y=5，且 x 比 y 大 1，求两数",
            "x=3，y=-2",
            {"kind": "solve", "exprs": ["x-y=5", "x+y=1"]},
            "degrade",
        ),
        ("认真计算（不用计算器）：2+3", "6", {"kind": "value", "exprs": ["2*3"]}, "degrade"),
        ("计算 2+3 的两倍", "10", {"kind": "value", "exprs": ["(2+3)*2"]}, "pass"),
    ],
)
def test_a_check_must_agree_with_the_formulas_that_the_stem_prints(stem, answer, check, expected):
    assert verdict(stem, answer, check=Check(**check)) == expected
