"""Binary Word files (.doc, and WPS's .wps), turned into .docx by LibreOffice."""

import io
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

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
    ("Filter/Microsoft/Import", "MathTypeToMath", "false"),
    ("Security/Scripting", "DisableMacrosExecution", "true"),
    ("Security/Scripting", "BlockUntrustedRefererLinks", "true"),
]
_ENCRYPTED = 1


def find_libreoffice() -> str | None:
    return next(filter(None, map(shutil.which, _PROGRAMS)), None)


def to_docx(data: bytes) -> bytes:
    _check(data)
    program = find_libreoffice()
    if program is None:
        raise refusals.invalid("needs_libreoffice")
    with tempfile.TemporaryDirectory(prefix="teachdesk-doc-") as name:
        folder = Path(name)
        (folder / "paper.doc").write_bytes(data)
        profile = f"-env:UserInstallation={_profile(folder).as_uri()}"
        _run(
            [program, profile, "--headless", "--infilter=MS Word 97", "--convert-to", "docx", "paper.doc"],
            name,
        )
        if not (folder / "paper.docx").exists():
            raise refusals.invalid("not_converted")
        return (folder / "paper.docx").read_bytes()


def _check(data: bytes) -> None:
    import olefile  # type: ignore[import-untyped]

    try:
        with olefile.OleFileIO(io.BytesIO(data)) as container:
            is_word = container.exists("WordDocument") and container.get_size("WordDocument") <= len(data)
            flags = container.openstream("WordDocument").read(12)[11] if is_word else 0
    except Exception as error:  # olefile fails in many ways on damaged input
        raise refusals.invalid("damaged") from error
    if not is_word:
        raise refusals.invalid("other_office")
    if flags & _ENCRYPTED:
        raise refusals.invalid("encrypted")


def _profile(folder: Path) -> Path:
    """A profile for this run alone: runs that shared one would hand their work to each other."""
    items = "".join(
        f'<item oor:path="/org.openoffice.Office.Common/{path}"><prop oor:name="{name}">'
        f"<value>{value}</value></prop></item>"
        for path, name, value in _SETTINGS
    )
    (folder / "profile" / "user").mkdir(parents=True)
    (folder / "profile" / "user" / "registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>', "utf-8"
    )
    return folder / "profile"


def _run(command: list[str], folder: str) -> None:
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, cwd=folder, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
    ) as run:
        try:
            run.wait(DEADLINE_SECONDS)
        except subprocess.TimeoutExpired:
            # The program is a launcher: its children do the work.
            if hasattr(os, "killpg"):
                os.killpg(run.pid, signal.SIGKILL)
            run.kill()
            raise refusals.invalid("not_converted") from None
