import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from services.faculty.blocks import to_blocks
from services.faculty.zju.addresses import alias_of, signature
from services.faculty.zju.homepage import read_homepage
from services.richtext import plain_text
from settings import Settings
from storage.errors import InvalidInput

SETTINGS = Settings(_env_file=None)


def markdown(fragment):
    return [(block.kind, block.markdown) for block in to_blocks(fragment, "0", "https://site.test/me")]


def test_both_real_pages_parse_as_in_the_truth(shared):
    for name, truth in json.loads((shared / "faculty" / "truth.json").read_text(encoding="utf-8")).items():
        visit = read_homepage((shared / "faculty" / name).read_text(encoding="utf-8"))
        home, teacher = visit.homepage, visit.homepage.teacher.model_dump()
        assert {key: teacher[key] for key in truth if key in teacher} == {
            k: truth[k] for k in teacher if k in truth
        }
        assert [teacher["title"], teacher["supervisor_status"]] == truth["titles"]
        assert [{"id": s.section_id, "title": s.title} for s in home.sections] == truth["sections"]
        assert home.updated == truth["source_updated_at"]
        assert visit.column_path.startswith("/person/api/column?sign=")


@pytest.mark.parametrize(
    ("more", "timestamp", "expected"),
    [
        ({}, 1660050990000, "02bb3a5f2a9def4ddb91b26f4b96143d"),
        ({"subjects": "08"}, 1571585242000, "e572948e94b38d496e550c3d381543f9"),
    ],
)
def test_recorded_signatures_are_reproduced(more, timestamp, expected):
    params = {"size": 12, "page": 0, "lang": "cn"} | more
    assert signature(SETTINGS.zju_salt, "/server/api/front/psons/search", params, timestamp) == expected


def test_the_second_template_is_read_by_its_labels():
    home = read_homepage(
        """<div class="personal_detail"><div class="personal_name">某某</div>
        <p><label>职称：</label><span>研究员 | 硕士生导师</span>
        <label>邮箱</label><span>a@example.edu</span></p>
        <div><div><label>研究方向</label></div><ul><li>潮汐</li><li>港口</li></ul></div></div>
        <li onclick="columnData(this,-1)">个人简介</li><li onclick="columnData(this,983473)">论文</li>
        <script>var pageUid = "007";</script>"""
    ).homepage
    teacher = home.teacher
    assert (teacher.name, teacher.title, teacher.supervisor_status) == ("某某", "研究员", "硕士生导师")
    assert (teacher.email, teacher.phone, teacher.research_areas) == ("a@example.edu", None, ["潮汐", "港口"])
    assert [section.section_id for section in home.sections] == ["-1", "983473"]


@pytest.mark.parametrize("path", ["/0Ab_1", "/en/0Ab_1/", "/person/en/0Ab_1#7", "/0Ab_1/0.html"])
def test_every_form_of_address_gives_the_alias(path):
    assert {
        alias_of(host + path, SETTINGS) for host in ("https://person.zju.edu.cn", "mypage.zju.edu.cn")
    } == {"0Ab_1"}


@pytest.mark.parametrize(
    "reference", ["https://other.test/a", "person.zju.edu.cn@other.test/a", "../a", "张三"]
)
def test_any_other_reference_is_refused(reference):
    with pytest.raises(InvalidInput):
        alias_of(reference, SETTINGS)


def test_merged_cells_nested_lists_and_relative_links_survive():
    assert markdown(
        """<h2>成果</h2><table><tr><th colspan=2>项目</th><th>年</th></tr>
        <tr><td rowspan=2>国家</td><td><p>甲</p><p>a|b</p></td><td>1</td></tr>
        <tr><td>乙</td><td>2</td></tr></table>
        <ol start=3><li>一<ul><li>内</li></ul></li><ul><li>又</li></ul>
        <li><a href="/a b.pdf">[附件]</a></li></ol>
        <span><p><img src="x.png" alt="合影"></p></span><!-- 注 -->
        <a href="javascript:x()">H<sub>2</sub></a><br>完"""
    ) == [
        ("heading", "## 成果"),
        ("table", "| 项目 | 项目 | 年 |\n| --- | --- | --- |\n| 国家 | 甲<br>a\\|b | 1 |\n| 国家 | 乙 | 2 |"),
        ("list", "3. 一\n   - 内\n   - 又\n4. [\\[附件\\]](https://site.test/a%20b.pdf)"),
        ("image", "[图片：合影](https://site.test/x.png)"),
        ("paragraph", "H<sub>2</sub>\n完"),
    ]


def test_a_pages_text_stays_text():
    ((_, text),) = markdown("# $5 and $6 *a* &lt;b&gt; [x](y) a_b")
    assert plain_text(text, prose=True) == "# $5 and $6 *a* <b> [x](y) a_b"


TAGS = [
    "p",
    "div",
    "ul",
    "ol",
    "li",
    "table",
    "tr",
    "td",
    "td rowspan=3",
    "h2",
    "span",
    "a href=/x",
    "br",
    "caption",
]


@given(
    st.lists(
        st.sampled_from([*(f"<{tag}>" for tag in TAGS), *(f"</{tag.split()[0]}>" for tag in TAGS), "字"]),
        max_size=30,
    )
)
def test_no_nesting_of_tags_loses_a_word(pieces):
    words = [f"w{at}w" if piece == "字" else piece for at, piece in enumerate(pieces)]
    text = " ".join(text for _, text in markdown("".join(words)))
    assert all(word in text for word in words if word[0] == "w")
