"""Where the books mention somebody who has no biography in them."""

import re
from typing import NamedTuple

from services.classics.folding import around, simplify
from storage.classics.corpus import Corpus, Paragraph

_TEMPLE_NAME = re.compile("(?P<dynasty>后?[秦汉魏晋宋齐梁陈隋唐周])(?P<title>.[宗祖]|.{1,2}帝)")
_WEIGHED = 60


class Mention(NamedTuple):
    paragraph: Paragraph
    excerpt: str
    as_person: bool  # the name speaks, is sent, is appointed or dies


def find_mentions(corpus: Corpus, key: str) -> list[Mention]:
    """The most telling first."""
    name, ids = key, corpus.containing(key)
    if ruler := _TEMPLE_NAME.fullmatch(key):
        # Within its own dynasty's annals, 唐高宗 is plain 高宗.
        annals = [c for c in corpus.chapters("zizhitongjian") if c["key"].startswith(ruler["dynasty"] + "纪")]
        for title in (ruler["title"].replace("帝", "皇帝"), ruler["title"]) if annals else ():
            if own := corpus.containing(title, (annals[0]["first"], annals[-1]["last"])):
                name, ids = title, own
                break
    word = re.escape(name)
    acts = re.compile(
        rf"(?:^|\W|[人子使遣以夫尹史守书军]){word}(?:者，|字|对曰|[问谏言]?曰|[问谏言谓说见]\w{{1,5}}曰|[卒薨]\W|\w{{0,9}}皇帝)"
        rf"|以\w{{0,8}}{word}为\w{{0,6}}(?:[使史守书尉相令郎]|将军)|[使遣]{word}[将帅伐击见如告]"
        rf"|{word}(?:对曰|闻之)|(?<=[祖宗]){word}(?<=皇帝)"
    )
    scored = []
    for paragraph in corpus.paragraphs(ids[:_WEIGHED]):
        text = simplify(paragraph.text)
        acting = acts.search(text)
        start = text.find(name, acting.start() if acting else 0)
        if start >= 0:  # otherwise the characters meet only across punctuation
            mention = Mention(paragraph, around(paragraph.text, start, start + len(name)), bool(acting))
            scored.append((3 * bool(acting) + min(text.count(name), 4), mention))
    return [mention for _, mention in sorted(scored, key=lambda pair: -pair[0])]
