"""How a name sounds."""


def pinyin_of(name: str) -> str:
    """Without tones or spaces."""
    from pypinyin import lazy_pinyin  # its tables are large, and few calls need them

    return "".join(filter(str.isascii, lazy_pinyin(name, errors="ignore")))
