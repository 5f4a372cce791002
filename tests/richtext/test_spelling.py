import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from services.richtext import formulas, katex_errors, parse, plain_text, standardise

SPELLINGS = {
    r"若 \(a\textless{}b\)，则$$x\textgreater 0$$": "若 $a<b$，则$x>0$",
    "\\[\nx^2\n\\]": "$$x^2$$",
    r"$\left\textbar x\right\textbar$": r"$\left|x\right|$",
    r"$1\textasciitilde5$ 的 $20%$ 和 $5\%$": r"$1\sim 5$ 的 $20\%$ 和 $5\%$",
    r"$\left { 1 \right }$": r"$\left\{ 1 \right\}$",
    r"$\begin{array}{*{2}{l}}x\\y\end{array}$": r"$\begin{array}{ll}x\\y\end{array}$",
    r"$\text{a\textless b}$": r"$\text{a\textless b}$",
    r"得~\uline{~~~~}~分（~ ），他说``好''": "得______分（\u3000），他说“好”",
    r"1~5，f''(x)，\\(a\\)，$5 or $6": r"1~5，f''(x)，\\(a\\)，$5 or $6",
}


@pytest.mark.parametrize(("typed", "stored"), SPELLINGS.items())
def test_other_spellings_read_as_ours_and_are_drawn(typed, stored):
    assert standardise(typed) == standardise(stored) == stored
    assert plain_text(typed) == plain_text(stored)
    assert not any(katex_errors(formulas(typed)))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(["甲", "\n", " ", r"\(a%\)", r"$$b\textbar$$", "$c$", r"\[d\]", r"\$"])))
def test_respelling_loses_no_formula_and_is_done_once(pieces):
    text = standardise("".join(pieces))
    assert len(formulas(text)) == sum(len(piece) > 2 for piece in pieces)
    assert standardise(text) == text


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*"甲1 \t$\\<&*_![|\u3000", "$x$", "$a<b_1$", "<b>"])).map("".join))
def test_a_line_reads_the_same_with_and_without_the_shortcut(line):
    assert parse(line) == parse("\n" + line)
