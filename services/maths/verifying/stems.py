"""Reading a stem that is only an instruction and formulas. One unknown word, and it is not read."""

import re
from collections.abc import Sequence
from contextlib import suppress

from services.maths.notation.parser import parse
from services.maths.notation.printed import flatten, open_systems, split_list
from services.maths.notation.tree import Node, call, number, relation
from services.maths.problems import Undecided, Unreadable
from services.maths.tasks import Task
from services.maths.verifying.labels import without_labels

_HAN = "\u4e00-\u9fff"
_NUMBER_OR_DECIMAL = re.compile(r"^\s*\d{1,2}(?:[.．]\$+|．)\d|\d[.．]\$+\d")
PART_NUMBER = re.compile(r"(?<![A-Za-z}^√])\(\s*\d+\s*\)")
BLANK = r"_{2,}|\(\s*\)|\\u(?:nder)?line\{[\s_]*\}|<u>\s*</u>|▲"
_ENDING = re.compile(rf"(?:{BLANK}|[.。?,;:\s])$")
# These ask for working, and change nothing in the answer.
_HARMLESS = re.compile(
    r"\(?(?:[并要]?(?:检验|验根|验算)|并?[把将]?(?:它的|其|不等式组?的)?解集在数轴上表示(?:出来)?|并在数轴上表示出?[其它]?的?解集"
    r"|能简[算便]的?[要就]?简[算便]|怎样简便就?怎样算|要?写出(?:必要的|计算|主要|解题)?(?:过程|步骤)|[请用]{1,2}数字(?:作答|填写答案))\)?"
)
_WORDS = re.compile(f"([{_HAN}]+)")
_UNIT_LIKE = re.compile(r"(?<![A-Za-z\\])(?:[cdkm]m|[km]g|ml|min)(?![A-Za-z])|(?<![A-Za-z\\])[fgh]\s*\(")

# In a skeleton, F stands for formulas. Punctuation round them is gone.
_PLEASE = "(?:请问|请你?|试|问)?"
_BELOW = "(?:下列|下面|以下)?的?(?:各题|各式|算式|式子)?"
_THING = "(?:在?算式|式子|代数式|多项式|分式|整式|二次根式|根式|繁分数|分数|表达式)?"
_IS = "(?:应该?)?(?:是|为|等于|得|可得)?(?:多少|几|何|什么)?"
_RESULT = (
    f"后?(?:所得|得到)?[的之]?(?:正确|最后|最终)?的?(?:计算|运算|化简)?(?:值|结果|得数|答案)(?:正确的)?{_IS}"
)
_ASKED = f"(?:{_RESULT}|(?:其中)?正确的(?:结果)?是|{_IS})"
_SIMPLY = (
    "(?:用|利用)?(?:简便|简单|适当的?|合适的?|你喜欢的)(?:方法|运算)?|脱式|递等式|[用列]?竖式|直接"
    "|(?:利?用|运用)(?:乘法|平方差|完全平方)公式"
)
_COMPUTE = f"(?:(?:{_SIMPLY})?(?:计算|运算)题?|算一算|口算|[巧速简]算|求值|求出?|直接写出?(?:得数|结果)|填空)"
_METHOD = "(?:用(?:配方|公式|因式分解|直接开平方|代入|加减|代入消元|加减消元|适当的方|合适的方)法)?"
_EQUATION = "(?:[一二三]元[一二三]次|分式|无理|简易|整式)?方程组?"
_INEQUALITY = "(?:一元[一二]次|分式|绝对值)?不等式组?"
_ABOUT = "(?:下列|下面的?)?(?P<about>关于F的)?"
_FACTOR = "(?:因式分解|分解因式)"
_GIVEN = "(?:已知|若|设|如果|当)"
_THEN = "时?(?:则|那么|请问)?"
_OF_VALUE = "整数部分|相反数|倒数|绝对值|(?:算术)?平方根|立方根"
_WORDINGS = [
    (kind, re.compile(_PLEASE + wording))
    for kind, wording in (
        ("value", f"(?:{_COMPUTE}{_BELOW}(?:的值)?)?{_THING}F{_ASKED}"),
        ("value", f"{_THING}F的(?P<of>{_OF_VALUE}){_IS}"),
        ("simplify", f"(?:化简|计算并化简|约分|合并同类项){_BELOW}{_THING}F{_ASKED}"),
        ("simplify", f"[把将]?{_THING}F可?以?(?:化简成?|约分|化[为成]最简二次根式){_ASKED}"),
        ("expand", f"(?:(?:展开|去括号){_THING}F|[把将]?{_THING}F(?:展开|的展开式)){_ASKED}"),
        ("factor", f"(?:{_FACTOR}{_BELOW}|[把将]{_BELOW}{_FACTOR}){_THING}F{_ASKED}"),
        ("factor", f"[把将对]?{_THING}F(?:进行)?可?(?:{_FACTOR}|分解){_ASKED}"),
        (
            "solve",
            f"{_METHOD}(?:求?解|求)?{_ABOUT}(?:{_EQUATION}|比例)F(?:的(?:实数)?(?:解集?|根))?{_IS}(?P<named>F)?",
        ),
        ("solve", f"(?:{_GIVEN}|方程){_THING}F{_THEN}求?(?P<named>F)(?:的值)?{_IS}"),
        ("solve", "求(?:下列|下面)?(?:各?式中的?)?(?:未知数)?(?P<named>F)(?:的值)F"),
        ("solve", "求未知数F"),
        ("inequality", f"(?:求?解|求)?{_ABOUT}{_INEQUALITY}F(?:的解集?)?{_IS}"),
        ("substitute", f"{_GIVEN}(?P<given>F){_THEN}(?:求|计算)?{_THING}F{_ASKED}"),
        ("substitute", f"(?:先?化简[再并后]?求值|求值|计算|求){_THING}F(?:的值)?其中(?P<given>F)"),
        ("restrict", f"{_GIVEN}(?P<given>F){_THEN}(?:化简)?{_THING}F可?(?:化简)?{_ASKED}"),
    )
]


