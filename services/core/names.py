"""Names are stored as typed and matched folded."""

import unicodedata

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\ufeff"))


def fold(name: str) -> str:
    """Trim, and fold width, case and runs of spaces."""
    return " ".join(unicodedata.normalize("NFKC", name).translate(_INVISIBLE).casefold().split())


def squeeze(name: str) -> str:
    """Folded, and without any space: 张 三 is 张三."""
    return fold(name).replace(" ", "")


def number_key(student_no: str) -> str:
    """For sorting, by which 9 comes before 10."""
    return student_no.zfill(30)
