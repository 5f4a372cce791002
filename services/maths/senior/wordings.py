"""The phrases of senior stems, each with its meaning in the language of checks.

In a pattern, F is a formula, `,` any punctuation and `?` a blank. In a meaning, `s` is the subject so far,
`v` its variable, `t` the sequence, data or expansion under discussion, and `w` an interval (R if none is
named). Other letters are the pattern's groups: `each` is a list whose every item is `q`, `data` a list
that stays whole, `c` an equation of a line, `n` the letter n,
and `place` a point or `x=1`, whose abscissa is `p`.
"""

from typing import NamedTuple


class Phrase(NamedTuple):
    pattern: str
    subject: str = ""
    givens: tuple[str, ...] = ()
    topic: str = ""


IS = "(?:为|是|等于)"
COUNTER = "(?:个|种|项|条)"
_LIST = "F(?:(?:,|与|和|及)F)*"
_IN = "(?:在(?:闭?区间)?(?P<w>F)[上内]?)?的?"
_AT = "(?:的图[象像])?在点?(?P<place>F)处的?"
_P, _Q = "(?P<p>F)", "(?P<q>F)"
_SEQUENCE = f"数列{_P}"

# What a noun says of `q`.
KINDS = {
    "实数|常数": ("q in R",),
    "正数|正实数": ("q>0",),
    "负数|负实数": ("q<0",),
    "非零实数": ("q in R", "q!=0"),
    "整数": ("q in Z",),
    "正整数": ("q in N*",),
    "自然数": ("q in N",),
    "复数": ("complex(q)",),
    "纯虚数": ("complex(q)", "re(q)=0", "im(q)!=0"),
    "锐角": ("0<q<pi/2",),
    "钝角": ("pi/2<q<pi",),
    "第一象限的?角": ("sin(q)>0", "cos(q)>0"),
    "第二象限的?角": ("sin(q)>0", "cos(q)<0"),
    "第三象限的?角": ("sin(q)<0", "cos(q)<0"),
    "第四象限的?角": ("sin(q)<0", "cos(q)>0"),
    "(?:平面|空间)?向量": ("vector(q)",),
    "单位向量": ("vector(q)", "abs(q)=1"),
    "非零向量": ("vector(q)", "abs(q)>0"),
}
_PROGRESSIONS = {"等差": "arithmetic", "等比": "geometric", "": "sequence"}
_STEPS = {"公差": "arithmetic(t)", "公比": "geometric(t)"}
_POSITIVE = "(?:各项[均都]?[为是]正数?的|正项)"

# A noun before its letters, which the next phrase then takes.
NOUNS = [
    *(Phrase(f"(?:两个)?(?:{noun})(?=(?P<each>{_LIST}))", givens=says) for noun, says in KINDS.items()),
    Phrase("(?:集合|[两三]?点|角)(?=F)"),
    Phrase("全集(?=(?P<each>F))", givens=("universe(q)",)),
    *(Phrase(f"的?{step}(?=(?P<each>{_LIST}))", givens=(says, "q=step(t)")) for step, says in _STEPS.items()),
    Phrase(f"的?首项(?=(?P<each>{_LIST}))", givens=("q=term(t,1)",)),
]

