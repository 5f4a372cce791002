"""The marks by which a lecture embeds bank questions."""

import re

EMBED = re.compile(r"\{\{\s*question\s*[:：]\s*([^\s{}]+)\s*\}\}")


def embedded_ids(content: str) -> list[str]:
    return list(dict.fromkeys(EMBED.findall(content)))
