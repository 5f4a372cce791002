"""The words of a section's heading that belong to each of its questions."""

import re

_HAN = "\u4e00-\u9fff"
_NUMBER = re.compile(r"^\s*(?:[一二三四五六七八九十]+|\d+)\s*[、.．]")
_CLAUSE = re.compile(r"[，,。．；;：:（）()、]|\.(?!\d)")
# How a section is scored, and how its answers are to be written down.
_ROUTINE = re.compile(
    r"(?:本大?题|[共每第]|满分|包括|小?题|道|个|空|[有计各]|[\d\s.\-－—~～]|分)+"
    r"|(?:在?每小?题|下[列面]各?小?题)?(?:[给列]出的|均有)四?个?(?:选项|答案)中?"
    r"|(?:其中)?(?:只有一[项个]|有多[项个])(?:选项)?[是最]?(?:符合(?:题意|题目要求)|正确)的?"
    r"|(?:[不多错漏少]选|或?涂改不清的?|均?不[给得]分)+|(?:全部选对|部分选对|有选错)的得\s*\d\s*分"
    r"|请?[把将](?:正确)?(?:答案|选项)的?(?:序号|字母)?(?:直接)?填[写涂]?[在入到]\w{2,9}[里内上中]"
    r"|(?:(?:解答)?应?写出(?:必要的)?|文字说明|证明过程|演算步骤|或)+"
)
_TASK = re.compile(
    "(?:(?:按要求|脱式|直接|简便)?(?:计算|化简)|解|因式分解|分解因式)(?:下[列面]的?)?(?:各[题式])?(?:(?:方程|不等式)组?)?"
    "|直接写出?得数|填空题?|能简算的要简算"
)
_INSTRUCTS = re.compile(
    "[求写取按把将只均都若设是为估约<>=≤≥]|不(?!等)|^用|保留|精确|近似|规定|定义(?!域)|进制|范围内|其中|下[列面]|原子质量|余数"
)


def governing_words(heading: str, stem: str) -> str:
    """Nothing of a mere title. A plain task, such as 解方程, goes only to a stem that names none."""
    clauses = [clause.strip() for clause in _CLAUSE.split(_NUMBER.sub("", heading))]
    is_bare = not re.search(f"[{_HAN}]", stem)
    return "，".join(
        clause
        for clause in clauses
        if not _ROUTINE.fullmatch(clause)
        and (is_bare if _TASK.fullmatch(clause) else _INSTRUCTS.search(clause))
    )
