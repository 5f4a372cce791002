from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html

from services.richtext import asset_ids, brief, escape, formulas, katex_errors, parse, plain_text, to_html

SHA = "ab" * 32
PIECES = [
    *"$\\*_|<>&![]()\n -#`a1中", "$$", "**", "______", "<u>", "</u>", "<sup>", "</sup>", "<br>", "&lt;",
    "<script>", "<table>", "</table>", "<tr>", "<td>", "\n|-|-|\n", f"![](asset:{SHA})", "![](//a.test/x)",
    "[a](javascript:x)", "$x<y$",
]  # fmt: skip
markup = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
seeded = settings(derandomize=True, max_examples=200, deadline=None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("甲\n乙", "<p>甲</p><p>乙</p>"),
        ("1. a*b*c _d_ `e`\n# f\n    - g", "<p>1. a*b*c _d_ `e`</p><p># f</p><p>- g</p>"),
        ("**注意：**下列", "<p><b>注意：</b>下列</p>"),
        ("<em>加点</em>H<sub>2</sub>O<br>x", "<p><em>加点</em>H<sub>2</sub>O<br>x</p>"),
        ("a<b>c <img src=x>", "<p>a&lt;b&gt;c &lt;img src=x&gt;</p>"),
        (r"\$5, \<u>x\</u>", "<p>$5, &lt;u&gt;x&lt;/u&gt;</p>"),
        ("It is $5 or $6.", "<p>It is $5 or $6.</p>"),
        ("x=______", '<p>x=<span class="blank">______</span></p>'),
        ("$$a<b$$", '<div class="math display">a&lt;b</div>'),
        ("$$\na\n$$", '<div class="math display">a</div>'),
        ("即$$a$$", '<p>即<span class="math">a</span></p>'),
        (f'![](asset:{SHA} "30x15")', f'<p><img src="/files/{SHA}" alt="图" width="40" height="20"></p>'),
        ("![](http://a.test/x.png)", "<p>![](http://a.test/x.png)</p>"),
    ],
)
def test_question_text_is_drawn(text, expected):
    assert to_html(text) == expected


def test_prose_has_ordinary_markdown():
    page = html.fromstring(
        to_html("## 题\n3. *甲* $a*b*c$\n4. [乙](https://a.test)\n\n```\n$x$\n```", prose=True)
    )
    assert page.xpath("//h2/text() | //ol/@start | //i/text() | //a/@href") == [
        "题",
        "3",
        "甲",
        "https://a.test",
    ]
    assert page.xpath("//span/text() | //pre/code/text()") == ["a*b*c", "$x$\n"]


def test_formulas_may_touch_and_hold_markup_characters():
    assert formulas(r"$a_1$$b_2$和$ \$<u> $，$$c$$$$d\ $$") == ["a_1", "b_2", r"\$<u>", "c", "d\\ "]


def test_a_bar_in_a_formula_does_not_end_a_cell():
    text = "| $|x|$ | $\\|y\\|$ |\n|---|---|\n| 1 | a\\|b |\n则|x|=1"
    assert plain_text(text) == "$|x|$ $|y|$\n1 a|b\n则|x|=1"
    assert [block.kind for block in parse(text).children] == ["table", "paragraph"]


def test_merged_cells_hold_formulas_and_pictures():
    text = f'<table><tr><td colspan="2" onclick="x">$a<b$</td></tr><tr><td>![](asset:{SHA})</td></tr></table>'
    assert (formulas(text), asset_ids(text)) == (["a<b"], [SHA])
    assert '<td colspan="2"><span class="math">a&lt;b</span></td>' in to_html(text)


def test_brief_keeps_formulas_and_scripts_whole():
    assert brief("已知 $x^2+2x+1=0$，求值", 6) == "已知…"
    assert brief("$x^2+2x+1=0$，求值", 3) == "$x^2+2x+1=0$…"
    assert brief(f"<u>5</u> m<sup>2</sup>\n![](asset:{SHA})", 20) == "5 m<sup>2</sup> [图]"


def test_deep_nesting_is_not_an_error():
    assert "x" in to_html("<u>" * 3000 + "x" + "</u>" * 3000)


@seeded
@given(markup, st.booleans())
def test_no_text_becomes_a_script_or_an_outside_picture(text, prose):
    page = html.fromstring(f"<main>{to_html(text, prose)}</main>")
    assert not page.xpath("//script | //a[starts-with(@href, 'javascript')]")
    assert set(page.xpath("//@src")) <= {f"/files/{SHA}"}


@seeded
@given(markup)
def test_escaped_text_reads_as_typed(text):
    line = text.replace("\n", "").strip()
    assert plain_text(escape(line)) == line


def test_katex_names_the_formulas_it_cannot_draw_from_any_thread():
    batch = [
        r"\frac{1}{2}",
        r"\ce{2H2 + O2 -> 2H2O}",
        r"\frac{1}{",
        r"\nosuch",
        r"\def\a{\a\a}\a",
        "{" * 9000,
    ]
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(katex_errors, [batch] * 4))
    assert [[error is None for error in errors] for errors in results] == [[True, True] + [False] * 4] * 4
    assert r"\nosuch" in results[0][3]
