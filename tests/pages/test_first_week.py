"""A new school's first week in a phone's browser, with no agent."""

import re
from datetime import datetime

from playwright.sync_api import expect

from tests.schedule.office import xlsx

TIMETABLE = [
    ["", "周二", "周四", "周六"],
    ["下午4:00-5:30", "数学A班 数学 李老师 305", "数学B班 数学 王老师 306"],
    ["第3节", "", "", "书法班"],
]
ROSTER = [
    ["孩子姓名", "家长电话", "班级", "剩余课时"],
    ["张三", "13800000001", "数学A班", "10节"],
    ["李四", "13800000002", "数学A班", "2次"],
    ["王五", "13800000003", "数学B班", "很多"],
]


class Hands:
    def __init__(self, desk, page):
        self.desk, self.page = desk, page

    def go(self, path, *links):
        self.page.goto(self.desk.url + path)
        self.follow(*links)

    def follow(self, *links):
        for link in links:
            self.page.locator("main").get_by_role("link", name=link).first.click()

    def unfold(self, title):
        self.page.locator("summary", has_text=title).click()

    def fill(self, **values):
        for label, value in values.items():
            field = self.page.get_by_label(re.compile(rf"^\s*{label}")).locator("visible=true").first
            if field.evaluate("field => field.tagName") == "SELECT":
                field.select_option(field.locator("option", has_text=value).first.get_attribute("value"))
            elif isinstance(value, list):
                field.set_input_files(
                    {"name": "表.xlsx", "mimeType": "application/zip", "buffer": xlsx(value)}
                )
            else:
                field.fill(value)

    def press(self, button, *expected):
        self.page.get_by_role("button", name=button, exact=True).click()
        self.see(*expected)

    def see(self, *texts):
        for text in texts:
            expect(self.page.locator("main")).to_contain_text(text)
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), self.page.url


def test_a_new_school_runs_its_first_week_by_hand(desk, page):
    desk.clock.set(datetime.fromisoformat("2026-03-09T09:00+08:00"))
    page.set_viewport_size({"width": 375, "height": 700})
    page.on("dialog", lambda dialog: dialog.accept())
    me = Hands(desk, page)

    me.go("/", "导入课表")
    me.fill(课表文件=TIMETABLE, 结束日期="2026-03-29")
    me.press("预览", "D3 格“书法班”：这一节没有上课时间", "周二 16:00–17:30")
    me.press("确认导入", "新建 2 个班级，排课 6 节")
    me.go("/", "导入名单")
    me.fill(名单文件=ROSTER)
    me.press("预览", "第 4 行：剩余课时“很多”")
    me.press("确认导入", "新增 2 人")
    me.follow("新建班级")
    me.fill(班级名称="书法班", 任课老师="周老师")
    me.press("新建班级", "已添加书法班")
    me.unfold("添加学员")
    me.fill(新学员姓名="王五", 家长电话="138 0000 0003")
    me.press("添加到本班", "已添加王五")
    me.unfold("排课")
    me.fill(上课日期="2026-03-14", 重复="每周", 排到哪一天="2026-03-29")
    me.press("排入课表", "已排 3 节课")
    me.follow("王五")
    me.unfold("购买课时")
    me.fill(课时数="10", 实收金额="1000", 赠送课时="2")
    me.press("登记购买", "现有 12 课时")
    with page.expect_download() as receipt:
        me.press("收据")
    assert receipt.value.suggested_filename == "收据 王五.pdf"

    desk.clock.set(datetime.fromisoformat("2026-03-10T18:00+08:00"))
    me.go("/")
    expect(page.locator("main")).not_to_contain_text("开学三步")
    page.locator("section", has_text="还没点名").get_by_role("link", name="数学A班").click()
    page.get_by_role("radiogroup", name="张三").get_by_label("请假").check()
    me.press("完成点名并扣课时", "已点名")
    me.follow("张三")
    me.fill(插班补课="3月12日")
    me.press("约补课", "补课已约好")
    me.go("/targets", "李四")
    me.unfold("入班或转班")
    me.fill(加入="数学B班", 同时退出="数学A班")
    me.press("确定入班", "已转班")
    me.unfold("日历订阅")
    me.press("获取订阅地址", ".ics")
    assert "LOCATION:306" in desk.http.get(page.inner_text("#feed")).text

    me.go("/schedule", "数学B班")
    me.unfold("代课")
    me.fill(代课老师="赵老师")
    me.press("确定代课", "已换老师")
    me.unfold("改时间或教室")
    me.fill(日期="2026-03-13")
    me.press("确定修改", "3月13日")
    me.unfold("停课")
    me.press("确定停课", "已停课")
    me.unfold("恢复上课")
    me.press("确定恢复", "待上课")
    me.go("/schedule")
    me.unfold("整天停课或调课")
    me.fill(哪一天="2026-03-14", 怎么改="调到另一天", 调到哪一天="2026-03-15")
    me.press("预览", "书法班")
    me.press("确认调课", "王五")

    [friday] = desk.call("list_schedule", start="2026-03-13", end="2026-03-14")["items"]
    assert (friday["teacher"], {seat["name"] for seat in friday["students"]}) == ("赵老师", {"张三", "李四"})
    balances = desk.call("get_hours")["balances"]
    assert {b["student_name"]: (b["hours"], b["makeups_owed"]) for b in balances} == {
        "张三": (10, 0),
        "李四": (1, 0),
        "王五": (12, 0),
    }
    me.go("/")
    expect(page.locator("section", has_text="该续费")).to_contain_text("李四")
