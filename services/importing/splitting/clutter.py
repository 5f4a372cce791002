"""What surrounds the questions of a paper: notices, name fields, score boxes, footers, advertisements."""

import re

_SIGNS = r"[@#%&*＄.·。_|\\/]"
WATERMARK = re.compile(
    r"\[来源:[^\]]{0,30}(?:网|[A-Za-z]\W?)\]|(?:菁优网|21世纪教育网)(?:版权所有|\s*\(www[\w.]+\))"
    rf"|学{_SIGNS}科{_SIGNS}?网|学科{_SIGNS}网|(?<=[。.)])学科网$|(?:www\.)?(?:21cnjy|zxxk|ks5u)\.com"
)
_FURNITURE = re.compile(
    r".{0,24}第\s*\d+\s*页\s*[,/(]?\s*共\s*\d+\s*页\)?|学科网\(北京\)股份有限公司|[-—.·…=*~\s]{3,}|`{3}\w*"
    r"|[-—\s(]*(?:本?[试全][卷题](?:到此)?(?:结束|完)|以下空白|请?翻页|背面[还尚]有试题)[-—\s)。!]*"
    r"|我的答案\s*:.*|声明:\s*试题解析著作权.*|请考生[在从].{0,30}任选.*|[-—.…\s]*[密装][-—.…\s]*[封订][-—.…\s]*线.*"
    r"|(?:\s*(?:姓\s*名|班\s*级|学\s*校|[考学]\s*号|座位号|准考证号?|得\s*分|分数|成绩)\s*:?[\s_]*){2,}"
)
_ADVERTISEMENT = re.compile(
    r"(?=.*(?:请关注|请加|请访问|扫码|欢迎|更多精品))(?=.*(?:资料|资源|试[卷题]|课件))"
    r"(?=.*(?:公众号|[Qq]{2}群|微信|网址|www\.))[^_?]*"
)
_SCORE_BOX = re.compile(
    r"(?=.*(?:得分|[评阅][卷分]人))(?:得分|[评阅][卷分]人|复[核查]人|[总合]分人?|题号|[一二三四五六七八九十\d~-])+"
)
_EMPTY_GRID = re.compile(r"(?:题号\d+(?:答案|选项))+")
NOTICE_HEADING = re.compile(r"\[?(?:注意事项|考生注意|考生须知|答题须知|答卷须知|温馨提示|说明)\]?\s*(?::|$)")
_NOTICE = re.compile(
    "答题[卡纸卷前时]|答卷|考生[务必须应要不先在请将]|请考生|准考证|本试?题?卷|试题卷|考试结束|交回|签字笔|2B|涂黑|作答无效|草稿纸"
    r"|[绝机保]密|启用前|(?:姓名|班级|学校|考号|学号|命题人?|审题人?|考试范围|得分)\s*[:_]|[满总]分\D{0,2}\d|\d分钟完成"
    r"|(?:时间|时长|用时|限时)\W{0,2}\d+\s*分钟|只有一[个项]|符合题目?[要意]|请将.*填|应写出|^听(?:下面|第)\s*\d+\s*段|相对原子质量"
    r"|本(?:部分|大?题|节)共|每小?题\s*[\d.]+\s*分|^\W*(?:语文|数学|英语|物理|化学|生物学?|历史|地理|政治|科学)(?:试题卷?)?$"
)
_TITLE = re.compile(
    r"试[卷题]|考试|测[试验]|检测|练习|作业|真题|模拟|[月联统]考|期[中末]|卷|题库|习题|第\s*\w{1,3}\s*讲|专题"
)


def is_furniture(words: str, *, is_table: bool) -> bool:
    """No part of a question, wherever it stands."""
    if is_table:
        cells = "".join(words.split())
        return bool(_SCORE_BOX.fullmatch(cells) or _EMPTY_GRID.fullmatch(cells))
    return len(words) < 200 and bool(_FURNITURE.fullmatch(words) or WATERMARK.fullmatch(words))


def is_advertisement(words: str) -> bool:
    return len(words) < 120 and bool(_ADVERTISEMENT.fullmatch(words))


def is_notice(words: str) -> bool:
    """It reads as an instruction to candidates, as a question about exams may too."""
    return len(words) < 160 and bool(NOTICE_HEADING.match(words) or _NOTICE.search("".join(words.split())))


def names_paper(words: str) -> bool:
    is_sentence = len(words) > 70 or re.search(r"[。;?_]|^\W*(?:考试|测试)(?:时间|范围)", words)
    return not is_sentence and bool(_TITLE.search(words))
