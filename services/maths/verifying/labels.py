"""What may be skipped before a stem: a number, a score or a source, and only if it is nothing else."""

import re

_HAN = "\u4e00-\u9fff"
_EXERCISE = "例题?|练习?|习题|变式|巩固|拓展|提升|补充?|(?:本讲)?闯关|作业|真题|随堂练习|课后练习"
_PLACES = """
全国 北京 天津 上海 重庆 河北 山西 辽宁 吉林 黑龙江 江苏 浙江 安徽 福建 江西 山东 河南 湖北 湖南 广东
海南 四川 贵州 云南 陕西 甘肃 青海 台湾 内蒙古 广西 西藏 宁夏 新疆 香港 澳门 石家庄 太原 沈阳 长春 哈尔滨
南京 杭州 合肥 福州 南昌 济南 郑州 武汉 长沙 广州 海口 成都 贵阳 昆明 西安 兰州 西宁 呼和浩特 南宁 拉萨
银川 乌鲁木齐 深圳 厦门 宁波 青岛 大连 苏州 无锡 常州 南通 扬州 徐州 泰州 盐城 镇江 淮安 宿迁 连云港 温州
绍兴 嘉兴 湖州 金华 台州 丽水 衢州 舟山 烟台 潍坊 临沂 泰安 淄博 济宁 威海 德州 聊城 滨州 菏泽 枣庄 东营
日照 黄冈 宜昌 襄阳 荆州 十堰 孝感 衡阳 株洲 岳阳 常德 佛山 东莞 珠海 绵阳 南充 泸州 宜宾 乐山 唐山 保定
衡水 洛阳 泉州 桂林 遵义 海淀 西城 东城 朝阳 丰台 浦东
"""
_OCCASIONS = (
    "学年|年度?|届|[春秋夏冬]季?|[上下]学期|第[一二]学期|[一二三四五六七八九]年级[上下]?"
    "|[高初][一二三][上下]?|[大小]学|[初高]中|期[中末]|[中高月联统会模]考|[一二三]模|模拟|真题|质检|调研"
    "|改编|原创|小升初|竞赛|[初复决]赛|校级|专题练习|单元测试|开学|阶段练习|考试|[试考]?[卷题]|新课标|新高考"
    "|大纲版|[甲乙文理]科?|数学|物理|化学"
)
# A bracket is a source when every word in it is one of these, so a condition cannot hide in it.
_SOURCE_WORD = (
    rf"{'|'.join(_PLACES.split())}|{_OCCASIONS}|[省市]|[{_HAN}]{{2,3}}(?:[市区县杯]|[一二三附]中|中学)"
    r"|第\s*\d+\s*[题届]|\d+\s*[分月]|[-~]\s*(?:20)?\d\d|[A-Z]{3,5}\s*\d{0,2}|[AB]|[ⅠⅡⅢ]|I{1,3}|[\s·•・、,，.]"
)
_LABEL = re.compile(
    rf"\s*(?:【(?:{_EXERCISE})?[\d\s-]*】|\((?:本小?题)?(?:满分)?\s*\d+\s*分\s*\)|\(?[★☆]+\)?"
    rf"|\((?:[单]?选择?题|单选题?|填空题|计算题|难|中|易)\)"
    rf"|\((?:(?:19|20)\d\d(?=[^()]*[{_HAN}A-Z])|(?=[{_HAN}]))(?=[^()]{{1,24}}\))(?:{_SOURCE_WORD})+\)"
    rf"|(?:\d{{1,2}}[.、]|\(\d{{1,2}}\))\s*(?=[{_HAN}$a-z\\]|\(\s*\d+\s*分))"
)


def without_labels(stem: str) -> str:
    """The stem without the exercise number, marks or source before it."""
    folded = stem.translate(str.maketrans("（）．", "()."))
    start = 0
    while label := _LABEL.match(folded, start):
        start = label.end()
    return stem[start:].strip()
