"""Word's own equations (OMML) as LaTeX, all of a paper's in one pandoc run."""

import copy
import io
import json
import re
import subprocess
import time
import zipfile
from collections import Counter
from string import ascii_lowercase, ascii_uppercase

from lxml import etree

from services.documents import symbols
from services.documents.latex import tidy
from services.documents.markup import visible
from services.documents.word.ooxml import Element, M, W, remove

DEADLINE_SECONDS = 60

_RELATIONSHIPS = (
    '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
    '<Relationship Id="main" Target="word/document.xml" Type="http://schemas.openxmlformats.org'
    '/officeDocument/2006/relationships/officeDocument"/></Relationships>'
)
_CIRCLED = "".join(map(chr, range(0x24B6, 0x24EA)))
_TO_CIRCLED = str.maketrans(ascii_uppercase + ascii_lowercase, _CIRCLED)
_FROM_CIRCLED = str.maketrans(_CIRCLED, ascii_uppercase + ascii_lowercase)
_CIRCLED_WORD = re.compile("[Ⓐ-ⓩ](?: ?[Ⓐ-ⓩ])*")
_FUNCTION = re.compile("(?:arc)?(?:sin|cos|tan)|cot|log|ln|lg|lim|max")
_COUNTED = re.compile("[0-9A-Za-z\u4e00-\u9fff]")


def characters(equation: Element) -> str:
    return visible("".join(text.text or "" for text in equation.iter(M + "t", W + "t"))).strip()


def to_latex(equations: list[Element]) -> list[str | None]:
    """LaTeX for each equation, or None for one that could not be converted whole."""
    sources = [_source(equation) for equation in equations]
    converted = _convert(list(dict.fromkeys(sources)), time.monotonic() + DEADLINE_SECONDS)
    return [_checked(item, converted.get(source)) for item, source in zip(equations, sources, strict=True)]


def _checked(equation: Element, latex: str | None) -> str | None:
    """pandoc skips what it does not know without a word, so every letter and digit is looked for."""
    typed = characters(equation)
    if not latex:
        return None if typed else ""
    latex = _CIRCLED_WORD.sub(_upright, latex)
    return None if Counter(_COUNTED.findall(typed)) - Counter(latex) else tidy(latex)


def _source(equation: Element) -> str:
    """The equation's XML without fonts and colours, which are most of pandoc's reading time."""
    bare = copy.deepcopy(equation)
    etree.strip_elements(bare, W + "rPr", M + "ctrlPr", etree.Entity, with_tail=False)
    for run in list(bare.iter(M + "r", W + "r")):
        text = symbols.decode(visible("".join(t.text or "" for t in run.iter(M + "t", W + "t"))), "")
        etree.strip_elements(run, M + "t", W + "t")
        if text:
            run.tag = M + "r"
            etree.SubElement(run, M + "t").text = _marked_upright(text) if _is_upright(run) else text
        elif run.find(W + "sym") is None:
            remove(run)
    etree.cleanup_namespaces(bare)
    return etree.tostring(bare, encoding="unicode", with_tail=False)


def _is_upright(run: Element) -> bool:
    """Plain style, which pandoc drops. It reads the names of functions, text and other alphabets itself."""
    style = run.find(f"{M}rPr/{M}sty")
    if style is None or style.get(M + "val") != "p" or next(run.iterancestors(M + "fName"), None) is not None:
        return False
    return next(run.iter(M + "nor", M + "scr"), None) is None


def _marked_upright(text: str) -> str:
    """Upright letters travel through pandoc as circled ones, which it leaves alone."""
    return text.translate(_TO_CIRCLED)


def _upright(letters: re.Match[str]) -> str:
    word = re.sub(r"\s", "", letters[0]).translate(_FROM_CIRCLED)
    return rf"\{word} " if _FUNCTION.fullmatch(word) else rf"\mathrm{{{word}}}"


def _convert(sources: list[str], deadline: float) -> dict[str, str]:
    """If pandoc refuses the batch, halve it until the equation at fault is alone."""
    if not sources or time.monotonic() >= deadline:
        return {}
    try:
        return _run_pandoc(sources, deadline - time.monotonic())
    except subprocess.SubprocessError:
        if len(sources) == 1:
            return {}
        half = len(sources) // 2
        return _convert(sources[:half], deadline) | _convert(sources[half:], deadline)


def _run_pandoc(sources: list[str], timeout: float) -> dict[str, str]:
    # Each paragraph starts with its index, so that a dropped equation cannot shift the rest.
    body = "".join(f"<w:p><w:r><w:t>{index}</w:t></w:r>{xml}</w:p>" for index, xml in enumerate(sources))
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("_rels/.rels", _RELATIONSHIPS)
        archive.writestr(
            "word/document.xml",
            f'<w:document xmlns:w="{W[1:-1]}" xmlns:m="{M[1:-1]}"><w:body>{body}</w:body></w:document>',
        )
    command = [_pandoc(), "--sandbox", "--from=docx", "--to=json"]
    result = subprocess.run(command, input=file.getvalue(), capture_output=True, timeout=timeout, check=True)
    return {
        sources[int(block["c"][0]["c"])]: " ".join(item["c"][1] for item in block["c"] if item["t"] == "Math")
        for block in json.loads(result.stdout)["blocks"]
    }


def _pandoc() -> str:
    import pypandoc  # type: ignore[import-untyped]

    return str(pypandoc.get_pandoc_path())
