"""From a Word handout to fragments that are ready to save."""

import re
from pathlib import PurePath

from pydantic import Field

from services.bank.topics.finding import Place, load_lineage
from services.core.context import Context
from services.core.operation import operation
from services.core.schemas import Model
from services.core.workers import CONVERTING
from services.documents.formats import read_document
from services.files import store
from services.files.schemas import FileRef
from services.lectures.fields import KnowledgeId
from services.lectures.saving import Fragment
from services.lectures.splitting import Section, split
from services.richtext import escape
from storage.errors import TooLarge

_SECONDS = 120
_LONGEST = 200_000
_MARKDOWN_SUFFIXES = (".md", ".markdown", ".txt")
# The first group is what must stay as it is; the rest is text in Word and markup in a lecture.
_PROSE_MARKUP = re.compile(r"(\\.|\$(?:\\.|[^$\\])*\$|_{3,})|[*`_]|~(?=~)|^[#>]|^[-+](?=\s|--)")


class Unmatched(Model):
    title: str = Field(description="Empty for the text above the first heading.")
    content: str


class Uncovered(Model):
    knowledge_id: str
    name: str


class ConvertedLecture(Model):
    fragments: list[Fragment]
    unmatched: list[Unmatched] = Field(description="Sections whose heading fits no node, or several.")
    uncovered: list[Uncovered] = Field(description="The node's children that got no text.")
    warnings: list[str]


@operation(access="teacher", slow=True)
def convert_lecture_docx(ctx: Context, *, file: FileRef, knowledge_id: KnowledgeId) -> ConvertedLecture:
    """Split a Word handout at its headings and match them to the topics below `knowledge_id`.

    It stores the pictures, and no lecture. Check `warnings`, give each `unmatched` section a knowledge_id or
    drop it, then pass the fragments to save_lecture_frag.
    """
    with ctx.transaction() as tx:
        node = load_lineage(tx, knowledge_id=knowledge_id)[-1]
    source = store.read_input(ctx, file)
    document = CONVERTING.run(read_document, source.name, source.data, seconds=_SECONDS)
    if len(document.text) > _LONGEST:
        raise TooLarge(
            f"{source.name} has more than {_LONGEST:,} characters. Convert it a chapter at a time."
        )
    for sha256, image in document.images.items():
        store.put(ctx, image.data, name=sha256[:12], media_type=image.media_type)
    lines = document.text.split("\n")
    if PurePath(source.name).suffix.lower() not in _MARKDOWN_SUFFIXES:
        lines = [_PROSE_MARKUP.sub(lambda found: found[1] or "\\" + found[0], line) for line in lines]
    sections = split(lines, {line.number: line.heading for line in document.lines if line.heading}, node)
    fragments = _fragments(sections)
    covered = {fragment.knowledge_id for fragment in fragments}
    return ConvertedLecture(
        fragments=fragments,
        unmatched=[
            Unmatched(title=s.title, content=_text(s))
            for s in sections
            if not s.place and (s.title or _text(s))
        ],
        uncovered=[
            Uncovered(knowledge_id=child.id, name=child.name)
            for child in node.children
            if covered.isdisjoint(place.id for place in child.walk())
        ],
        warnings=[warning.message for warning in document.warnings]
        + [_doubt(s, s.place) for s in sections if s.place and not s.exact],
    )


def _fragments(sections: list[Section]) -> list[Fragment]:
    """Sections on one node are joined, since a node holds one fragment."""
    found: dict[str, Fragment] = {}
    for section in sections:
        if not (section.place and (text := _text(section))):
            continue
        if first := found.get(section.place.id):
            first.content = f"{first.content}\n\n### {escape(section.title)}\n{text}"
        else:
            title = section.title[:300]
            found[section.place.id] = Fragment(knowledge_id=section.place.id, title=title, content=text)
    return list(found.values())


def _text(section: Section) -> str:
    return "\n".join(section.lines).strip()


def _doubt(section: Section, place: Place) -> str:
    return (
        f"The heading {section.title!r} only resembles the topic {place.name!r}. Check that it belongs there."
    )