def bare_text(stem: str) -> str:
    """One line, without labels or the clauses that ask only for working."""
    if _NUMBER_OR_DECIMAL.search(stem):
        raise Unreadable("a number before the formula may be the question's or part of a decimal")
    text = re.sub(f"(?<=[{_HAN}]) +(?=[{_HAN}])", "", without_labels(flatten(without_labels(stem))))
    return _HARMLESS.sub("", text)


def read_stem(stem: str) -> Task:
    text = open_systems(bare_text(stem))
    while ending := _ENDING.search(text):
        text = text[: ending.start()]
    text = re.sub(r"^求未知数\s*[a-z]\s*[:.。]", "求未知数:", text)
    asks = text.endswith("=")
    # The 且 of "若a=1且b=2" only lists; a 或 would be a word that no wording has.
    pieces = _WORDS.split(text.removesuffix("=").replace("且", ","))
    skeleton, formulas = "", {}
    for index, piece in enumerate(pieces):
        if index % 2:
            skeleton += piece
        elif formula := _trimmed(piece):
            formulas[len(skeleton)] = formula
            skeleton += "F"
    problem = Unreadable("the stem is more than an instruction and formulas")
    if skeleton == "F" and not asks:
        raise problem
    for kind, wording in _WORDINGS:
        if found := wording.fullmatch(skeleton):
            try:
                return _task(kind, found, dict(formulas), asks)
            except Unreadable as error:
                problem = error
    raise problem


def printed_formulas(stem: str) -> list[Node]:
    """The formulas that can be read among a stem's words."""
    formulas: list[Node] = []
    with suppress(Undecided):
        for piece in _WORDS.split(open_systems(without_labels(flatten(without_labels(stem)))))[::2]:
            for part in split_list(_unpaired(re.sub(BLANK, "", piece))):
                with suppress(Undecided):
                    formulas += _parse_all(_trimmed(part).removesuffix("="))
    return formulas


def _unpaired(piece: str) -> str:
    """Without the ends of brackets that hold words."""
    return re.sub(r"^[^(]*\)|\([^)]*$", ";", piece)


def _trimmed(piece: str) -> str:
    return re.sub(r"^(?:[\s:,;。]|\.(?!\d))+|[\s:,;.。]+$", "", piece)


def _task(kind: str, found: re.Match[str], formulas: dict[int, str], asks: bool) -> Task:
    def named(group: str, offset: int = 0) -> tuple[Node, ...]:
        return _parse_all(formulas.pop(found.start(group) + offset)) if found.groupdict().get(group) else ()

    given, about, wanted = named("given"), named("about", len("关于")), named("named")
    main = _parse_all(*formulas.values())
    if kind in ("solve", "inequality"):
        if asks and not wanted:
            raise Unreadable("an equation ends in an equals sign")
        return _solving(kind, main, about, wanted)
    if len(main) != 1 or main[0].has("relation", "and", "or", "not"):
        raise Unreadable("one expression was expected")
    (formula,) = main
    if _has_loose_degrees(formula) or formula.text == ":":
        raise Unreadable("angles and ratios are not computed as plain numbers")
    if kind == "substitute":
        return _substitution(formula, given)
    if kind == "restrict":
        if not all(part.kind == "relation" and "=" not in part.marks for part in given):
            raise Unreadable("a condition is neither a letter's value nor a range")
        return Task("simplify", main, assumptions=given)
    if of := found.groupdict().get("of"):
        return _of_value(of, formula)
    return Task("simplify" if kind == "value" and formula.names() else kind, main)


