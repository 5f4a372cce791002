"""Text on its way out of a file, or into one."""

import re

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def decoded(data: bytes) -> str | None:
    """Text in UTF-8, GBK or UTF-16; None for anything else."""
    from charset_normalizer import from_bytes

    # Formulas and tables of numbers look like noise to the library, so no amount of it rules a text out.
    match = from_bytes(data, cp_isolation=["utf_8", "gb18030", "utf_16"], threshold=1).best()
    return None if match is None or "\0" in str(match) else str(match).lstrip("\ufeff")


def xml_text(text: str) -> str:
    """Without the control characters that no XML file may hold."""
    return _NOT_IN_XML.sub("", text)
