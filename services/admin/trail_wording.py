"""An audit row as a Chinese sentence. Rows hold ids and English, so those of every release read alike."""

import re
from collections.abc import Mapping

ACTS = {
    "sign_in": "登录",
    "sign_out": "退出登录",
    "add_user": "添加账号",
    "add_first_user": "添加账号",
    "renew_token": "生成令牌",
    "set_password": "设置密码",
    "set_disabled": "停用或启用账号",
    "decide_consent": "答复助手的授权请求",
    "end_connection": "断开助手连接",
    "upload_file": "上传文件",
    "upload_bytes": "上传文件",
    "upload_image": "上传图片",
    "clean_up": "清理过期文件",
    "restore": "从备份恢复",
    "demo": "建立演示数据",
    "reset_demo": "重置演示数据",
    "import_school": "导入学校数据",
    "create_teach_target": "新建学员或班级",
    "update_teach_target": "修改学员或班级资料",
    "merge_students": "合并学员记录",
    "import_roster": "导入名单",
    "import_timetable": "导入课表",
    "enroll_students": "调整班级名单",
    "schedule_sessions": "排课",
    "update_session": "调整课次",
    "take_attendance": "点名",
    "add_hours": "登记课时",
    "refund_hours": "退费",
    "export_receipt": "打印收据",
    "export_accounts": "导出月报",
    "change_day": "调整全天课程",
    "submit_schedule_change": "申请调课",
    "review_schedule_change": "审核调课",
    "export_schedule": "导出课表",
    "get_calendar_link": "获取日历订阅链接",
    "upsert_course_plan": "保存教学计划",
    "import_paper": "导入试卷",
    "import_one_of_many": "导入试卷",
    "resplit_paper": "重新拆分试卷",
    "dismiss_warnings": "核对试卷的提醒",
    "correct_item": "修改试卷中的题目",
    "correct_passage": "修改阅读材料",
    "take_edit": "试卷改用最新题目",
    "change_basket": "修改试题篮",
    "make_basket_paper": "用试题篮组卷",
    "arrange_paper": "编排试卷",
    "file_questions": "按知识点归类题目",
    "update_passage": "修改阅读材料",
    "ingest_items": "录入题目",
    "ingest_question": "录入题目",
    "update_question": "修改题目",
    "label_question": "标注题目",
    "delete_questions": "删除题目",
    "import_kg_tree": "导入知识点",
    "rename_or_delete": "改名或删除",
    "compose_paper": "自动组卷",
    "create_paper": "新建试卷",
    "update_paper": "修改试卷",
    "export_paper": "导出试卷",
    "save_lecture_frag": "保存讲义",
    "remove_lecture_frag": "移除或恢复讲义",
    "share_lecture": "设置讲义共享",
    "export_lecture": "导出讲义",
    "build_prep_pack": "整理备课包",
    "render_prep_pack": "打印备课包",
    "import_marks": "导入成绩",
    "record_marks": "登记成绩",
    "print_answer_cards": "印答题卡",
    "read_answer_cards": "读答题卡",
    "read_photos": "读答题卡",
    "settle_answers": "确认答题卡的作答或得分",
    "settle_page": "认领或删除答题卡",
    "score_again": "按答题卡重新判分",
    "propose_marks": "提出建议分",
    "export_marks_sheet": "生成登分表",
    "export_exam_report": "导出成绩分析",
    "build_review_lesson": "生成讲评",
    "build_parent_reports": "生成家长报告",
    "submit_review": "登记批改结果",
    "build_mistake_paper": "生成错题卷",
    "make_variants": "开始出变式题",
    "confirm_variant_chapter": "确认变式题的知识点",
    "generate_variants": "生成变式题",
    "verify_variant": "验算变式题",
    "edit_variant": "修改变式题",
    "compose_variant_figure": "为变式题作图",
    "decide_variant": "审核变式题",
    "persist_variants": "把变式题存入题库",
    "export_textbook_piece": "打印课文",
    "check_paper_keys": "验算试卷答案",
    "import_journals": "导入期刊目录",
    "delete_journal_list": "删除期刊目录",
    "search_papers": "检索文献",
    "scholar_labs_search": "检索文献",
    "export_papers": "导出文献",
}

