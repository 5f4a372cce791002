"""The kinds of misreading that real papers showed, each as a small made-up input.

`¶` is a line break. Each expected question is `stem|answer|option count`, where a stem is given whole.
"""

import pytest

from tests.support.splitting import options_of, split_paper

FOUR = "A. 山 B. 河 C. 湖 D. 海"
BADGE = f'![](asset:{"a" * 64} "20x12")'
FIGURE = f'![](asset:{"b" * 64} "120x90")'


def split(text):
    return split_paper(text.replace("¶", "\n"))


def told(paper):
    return [
        f"{q.stem}|{q.answer}|{len(q.options)}".replace("\n", "¶")
        .replace("______", "_")
        .replace("\u3000", " ")
        for q in paper.questions
    ]


def codes(paper):
    return [(warning.position, warning.code) for warning in paper.warnings]


CASES = {
    "a key of joint solutions": (
        f"读图，完成下面小题。¶1. 甲地是（ ）¶{FOUR}¶2. 乙地是（ ）¶{FOUR}¶3. 丙地是（ ）¶{FOUR}"
        "¶4. 说明气候特点。¶参考答案¶第一部分"
        "¶本部分共3题，在每题列出的四个选项中，选出最符合题目要求的一项。¶【答案】1. B 2. A¶【解析】"
        "¶【1题详解】¶甲是河。¶【2题详解】¶乙是山。"
        "¶【答案】3. C¶【解析】¶【3题详解】¶丙是湖。¶4. 【答案】夏季多雨。",
        ["甲地是（ ）|B|4", "乙地是（ ）|A|4", "丙地是（ ）|C|4", "说明气候特点。|夏季多雨。|0"],
    ),
    "a key typed as rows": (
        "1.1加1等于¶A.1 B.2 C.3 D.4¶2.1加2等于¶A.1 B.2 C.3 D.4¶3.2加2等于¶A.1 B.2 C.3 D.4¶4.0加1等于"
        "¶A.1 B.2 C.3 D.4"
        "¶参考答案¶1\t2¶B\tC¶3\t4¶D\tA",
        ["1加1等于|B|4", "1加2等于|C|4", "2加2等于|D|4", "0加1等于|A|4"],
    ),
    "numbered notes in a key": (
        f"一、选择题¶1．甲是（ ）¶{FOUR}¶2．乙是（ ）¶{FOUR}¶二、非选择题¶3．基础是______。"
        "¶4．场所是______。¶参考答案¶一、选择题¶1、A¶【解析】"
        "¶甲是山。¶2、D¶二、非选择题¶3、反射弧¶【解析】¶1、基本方式是反射。¶2、它有五个部分。¶【详解】"
        "¶略。¶4、叶绿体",
        ["甲是（ ）|A|4", "乙是（ ）|D|4", "基础是_。|反射弧|0", "场所是_。|叶绿体|0"],
    ),
    "an entry whose answer is below its label": (
        f"一、单项选择题¶1. 甲是：¶{FOUR}¶二、综合探究题¶1. 数据分析¶(1) 写出5。¶(2) 写出6。¶参考答案"
        "¶一、单项选择题¶1、参考答案：B¶解析：略。"
        "¶二、综合探究题¶1、参考答案：¶(1) 101¶(2) 110",
        ["甲是：|B|4", "数据分析¶(1) 写出5。¶(2) 写出6。|(1) 101¶(2) 110|0"],
    ),
    "答案是": (
        "1.水是（ ）。¶A. H2O¶B. CO2¶C. O2¶D. N2¶答案是：a¶2.冰是固体。¶答案是：正确¶3.铁是气体。"
        "¶答案为：错误",
        ["水是（ ）。|A|4", "冰是固体。|正确|0", "铁是气体。|错误|0"],
    ),
    "answers typed into choices": (
        f"1.单位是 A 。¶{FOUR}¶2.应__B__在。¶{FOUR}¶3.取<u> C </u>克。¶{FOUR}¶4.对的是：D¶{FOUR}¶5.甲（ ）B"
        f"¶{FOUR}",
        ["单位是_。|A|4", "应_在。|B|4", "取_克。|C|4", "对的是：|D|4", "甲（ ）|B|4"],
    ),
    "letters that name things": (
        f"1.点 A 在哪里？¶{FOUR}¶2.电流为______A。¶{FOUR}",
        ["点 A 在哪里？||4", "电流为_A。||4"],
    ),
    "verdicts typed after statements": (
        "一、判断题¶1.甲。（X）¶2.乙。 √¶3.丙。（V）¶4.丁。对",
        ["甲。（ ）|×|0", "乙。|√|0", "丙。（ ）|√|0", "丁。|对|0"],
    ),
    "a key of letters by section": (
        f"一、选择¶1.子¶{FOUR}¶2.丑¶{FOUR}¶二、判断¶1.寅（ ）¶2.卯（ ）¶答案：¶一、CB 二、TF",
        ["子|C|4", "丑|B|4", "寅（ ）|T|0", "卯（ ）|F|0"],
    ),
    "a key under Roman numerals": (
        "Ⅰ. 填空¶1. a ____.¶2. b ____.¶Ⅱ. 书面表达¶写一篇短文。¶参考答案¶Ⅰ. 1. boxes 2. My¶Ⅱ. I am Tom.",
        ["a _.|boxes|0", "b _.|My|0", "写一篇短文。|I am Tom.|0"],
    ),
    "a key after each chapter": (
        f"第一章绪论¶1.子¶{FOUR}¶2.丑¶{FOUR}¶参考答案¶1.A 2.B¶第二章方法¶1.寅¶{FOUR}¶2.卯¶{FOUR}¶参考答案"
        "¶1.C 2.D",
        ["子|A|4", "丑|B|4", "寅|C|4", "卯|D|4"],
    ),
    "the numbered points of one answer": (
        "1、甲？¶2、乙？¶答：1、丙；¶2、丁。",
        ["甲？||0", "乙？|1、丙；¶2、丁。|0"],
    ),
    "options in narrow columns, without dots or in square brackets": (
        "1.子（ ）¶A.甲 C.丙¶B.乙 D.丁¶2.丑（A）¶A断电 B呼救 C拉人 D离开¶3.寅¶[A] 甲 [B] 乙 [C] 丙",
        ["子（ ）||4", "丑（ ）|A|4", "寅||3"],
    ),
    "a letter before the analysis": (
        f"1.子¶{FOUR}¶A　解析：同种。¶2.丑¶{FOUR}¶B　【解析】略。",
        ["子|A|4", "丑|B|4"],
    ),
    "circled choices": ("二、选择题¶1、方程是（ ）。¶①x+1 ②x+1=3 ③2+1=3¶答案：②", ["方程是（ ）。|B|3"]),
    "circled statements": (f"二、选择题¶1、对的是（ ）¶①甲 ②乙 ③丙¶{FOUR}", ["对的是（ ）¶①甲 ②乙 ③丙||4"]),
    "an answer that quotes its option": ("1. 冰是固体。¶A. 对¶B. 错¶答案：对", ["冰是固体。|A|2"]),
    "verdicts before restarted numbers": (
        "一、简答¶1、甲？¶二、判断题¶（√）1、乙。¶（×）2、丙。",
        ["甲？||0", "乙。|√|0", "丙。|×|0"],
    ),
    "a marked option": ("1.子¶A.110¶B.119(正确答案)¶2.丑¶A.120(正确答案)¶B.122", ["子|B|2", "丑|A|2"]),
    "shared options": ("（1～2题共用备选答案）¶A.甲¶B.乙¶C.丙¶1.子见于¶2.丑见于", ["子见于||3", "丑见于||3"]),
    "a closing reflection": ("1.甲____。¶【课后反思】¶有什么收获？", ["甲_。||0"]),
    "分析 as a paragraph of a project": (
        "1.实践¶【背景】测旗杆。¶【分析】成正比。¶(1)求高。¶【答案】10",
        ["实践¶【背景】测旗杆。¶【分析】成正比。¶(1)求高。|10|0"],
    ),
    "a skipped number after an answer": (
        "1．求甲。¶【答案】2¶3．面积是____。",
        ["求甲。|2|0", "面积是_。||0"],
    ),
    "a verdict is no key's title": (
        "1．甲。（ ）¶2．乙。（ ）¶【答案】√¶3．丙。（ ）",
        ["甲。（ ）||0", "乙。（ ）|√|0", "丙。（ ）||0"],
    ),
    "a passage and its questions in one paragraph": (
        f"某市人口减少。据此完成 1～2 题． 1．（6 分）原因是（ ） {FOUR} 2．（6 分）结果是（ ） {FOUR}",
        ["原因是（ ）||4", "结果是（ ）||4"],
    ),
    "答": (
        "四、简答题¶1. 简述酶。¶答：高效。¶2. 简述能量。¶答：单向。",
        ["简述酶。|高效。|0", "简述能量。|单向。|0"],
    ),
    "答 as room to write": (
        "1. 有几人？¶答：______¶2. 有几车？¶答：有（ ）辆。",
        ["有几人？¶答：_||0", "有几车？¶答：有（ ）辆。||0"],
    ),
    "a label after a blank": (
        "1. 小猫怎样？¶________ [答案] 高兴。¶[解析]略¶2. 小狗呢？¶[答案] 难过。",
        ["小猫怎样？¶_|高兴。|0", "小狗呢？|难过。|0"],
    ),
    "examples behind badges": (
        f"{BADGE}例1 求2与3的和。¶【答案】5¶{BADGE}变式 求4与5的和。¶【答案】9¶1.求甲。¶【答案】2¶2.求乙。"
        "¶【答案】4",
        ["求2与3的和。|5|0", "求4与5的和。|9|0", "求甲。|2|0", "求乙。|4|0"],
    ),
    "examples whose numbers are badges": (
        f"{BADGE}已知甲，求乙。¶【答案】5¶【解析】相加。¶{BADGE}某数是3。¶求它的平方。¶【答案】9",
        ["已知甲，求乙。|5|0", "某数是3。¶求它的平方。|9|0"],
    ),
    "bold examples under a bare ordinal": (
        "一、自测评估：¶1. 求甲。¶答案 5¶解析 相除。¶2. 求乙。¶答案 2¶解析 同上。¶一、¶<b>例题1.</b>求丙。"
        "¶答案 3¶解析 九除以三。"
        f"¶<b>例题2.</b>求丁。¶答案 1¶一、单选题¶1．戊是（ ）¶{FOUR}¶答案 B",
        ["求甲。|5|0", "求乙。|2|0", "求丙。|3|0", "求丁。|1|0", "戊是（ ）|B|4"],
    ),
    "text with its own answer after a solution": (
        "1.求甲。¶【答案】2¶2.求乙。¶【答案】4¶【解析】直接相加。¶要点导学¶已知两数，求积。¶【答案】12"
        "¶【解析】直接相乘。¶已知一数，求平方。¶【答案】25",
        ["求甲。|2|0", "求乙。|4|0", "已知两数，求积。|12|0", "已知一数，求平方。|25|0"],
    ),
    "numbers after examples": (
        "一、例题¶例1 求甲。¶【答案】5¶变式 求乙。¶【答案】9¶例2 求丙。¶【答案】13¶1.求丁。¶【答案】2"
        "¶2.求戊。¶【答案】4",
        ["求甲。|5|0", "求乙。|9|0", "求丙。|13|0", "求丁。|2|0", "求戊。|4|0"],
    ),
    "numbers without their dot": (
        "1.若x=3，则2x=______.¶2.若y=4，则3y=______.¶3 甲的解为______.¶4 乙的解为______.¶5.丙=______.",
        ["若x=3，则2x=_.||0", "若y=4，则3y=_.||0", "甲的解为_.||0", "乙的解为_.||0", "丙=_.||0"],
    ),
    "a score box": (
        f"一、选择题¶1、甲是（ ）。¶{FOUR}¶¶| 得 分 | |¶|-|-|¶| 评分人 | |¶¶二、填空题¶1、乙是______。",
        ["甲是（ ）。||4", "乙是_。||0"],
    ),
    "bracketed headings": (
        "一、非选择题¶1. 写出水______。¶【科学探究】¶2. 写出氧______。¶（二）阅读短文（共8分）"
        "¶3. 写出氢______。",
        ["写出水_。||0", "写出氧_。||0", "写出氢_。||0"],
    ),
    "题一": (
        "题一.（40分）¶求速度。¶题二.（40分）¶细杆放在透镜前。¶（1）画出像；¶（2）求像长。¶题三.（40分）"
        "¶求电势。",
        ["求速度。||0", "细杆放在透镜前。¶（1）画出像；¶（2）求像长。||0", "求电势。||0"],
    ),
    "【题一】": (
        "【题一】¶小球落下。¶（1）求速度；¶（2）求时间。¶【题一答案】¶（1）10¶（2）1¶【题二】¶求电势。"
        "¶【题二答案】¶kQ/R",
        ["小球落下。¶（1）求速度；¶（2）求时间。|（1）10¶（2）1|0", "求电势。|kQ/R|0"],
    ),
    "一、 as a question's number": (
        "一、小球落下，求速度。¶二、求球壳的电势。¶三、¶线圈转动，求电动势。¶四、求单摆的周期。",
        ["小球落下，求速度。||0", "求球壳的电势。||0", "线圈转动，求电动势。||0", "求单摆的周期。||0"],
    ),
    "a section that is one question": (
        "一、听录音，选单词。¶（ ）1、A、cat B、cap C、cup¶（ ）2、A、pen B、pin C、pan"
        "¶二、听录音，完成句子。(共1小题，共10分)"
        "¶Tom is a ______ student.¶三、选择。¶（ ）1、I ______ a boy.¶A、am B、is C、are",
        [
            "（1）_||3",
            "（2）_||3",
            "听录音，完成句子。(共1小题，共10分)¶Tom is a _ student.||0",
            "I _ a boy.||3",
        ],
    ),
    "no numbers": (
        "绳子原来多长？¶答案：8米¶九天喝几桶？¶答案：27桶¶7．求2与5的积。¶解析：2×5=10。",
        ["绳子原来多长？|8米|0", "九天喝几桶？|27桶|0", "求2与5的积。||0"],
    ),
    "a drill": (
        "5米=（ ）分米¶2时=（ ）分¶解方程¶3x=12　x+4=9",
        ["5米=（ ）分米||0", "2时=（ ）分||0", "解方程¶3x=12 x+4=9||0"],
    ),
    "choices without numbers": (f"甲是（ ）¶{FOUR}¶乙是（ ）¶{FOUR}", ["甲是（ ）||4", "乙是（ ）||4"]),
    "boxes for letters": (
        "1. 正确的有（ ）¶（ ）甲¶（ ）乙¶（ ）丙¶解析：正确答案为AB。",
        ["正确的有（ ）|AB|3"],
    ),
    "decimals": (
        "一、计算¶1.直接写出得数。¶1.5×6＝ 0×7＝¶2.列竖式计算。¶2.35×1.8＝ 4.68÷3.6＝¶3.简便计算。"
        "¶0.45÷0.25×4",
        [
            "直接写出得数。¶1.5×6＝ 0×7＝||0",
            "列竖式计算。¶2.35×1.8＝ 4.68÷3.6＝||0",
            "简便计算。¶0.45÷0.25×4||0",
        ],
    ),
    "four digits": (
        "999、甲是（ ）¶正确答案：对¶1000、乙是（ ）¶正确答案：错",
        ["甲是（ ）|对|0", "乙是（ ）|错|0"],
    ),
    "questions about candidates": (
        "1．某市有5万名考生参加中考，写出样本容量。¶2．某考点有考生600人，求考场数。¶3．求y。",
        ["某市有5万名考生参加中考，写出样本容量。||0", "某考点有考生600人，求考场数。||0", "求y。||0"],
    ),
    "working that the question shows": (
        "1．某同学解方程的步骤是¶解：两边同除以4，得$x=1$．¶（1）指出错误；¶（2）写出正确结果。",
        ["某同学解方程的步骤是¶解：两边同除以4，得$x=1$．¶（1）指出错误；¶（2）写出正确结果。||0"],
    ),
    "verse": ("1．说说诗意。¶床前明月光　　　疑是地上霜", ["说说诗意。¶床前明月光 疑是地上霜||0"]),
    "a list in a sentence": (
        "1．有三种方案：A．步行；B．骑车；C．乘车。求各方案所需时间。",
        ["有三种方案：A．步行；B．骑车；C．乘车。求各方案所需时间。||0"],
    ),
    "verdicts in brackets": (
        "1．地球是圆的。（√）¶2.太阳是恒星。(对)¶（×）3.月亮发光。",
        ["地球是圆的。（ ）|√|0", "太阳是恒星。（ ）|对|0", "月亮发光。|×|0"],
    ),
    "a question in its heading's line": (
        "一、选择题：每题2分。1.甲是（ ）¶A.1 B.2¶2.乙是（ ）¶A.1 B.2",
        ["甲是（ ）||2", "乙是（ ）||2"],
    ),
    "tags and numbers": (
        f"【单选题】1.甲是¶{FOUR}¶2.(多选题)乙是¶{FOUR}¶3【判断题】丙是山。",
        ["甲是||4", "乙是||4", "丙是山。||0"],
    ),
    "tags alone": (
        f"【单选题】甲是¶{FOUR}¶【判断题】丙是山。¶【判断题】丁是河。",
        ["甲是||4", "丙是山。||0", "丁是河。||0"],
    ),
    "small letters and Answer": (
        "Q1. Which is red?¶a) sky¶b) rose¶c) sea¶d) snow¶Answer: B",
        ["Which is red?|B|4"],
    ),
    "a key with dashes": (
        f"1.甲是（ ）¶{FOUR}¶2.乙是（ ）¶{FOUR}¶答案¶1—B 2—C",
        ["甲是（ ）|B|4", "乙是（ ）|C|4"],
    ),
    "a key above its paper": (
        f"参考答案¶1.B 2.C¶期中试卷¶1.甲是（ ）¶{FOUR}¶2.乙是（ ）¶{FOUR}",
        ["甲是（ ）|B|4", "乙是（ ）|C|4"],
    ),
    "a key numbered in brackets": ("1.求甲。¶2.求乙。¶参考答案¶（1）3¶（2）4", ["求甲。|3|0", "求乙。|4|0"]),
    "Markdown": (
        "# 练习¶## 一、选择题¶1\\. 甲是（ ）¶- A. 3¶- B. 4¶**答案：** B¶---¶### 2. 求乙。¶> **答案**：4",
        ["甲是（ ）|B|2", "求乙。|4|0"],
    ),
    "two on a line": ("1．计算：3+4=___． 2．计算：5×6=___．", ["计算：3+4=_．||0", "计算：5×6=_．||0"]),
    "letters inside a stem": (
        f"1．某卷的前两个答案是：¶1．A¶2．B¶求猜中的概率。¶2．乙是（ ）¶{FOUR}",
        ["某卷的前两个答案是：¶1．A¶2．B¶求猜中的概率。||0", "乙是（ ）||4"],
    ),
    "an answer for each part": (
        "1．计算。¶（1）求甲。¶【答案】3¶（2）求乙。¶【答案】4¶2．求丙。¶【答案】5",
        ["计算。¶（1）求甲。¶（2）求乙。|3¶4|0", "求丙。|5|0"],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_known_kind_of_paper_is_read_rightly(name):
    text, expected = CASES[name]
    assert told(split(text)) == expected


@pytest.mark.parametrize(
    "numbers", ["Q1. Q2.", "1-1 1-2", "1.1 1.2", "1.2 2.1", "【1】 【2】", "① ②", "第一题 第二题"]
)
def test_rarer_numbers_start_questions(numbers):
    first, second = numbers.split()
    assert told(split(f"{first} 求甲。¶{second} 求乙。")) == ["求甲。||0", "求乙。||0"]


def test_a_heading_is_not_glued_to_an_analysis():
    paper = split(
        f"1. 甲是（ ）¶{FOUR}¶【答案】B¶【解析】直接相加。¶考向2、减法¶2. 乙是（ ）¶{FOUR}¶【答案】A"
    )
    assert (paper.questions[0].analysis, paper.questions[1].section) == ("直接相加。", "考向2、减法")


CAT = "小猫在院子里晒太阳，它眯着眼睛，一动也不动，直到太阳落山才慢慢走回屋里。"
RIVER = "村口有一条小河，河水清清的，夏天孩子们常在河边捉鱼，冬天河面结了厚厚的冰。"


def test_the_next_passage_ends_a_solution():
    paper = split(
        f"一、阅读理解¶（一）小猫¶{CAT}¶1．小猫在哪里？¶[答案] 院子里¶[解析]略¶[题组题] (12分)¶（二）小河"
        f"¶{RIVER}¶2．小河在哪里？¶[答案] 村口"
    )
    first, second = paper.questions
    assert (first.analysis, CAT in first.passage, RIVER in second.passage, CAT in second.passage) == (
        "略",
        True,
        True,
        False,
    )


def test_the_next_passage_ends_a_stem():
    tom, amy = (
        "Tom has a red bike. He rides it to school every day.",
        "Amy has a cat. It is white and sleeps on her bed.",
    )
    paper = split(
        f"十一、阅读理解。¶A、判断正误。¶{tom}¶1、Tom has a bike.（ ）¶2、It is blue.（ ）"
        f"¶B、阅读短文，选择正确的答案。¶{amy}"
        "¶（ ）1、The cat is ______.¶A、white B、black C、red¶（ ）2、It likes ______."
        "¶A、fish B、milk C、rice"
    )
    assert [(tom in q.passage, amy in q.passage) for q in paper.questions] == [(True, False)] * 2 + [
        (False, True)
    ] * 2
    assert (paper.questions[1].stem, codes(paper)) == ("It is blue.（\u3000）", [])


def test_a_passage_keeps_lines_that_sound_like_notices():
    passage = "高考那天，考生们早早来到校门口。¶母亲站在树下。¶¶| 姓名 | 得分 |¶|-|-|¶| 甲 | 9 |"
    paper = split(f"一、阅读下面的文字，完成1～2题。¶{passage}¶¶1．概括文意。¶2．说说母亲。")
    assert [q.passage.replace("\n", "¶") for q in paper.questions] == [passage] * 2


def test_an_introduction_is_no_passage():
    paper = split(f"第1讲 加法¶考情分析¶{CAT}¶备考策略 {RIVER}{CAT}¶1. 甲是（ ）¶{FOUR}¶【答案】B")
    assert (paper.questions[0].passage, codes(paper)) == ("", [(None, "unassigned_text")])


def test_a_mistyped_letter_is_mended_with_a_warning():
    paper = split("1．不是水果的是（ ）¶A．苹果 B．香蕉¶C．桃子 u．白菜")
    assert (options_of(paper.questions[0])[3], codes(paper)) == (("D", "白菜"), [(1, "option_letter")])


def test_a_tag_gives_type_and_score():
    paper = split("一、填空¶1. [解答题](3分)求和。¶[答案] 7¶2. [判断题](1分)1比2大。（ ）¶[答案] 错")
    assert [(q.type, q.score, q.stem[:2]) for q in paper.questions] == [
        ("open", 3, "求和"),
        ("true_false", 1, "1比"),
    ]


def test_a_heading_says_which_questions_have_several_answers():
    paper = split(
        "二、选择题：第1题只有一项符合题目要求，第2～3题有多项符合题目要求。"
        + "".join(f"¶{n}. 甲{n}是（ ）¶{FOUR}" for n in (1, 2, 3))
    )
    assert [q.type for q in paper.questions] == ["single_choice", "multiple_choice", "multiple_choice"]


def test_a_figure_above_the_question_that_lacks_one_goes_to_it():
    paper = split(f"1．3的平方是______．¶{FIGURE}¶2．如图，面积是______．")
    assert [FIGURE in q.stem for q in paper.questions] == [False, True]
    assert codes(paper) == [(1, "figure_guessed"), (2, "figure_guessed")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1．求甲。¶【答案】3¶【答案】4", (1, "second_answer")),
        ("1．求甲。¶2．求乙。¶参考答案¶见另册", (None, "key_empty")),
        ("1．甲是（ ）¶【答案】B", (1, "answer_without_options")),
        ("1．如图，求甲。", (1, "missing_figure")),
        ("一、练习¶" + CAT * 2 + "¶1．文中是谁？¶2．求乙。", (1, "passage_guessed")),
        (
            "".join(f"{n}．求甲{n}。¶【解析】{CAT * (30 if n == 2 else 1)}¶" for n in (1, 2, 3)),
            (2, "long_analysis"),
        ),
    ],
)
def test_a_doubt_is_a_warning_where_it_lies(text, expected):
    assert expected in codes(split(text))