def _parse_all(text: str) -> tuple[Node, ...]:
    if _UNIT_LIKE.search(text) or re.search(r"\d,\d{3}(?!\d)|(?<!\\)log\s*\(", text):
        raise Unreadable("a formula may hold a unit, a named function or a grouped number")
    if PART_NUMBER.search(text):
        raise Unreadable("a number in brackets may label a part")
    trees = tuple(parse(part) for part in split_list(re.sub("[①-⑨](?=\\s*(?:[,;]|$))", "", text)))
    # Capitals name points, sets and counts; e and i may be the constants.
    if any(name[0].isupper() or name in ("e", "i") for tree in trees for name in tree.names()):
        raise Unreadable("a letter may be more than an unknown")
    for tree in trees:
        require_degree_signs(tree)
    return trees


def require_real_z(trees: Sequence[Node]) -> None:
    """Without an x or y beside it, z is by custom complex, and z²=-4 has roots."""
    names = {name for tree in trees for name in tree.names()}
    raised = [n for tree in trees for n in tree.walk() if n.kind == "power" or n.text == "abs"]
    if not names & {"x", "y"} and any("z" in node.names() for node in raised):
        raise Unreadable("z may be real or complex")


def require_degree_signs(tree: Node) -> None:
    for node in (node for node in tree.walk() if node.text in ("sin", "cos", "tan")):
        if node.args[0].unsigned().is_whole() and int(node.args[0].unsigned().text) >= 10:
            raise Unreadable("an angle may have lost its degree sign")


def _has_loose_degrees(node: Node) -> bool:
    if node.kind == "call" and node.text in ("sin", "cos", "tan"):
        return False
    return node.kind == "degrees" or any(map(_has_loose_degrees, node.args))


def _solving(kind: str, main: tuple[Node, ...], about: tuple[Node, ...], wanted: tuple[Node, ...]) -> Task:
    letters = set().union(*(formula.names() for formula in main))
    require_real_z(main)
    for formula in main:
        directions = {mark[0] for mark in formula.marks}
        fits = formula.marks == ("=",) if kind == "solve" else directions in ({"<"}, {">"})
        if formula.kind != "relation" or not fits or formula.has("degrees"):
            raise Unreadable("the formulas are not what the instruction names")
    if any(node.kind != "name" or node.text not in letters for node in (*about, *wanted)):
        raise Unreadable("what is asked for is not an unknown")
    if not letters or len(letters) > len(main) or (about and {node.text for node in about} != letters):
        raise Unreadable("there are more letters than equations")
    if len(letters) == 1 and len(main) > 1 and kind == "solve":
        raise Unreadable("several equations in one unknown may be separate questions")
    return Task(kind, main, tuple(node.text for node in wanted) or tuple(sorted(letters)))


def _substitution(formula: Node, given: tuple[Node, ...]) -> Task:
    letters = [part.args[0].text for part in given if is_assignment(part)]
    if len(set(letters)) != len(given) or not formula.names() or not formula.names() <= set(letters):
        raise Unreadable("a condition is neither a letter's value nor a range")
    if any(map(_has_loose_degrees, given)):
        raise Unreadable("angles are not computed as plain numbers")
    return Task("value", (formula,), assumptions=given)


def is_assignment(node: Node) -> bool:
    return node.marks == ("=",) and node.args[0].kind == "name" and not node.args[1].names()


def _of_value(what: str, formula: Node) -> Task:
    if formula.names():
        raise Unreadable("a number was expected")
    if what == "整数部分":
        # Books disagree about the whole part of a negative number.
        return Task("value", (call("floor", formula),), assumptions=(relation(formula, ">=", number(0)),))
    if what == "平方根":
        square = Node("power", (Node("name", text="x"), number(2)))
        return Task("solve", (relation(square, "=", formula),), ("x",))
    wrapped = {
        "相反数": Node("sum", (Node("group", (formula,)),), marks=("-",)),
        "倒数": Node("fraction", (number(1), formula)),
        "绝对值": call("abs", formula),
        "算术平方根": call("sqrt", formula),
        "立方根": call("root", formula, number(3)),
    }
    return Task("value", (wrapped[what],))