# Phrases that open a clause.
OPENINGS = [
    *(
        Phrase(f"(?P<each>{_LIST})[均都]?[为是](?:两个)?(?:{noun})", givens=says)
        for noun, says in KINDS.items()
    ),
    Phrase(f"{_P}(?:[为是]|表示)虚数单位", givens=("p=i",)),
    Phrase(f"{_P}[为是]自然对数的底数?", givens=("p=e",)),
    Phrase(f"{_P}[与和,](?:向量)?{_Q}的?夹角", "angle(p,q)", ("vector(p)", "vector(q)")),
    Phrase(
        f"{_P}[与和,]{_Q}[为是](?:两个)?(?:互相|相互)?垂直的单位向量",
        givens=("vector(p)", "vector(q)", "abs(p)=1", "abs(q)=1", "p*q=0"),
    ),
    Phrase(f"{_P}[与和,]{_Q}不(?:共线|平行)", givens=("vector(p)", "vector(q)", "(p*q)^2!=p^2*q^2")),
    Phrase(f"{_P}在(?:向量)?{_Q}(?:方向)?上的投影向量", "(p*q)/abs(q)^2*q"),
    Phrase(f"{_P}在(?:向量)?{_Q}方向上的投影", "(p*q)/abs(q)"),
    Phrase(f"{_P}[,与和]{_Q}的等差中项", "(p+q)/2"),
    Phrase(f"{_P},{_Q},(?P<r>F)成等差数列", givens=("2*q=p+r",)),
    Phrase(f"{_P},{_Q},(?P<r>F)成等比数列", givens=("q^2=p*r", "q!=0")),
    *(
        phrase
        for word, kind in _PROGRESSIONS.items()
        for phrase in (
            Phrase(f"在?{word}{_SEQUENCE}(?:中|满足)?", "", (f"{kind}(p)",), "p"),
            Phrase(f"在?{_POSITIVE}{word}{_SEQUENCE}(?:中|满足)?", "", (f"{kind}(p)", "positive(p)"), "p"),
            Phrase(
                f"在?公[差比]不为{_Q}的{word}{_SEQUENCE}(?:中|满足)?", "", (f"{kind}(p)", "step(p)!=q"), "p"
            ),
            Phrase(
                f"在?公[差比]不为零的{word}{_SEQUENCE}(?:中|满足)?", "", (f"{kind}(p)", "step(p)!=0"), "p"
            ),
            Phrase(f"(?:数列)?{_P}[为是]{word}数列", "", (f"{kind}(p)",), "p"),
            Phrase(f"(?:数列)?{_P}[为是]{_POSITIVE}{word}数列", "", (f"{kind}(p)", "positive(p)"), "p"),
            Phrase(f"(?:数列)?{_P}[为是]公[差比]为{_Q}的{word}数列", "", (f"{kind}(p)", "step(p)=q"), "p"),
            Phrase(
                f"(?:数列)?{_P}[为是]首项为(?P<r>F),?公[差比]为{_Q}的{word}数列",
                "",
                (f"{kind}(p)", "step(p)=q", "term(p,1)=r"),
                "p",
            ),
            Phrase(
                f"{_Q}[为是](?:{word}数列)?{_P}的前(?P<n>F)项和",
                "",
                ("sums(q,p)",) + (f"{kind}(p)",) * bool(word),
                "p",
            ),
        )
        if word or "step" not in "".join(phrase.givens)
    ),
    Phrase(f"{_P}(?=的(?:前|公[差比]|通项))", "", ("sequence(p)",), "p"),
    Phrase(f"[其的]?前(?P<n>F)项的?和(?:记?为|是){_P}", givens=("sums(p,t)",)),
    Phrase(f"{_P}[为是]其前(?P<n>F)项和", givens=("sums(p,t)",)),
    Phrase(f"(?:其|(?:该|此)?数列的|的)?前{_P}项的?和", "total(t,p)"),
    Phrase(f"(?:其|(?:该|此)?数列的|的)?第{_P}项", "term(t,p)"),
    *(Phrase(f"(?:其|(?:该|此)?数列的|的)?{step}", "step(t)", (says,)) for step, says in _STEPS.items()),
    Phrase("(?:其|(?:该|此)?数列的|的)?首项", "term(t,1)"),
    Phrase("(?:其|(?:该|此)?数列的|的)?通项公式", "term(t,n)"),
    Phrase(f"在?(?:二项式)?{_P}的?(?:二项)?展开式中?的?", topic="p"),
    Phrase(f"(?:该?展开式中?的?)?含?{_P}的?项?的?系数", "coeff(t,p)"),
    Phrase("(?:该?展开式中?的?)?常数项", "coeff(t,1)"),
    Phrase("(?:该?展开式中?的?)?(?:各项|所有项)的?系数[的之]?和", "coeffsum(t)"),
    Phrase("(?:该?展开式中?的?)?(?:各项|所有)?的?二项式系数[的之]?和", "binomsum(t)"),
    Phrase("(?:一组|样本)?(?:数据|样本)(?:为|是)?,?(?P<data>F(?:,F)+)", topic="data"),
    *(
        Phrase(f"(?:这组数据|该组数据|该样本|它们)?[的其]?{word}", f"{name}(t)")
        for word, name in (
            ("平均[数值]", "mean"),
            ("中位数", "median"),
            ("众数", "mode"),
            ("方差", "variance"),
            ("标准差", "std"),
            ("极差", "spread"),
        )
    ),
]

