"""How many of a folder's formulas are read and drawn, and how many MathType ones match their labels.

python -m benchmarks.formulas FOLDER [--pandoc]

--pandoc also compares Word's equations with pandoc's reading, and needs `pip install pypandoc-binary`.
"""

import copy
import io
import json
import subprocess
import sys
import unicodedata
import zipfile
from collections.abc import Callable
from pathlib import Path

from lxml import etree

from services.documents import mathtype
from services.documents.formats import read_document
from services.documents.latex import tidy
from services.documents.word import equations
from services.documents.word.ooxml import M
from services.documents.word.package import Package
from services.richtext import KATEX_DIR, formulas, katex_errors

_SAME_SIGN = str.maketrans({"−": "-", "⋅": "·", "∼": "~", "∆": "Δ", "∣": "|", "∘": "°", "\u2061": None})
_SCRIPTED = {"msub", "msup", "msubsup"}
_STRUCTURES = {"mfrac", "msqrt", "mroot", "mover", "munder", "munderover", "mtable", "mtr"}


def shape_reader() -> Callable[[str], str]:
    """LaTeX to its characters and structure as KaTeX parses them, without fonts, spaces or grouping."""
    import quickjs  # type: ignore[import-untyped]

    engine = quickjs.Context()
    engine.eval("var console = {warn() {}};" + (KATEX_DIR / "katex.min.js").read_text("utf-8"))
    render = engine.eval(
        "tex => JSON.stringify(katex.renderToString(tex, {output: 'mathml', strict: false}))"
    )
    return lambda latex: _shape(etree.fromstring(json.loads(render(latex)))[0][0][0])


def _shape(element: etree._Element) -> str:
    name = etree.QName(element).localname
    parts = [_shape(child) for child in element]
    if name in _SCRIPTED:
        marks = {"msub": "_", "msup": "^", "msubsup": "_^"}[name]
        written = "".join(f"{mark}{{{part}}}" for mark, part in zip(marks, parts[1:], strict=True))
        return parts[0] + written.replace("^{°}", "°")
    if name in _STRUCTURES:
        return name + "".join(f"{{{part}}}" for part in (["".join(parts)] if name == "msqrt" else parts))
    text = unicodedata.normalize("NFKC", element.text or "").translate(_SAME_SIGN)
    return "".join(text.split()) + "".join(parts)


def mismatches(folder: Path) -> tuple[int, list[tuple[str, str]]]:
    """The number of labelled cases, and each label that differs beside what was read."""
    shape = shape_reader()
    cases = json.loads((folder / "mathtype-cases.json").read_text("utf-8"))["cases"]
    pairs = []
    for case in cases:
        with zipfile.ZipFile(folder / case["file"]) as paper:
            pairs.append((case["latex"], mathtype.to_latex(mathtype.from_object(paper.read(case["part"])))))
    return len(cases), [(label, read) for label, read in pairs if shape(label) != shape(read)]


def _by_pandoc(found: list[etree._Element]) -> list[str]:
    """Each equation gets a paragraph that starts with text, so one that pandoc drops shifts no other."""
    import docx
    import pypandoc

    document, file = docx.Document(), io.BytesIO()
    for equation in found:
        document.add_paragraph("x")._p.append(copy.deepcopy(equation))
    document.save(file)
    command = [pypandoc.get_pandoc_path(), "--from=docx", "--to=json"]
    read = subprocess.run(command, input=file.getvalue(), capture_output=True, check=True).stdout
    blocks = json.loads(read)["blocks"]
    return ["".join(item["c"][1] for item in block["c"] if item["t"] == "Math") for block in blocks]


def against_pandoc(folder: Path) -> None:
    shape = shape_reader()
    found = []
    for path in sorted(folder.glob("*.docx")):
        package = Package(path.read_bytes())
        found += package.xml(package.main).iter(M + "oMath")
    differing = []
    for equation, peer in zip(found, _by_pandoc(found), strict=True):
        try:
            ours = equations.to_latex(equation)
        except mathtype.UnreadableEquation as error:
            differing.append((f"unread: {error}", peer))
            continue
        if any(katex_errors([ours, tidy(peer)])) or shape(ours) != shape(tidy(peer)):
            differing.append((ours, peer))
    print(f"Same characters and structure as pandoc's: {len(found) - len(differing)} of {len(found)}")
    for ours, peer in differing:
        print(f"  ours   {ours}\n  pandoc {peer}")


def main(folder: Path) -> None:
    documents = [read_document(path.name, path.read_bytes()) for path in sorted(folder.glob("*.docx"))]
    found = sum(document.formulas_found for document in documents)
    converted = sum(document.formulas_converted for document in documents)
    undrawn = sum(map(bool, katex_errors(latex for d in documents for latex in formulas(d.text))))
    print(f"Read and drawn by KaTeX: {converted - undrawn} of {found}")
    if (folder / "mathtype-cases.json").exists():
        count, wrong = mismatches(folder)
        print(f"Same characters and structure as the label: {count - len(wrong)} of {count}")
        for label, read in wrong:
            print(f"  label {label}\n  read  {read}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
    if "--pandoc" in sys.argv:
        against_pandoc(Path(sys.argv[1]))
