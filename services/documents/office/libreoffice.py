"""Running LibreOffice to turn a file into .docx."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import psutil

from services.core.worker_process import kill_with_children
from services.documents import refusals

DEADLINE_SECONDS = 90

_PROGRAMS = (
    "soffice",
    "libreoffice",
    "/Applications/LibreOffice.app/Contents/MacOS/soffice",
    r"C:\Program Files\LibreOffice\program\soffice.exe",
)
# Equations stay MathType objects, which our reader does better; nothing in the file runs or is fetched.
_SETTINGS = [
    *(
        ("Filter/Microsoft/Import", name, "false")
        for name in ("MathTypeToMath", "WinWordToWriter", "ExcelToCalc", "PowerPointToImpress")
    ),
    ("Security/Scripting", "DisableMacrosExecution", "true"),
    ("Security/Scripting", "BlockUntrustedRefererLinks", "true"),
]
# The only kinds of address that it can open. Without this, a .doc's linked picture is fetched from its site.
_PROVIDERS = {
    "file": "FileContentProvider",
    "vnd.sun.star.pkg": "PackageContentProvider",
    "vnd.sun.star.zip": "PackageContentProvider",
    "vnd.sun.star.expand": "ExpandContentProvider",
    "vnd.sun.star.tdoc": "TransientDocumentsContentProvider",
}


def find_libreoffice() -> str | None:
    return next(filter(None, map(shutil.which, _PROGRAMS)), None)


def convert(data: bytes, suffix: str, reader: str) -> bytes:
    """`reader` is the name of LibreOffice's filter, which leaves it no format to guess."""
    program = find_libreoffice()
    if program is None:
        raise refusals.invalid("needs_libreoffice")
    with tempfile.TemporaryDirectory(prefix="teachdesk-doc-") as name:
        folder = Path(name)
        (folder / f"paper.{suffix}").write_bytes(data)
        profile = f"-env:UserInstallation={_profile(folder).as_uri()}"
        options = ["--headless", f"--infilter={reader}", "--convert-to", "docx:MS Word 2007 XML"]
        _run([program, profile, *options, f"paper.{suffix}"], name)
        if not (folder / "paper.docx").exists():
            raise refusals.invalid("not_converted")
        return (folder / "paper.docx").read_bytes()


def _profile(folder: Path) -> Path:
    """A profile for this run alone: runs that shared one would hand their work to each other."""
    items = "".join(
        f'<item oor:path="/org.openoffice.Office.Common/{path}"><prop oor:name="{name}">'
        f"<value>{value}</value></prop></item>"
        for path, name, value in _SETTINGS
    )
    providers = "".join(
        f'<node oor:name="{scheme}" oor:op="replace">'
        f'<prop oor:name="URLTemplate"><value>{scheme}</value></prop>'
        f'<prop oor:name="ServiceName"><value>com.sun.star.ucb.{service}</value></prop>'
        '<prop oor:name="Arguments"><value/></prop></node>'
        for scheme, service in _PROVIDERS.items()
    )
    items += (
        '<item oor:path="/org.openoffice.ucb.Configuration/ContentProviders/Local/SecondaryKeys">'
        f'<node oor:name="Office" oor:op="replace">'
        f'<node oor:name="ProviderData">{providers}</node></node></item>'
    )
    (folder / "profile" / "user").mkdir(parents=True)
    (folder / "profile" / "user" / "registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>', "utf-8"
    )
    return folder / "profile"


def _run(command: list[str], folder: str) -> None:
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=folder, stdin=quiet, stdout=quiet, stderr=quiet) as run:
        try:
            run.wait(DEADLINE_SECONDS)
        except subprocess.TimeoutExpired:
            kill_with_children(psutil.Process(run.pid))  # the program is a launcher: its children do the work
            raise refusals.invalid("not_converted") from None