# What may be asked or said of the subject.
ATTRIBUTES = [
    Phrase("的?实部", "re(s)", ("complex(s)",)),
    Phrase("的?虚部", "im(s)", ("complex(s)",)),
    Phrase("的共轭复数", "conj(s)", ("complex(s)",)),
    Phrase("的模长?", "abs(s)"),
    Phrase("的坐标", "s"),
    Phrase("(?:在复平面[内上]|在复平面[内上]所)?的?对应的?点", "(re(s),im(s))", ("complex(s)",)),
    Phrase("(?:位于|在|所在的?象限)(?=[为是?]|$)", "quadrant(s)"),
    Phrase("的余弦值", "cos(s)"),
    Phrase("的正弦值", "sin(s)"),
    Phrase("的大小", "s", ("s in R",)),
    Phrase("中?的?元素的?个数", "count(s)"),
    Phrase("中?的元素共?(?=有)", "count(s)"),
    Phrase("的子集(?:的?个数|共?(?=有))", "2^count(s)"),
    Phrase("的(?:真|非空)子集(?:的?个数|共?(?=有))", "2^count(s)-1"),
    Phrase("的?定义域", "domain(s,v)"),
    Phrase("的?最小正周期", "period(s,v)"),
    Phrase(f"{_IN}最大值", "maximum(s,v,w)"),
    Phrase(f"{_IN}最小值", "minimum(s,v,w)"),
    Phrase(f"{_IN}值域", "image(s,v,w)"),
    Phrase(f"{_IN}零点", "zeros(s,v,w)"),
    Phrase(f"{_IN}零点的?个数", "count(zeros(s,v,w))"),
    Phrase(f"{_IN}(?:单调递?|递)?增区间", "rising(s,v,w)"),
    Phrase(f"{_IN}(?:单调递?|递)?减区间", "falling(s,v,w)"),
    Phrase("的?极大值点", "argmax(s,v)"),
    Phrase("的?极小值点", "argmin(s,v)"),
    Phrase("的?极大值", "localmax(s,v)"),
    Phrase("的?极小值", "localmin(s,v)"),
    Phrase("的导函?数", "diff(s,v)"),
    Phrase(f"{_AT}(?:切线的?斜率|导数值?|瞬时变化率)", "diff(s,v,p)"),
    Phrase(f"{_AT}切线(?:的?方程)?", "tangent(s,v,p)"),
]

# What ends a clause by saying something of the subject.
ENDINGS = [
    *(
        Phrase(f"[为是](?:{noun})", givens=tuple(g.replace("q", "s") for g in says))
        for noun, says in KINDS.items()
    ),
    Phrase(f"(?:的值)?{IS}{_P}{COUNTER}?", givens=("s=p",)),
    Phrase(f"{IS}(?:直线)?(?P<c>F)", givens=("s=c",)),
    Phrase(f"与(?:向量)?{_P}(?:互相)?垂直", givens=("s⊥p",)),
    Phrase(f"与(?:向量)?{_P}(?:互相)?(?:平行|共线)", givens=("s∥p",)),
    Phrase("与直线(?P<c>F)垂直", givens=("s⊥c",)),
    Phrase("与直线(?P<c>F)平行", givens=("s∥c",)),
    Phrase("垂直于直线(?P<c>F)", givens=("s⊥c",)),
    Phrase("平行于直线(?P<c>F)", givens=("s∥c",)),
    Phrase("的实部[与和]虚部相等", givens=("complex(s)", "re(s)=im(s)")),
    Phrase("的实部[与和]虚部互为相反数", givens=("complex(s)", "re(s)=-im(s)")),
    Phrase(f"(?:的图[象像])?经?过点{_P}", givens=("at(s,v,xof(p))=yof(p)",)),
    *(
        phrase
        for word, parity in (("奇", "odd"), ("偶", "even"))
        for phrase in (
            Phrase(f"[为是]{word}函数", givens=(f"{parity}(s)",)),
            Phrase(f"[为是](?:定义在|定义域为)?{_P}上?的{word}函数", givens=(f"{parity}(s)", "p=R")),
        )
    ),
]
