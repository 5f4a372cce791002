import pytest

from services.documents.text import read_text
from services.richtext import plain_text
from tests.support.splitting import split_paper

PAPER = """# 周练

## 一、选择题

**1.** 若 \\(a*b*c=4\\)，则 *a* 是（ ）

- A. 2
- B. 4

> __答案：__ B
>
> **解析**：长*宽*高。

## 二、解答题 ##

### 2. 写出程序的输出。

```python
# 求和
for i in range(3):
    print(i**2 + i**3)
```

**答案：** 0 2 12
"""


@pytest.mark.parametrize("text", [PAPER, f"```markdown\n{PAPER}```", PAPER.replace("\n", "\r\n")])
def test_no_mark_of_markdown_reaches_a_question(text):
    paper = split_paper(text)
    first, second = paper.questions
    assert first.stem.startswith("若 $a*b*c=4$，则 <i>a</i> 是")
    assert (first.answer, first.analysis) == ("B", "长*宽*高。")
    assert (paper.title, second.section, second.answer) == ("周练", "二、解答题", "0 2 12")
    assert second.stem.endswith("\n&nbsp;&nbsp;&nbsp;&nbsp;print(i\\*\\*2 + i\\*\\*3)")
    assert plain_text(second.stem).endswith("# 求和\nfor i in range(3):\nprint(i**2 + i**3)")


def test_a_heading_keeps_its_level():
    assert [(line.text, line.heading) for line in read_text("# 卷\n### C#").lines] == [("卷", 1), ("C#", 3)]


def test_plain_text_keeps_signs_that_markdown_would_take():
    text = "1. 读程序。\n# 求和\n> 0 时输出 *p*"
    assert read_text(text).text == text


@pytest.mark.parametrize(("opening", "closing"), [("$$", "$$"), (r"\[", r"\]")])
def test_a_formula_over_several_lines_is_one_line(opening, closing):
    (question,) = split_paper(f"# 卷\n1. 解：\n{opening}\n2.5x\n> 0\n{closing}\n答案：略").questions
    assert question.stem == "解：\n$$2.5x > 0$$"