# What a detail says, if it has this form. `{1}` is the first group, with its ids as names.
_FORMS = {
    r"roll call of (\S+): \{\}": "{1}，未登记缺勤或请假",
    r"roll call of (\S+): (.*)": "{1}，{2}",
    r"leave (.*) for (\S+)": "{2} 请假，{1}",
    r"join (\S+): (.*)": "{2} 加入 {1}",
    r"leave (\S+): (.*)": "{2} 退出 {1}",
    r"leave (.*)": "请假，{1}",
    r"(withdraw_leave|waive_makeup|owe_makeup) (.*) for (\S+)": "{3} {1}，{2}",
    r"(reschedule|substitute|cancel|mark_done|rebind|lock|unlock|note) (.*)": "{1}，{2}",
    r"(restore|clear_roll_call|withdraw_leave|waive_makeup|owe_makeup|move) (.*)": "{1}，{2}",
    r"delete (\d+) sessions of (\S+) from ([\d-]+)": "删除 {2} 的 {1} 节课，自 {3} 起",
    r"transfer (\S+): (.*)": "{2} 转入 {1}",
    r"(\S+) took in .*": "{1}",
    r"dry run": "仅预览，没有保存",
    r"\S+: (-?[\d.]+) hours for (\S+)": "{2}，{1} 课时",
    r"(\d+) sessions for (.*)": "{2}，{1} 次",
    r"roster: (\d+) created, (\d+) updated": "新增 {1} 人，更新 {2} 人",
    r"timetable: (\d+) classes, (\d+) sessions": "新建 {1} 个班级，排课 {2} 节",
    r"repeated request (\S+)": "{1}，重复提交",
    r"request (\S+): (PENDING_AUDIT|SUCCESS|REJECTED|CANCELLED|EXPIRED)": "{1}，{2}",
    r"request (\S+): .*": "{1}，未能调课",
    r"imported paper (\S+): (\d+) new, (\d+) reused": "{1}，新增 {2} 题，已有 {3} 题",
    r"ingested \d+ items: (\d+) new, (\d+) failed": "新增 {1} 题，失败 {2} 题",
    r"(?:timetable|accounts) from ([\d-]+) to ([\d-]+)": "{1} 至 {2}",
}
# These hold a name as it was typed.
_NAMING = re.compile(
    r"(added|allowed|refused|disconnected|disabled|enabled|restored|made a token for|set the password of)"
    r" (.+?)(?: as (\w+))?"
)
_RECORD = re.compile(r"(rename|delete|restore) (paper|tree|review|upload): (.*)", re.DOTALL)
_KINDS = {"paper": "试卷", "tree": "知识树", "review": "课后反馈", "upload": "文件"}
_CHANGES = {"rename": "{}改名为“{}”", "delete": "删除了{}“{}”", "restore": "恢复了{}“{}”"}
_WORDS = {
    "present": "出勤",
    "absent": "缺勤",
    "leave": "请假",
    "reschedule": "改时间或教室",
    "substitute": "换老师",
    "cancel": "停课",
    "restore": "恢复上课",
    "clear_roll_call": "撤销点名",
    "withdraw_leave": "销假",
    "waive_makeup": "免去补课",
    "owe_makeup": "恢复待补",
    "move": "改到另一天",
    "mark_done": "记为已上课",
    "rebind": "更换教学内容",
    "lock": "锁定教学内容",
    "unlock": "解锁教学内容",
    "note": "写备注",
    "forced": "（已忽略冲突）",
    "PENDING_AUDIT": "等待审核",
    "SUCCESS": "已调课",
    "REJECTED": "已拒绝",
    "CANCELLED": "已取消",
    "EXPIRED": "已过期",
    "disabled": "已停用",
    "enabled": "已启用",
    "allowed": "已允许",
    "refused": "已拒绝",
    "admin": "管理员",
    "teacher": "教师",
    "frontdesk": "前台",
}
_WORD = re.compile(r"[\w.-]+")
_OWN_ID = re.compile(r"(?:st|cl|se|p|q|k|pl|rv)_[a-z2-9]{12}")
_LISTED = 8


def words_in(detail: str) -> list[str]:
    return _WORD.findall(detail)


def actions_saying(word: str) -> list[str]:
    return [action for action, act in ACTS.items() if word in act]


def sentence(action: str, detail: str, names: Mapping[str, str]) -> str:
    act, particulars = ACTS.get(action, "其他操作"), (_particular(part, names) for part in detail.split("; "))
    said = "；".join(dict.fromkeys(filter(None, particulars)))
    return f"{act}：{said}" if said else act


def _particular(detail: str, names: Mapping[str, str]) -> str:
    if record := _RECORD.fullmatch(detail):
        return _CHANGES[record[1]].format(_KINDS[record[2]], record[3])
    if (named := _NAMING.fullmatch(detail)) and not re.search("the demo|lecture fragments", detail):
        state = _WORDS.get(named[3] or named[1])
        return f"{named[2]}（{state}）" if state else named[2]
    for form, template in _FORMS.items():
        if found := re.fullmatch(form, detail):
            return template.format("", *(_in_chinese(group, names) for group in found.groups()))
    return _listed([name for word in words_in(detail) if (name := _name(word, names))])


def _in_chinese(text: str, names: Mapping[str, str]) -> str:
    """Names and known words. A word such as `absent` goes with the name before it."""
    items: list[str] = []
    for word in words_in(text):
        if word in _WORDS and items:
            items[-1] += _WORDS[word]
        else:
            items.append(_name(word, names) or _WORDS.get(word, word))
    return _listed(items)


def _name(word: str, names: Mapping[str, str]) -> str:
    return names.get(word) or ("（已删除）" if _OWN_ID.fullmatch(word) else "")


def _listed(items: list[str]) -> str:
    return "、".join(items[:_LISTED]) + (f" 等 {len(items)} 项" if items[_LISTED:] else "")
