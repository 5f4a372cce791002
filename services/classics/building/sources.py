"""The pinned source files: which there are, fetching them, and reading them only as pinned."""

import csv
import hashlib
from collections.abc import Callable, Collection
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from storage.errors import AppError, InvalidInput

if TYPE_CHECKING:
    import httpx

OPTIONAL_LAYERS = ("translation", "gazetteer")
_CONNECTIONS = 6
_ATTEMPTS = 3


class BuildFailed(AppError):
    code, status = "CORPUS_MISSING", 503


@dataclass(frozen=True)
class Pinned:
    layer: str
    repo: str
    commit: str
    path: str
    size: int
    sha256: str
    book: str = ""

    def within(self, folder: Path) -> Path:
        return folder / self.repo.replace("/", "__") / self.path

    def matches(self, data: bytes) -> bool:
        return hashlib.sha256(data).hexdigest() == self.sha256

    def read(self, folder: Path) -> bytes:
        file = self.within(folder)
        if not file.is_file():
            raise BuildFailed(f"The source file {file} is missing.")
        if not self.matches(data := file.read_bytes()):
            raise BuildFailed(f"The source file {file} has the wrong checksum.")
        return data


def read_tsv(file: Path) -> list[dict[str, str]]:
    with file.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t", restval=""))


def pinned_files(recipe: Path, layers: Collection[str]) -> list[Pinned]:
    if unknown := sorted(set(layers) - set(OPTIONAL_LAYERS)):
        raise InvalidInput(f"There is no layer {unknown[0]!r}. The layers are: {', '.join(OPTIONAL_LAYERS)}.")
    files = [
        Pinned(
            row["layer"].split(":")[0],
            row["repo"],
            row["commit"],
            row["path"],
            int(row["bytes"]),
            row["sha256"],
            row["layer"].partition(":")[2],
        )
        for row in read_tsv(recipe / "manifest.tsv")
    ]
    return [file for file in files if file.layer in layers or file.layer not in OPTIONAL_LAYERS]


def download(files: list[Pinned], mirror: str, folder: Path, progress: Callable[[int, int], None]) -> None:
    """Fetch the files that `folder` lacks. Only whole, verified files are kept, so a rerun resumes."""
    import httpx

    from services.fetching.proxies import new_client

    wanted = [
        f for f in files if not (f.within(folder).is_file() and f.matches(f.within(folder).read_bytes()))
    ]
    done, total = 0, sum(file.size for file in wanted)
    with (
        new_client(base_url=mirror, timeout=httpx.Timeout(30, connect=10), follow_redirects=True) as client,
        ThreadPool(_CONNECTIONS) as pool,
    ):
        for file, data in pool.imap_unordered(lambda file: (file, _fetch(client, file)), wanted):
            file.within(folder).parent.mkdir(parents=True, exist_ok=True)
            file.within(folder).write_bytes(data)
            done += file.size
            progress(done, total)


def _fetch(client: "httpx.Client", file: Pinned, attempts: int = _ATTEMPTS) -> bytes:
    import httpx

    data, source = bytearray(), f"{file.path} from {client.base_url.host}"
    try:
        with client.stream("GET", f"/{file.repo}/{file.commit}/{quote(file.path)}") as response:
            if not response.is_success:
                raise BuildFailed(f"Downloading {source} failed: HTTP {response.status_code}.")
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > file.size:
                    break
    except httpx.HTTPError as error:
        if attempts > 1:
            return _fetch(client, file, attempts - 1)
        raise BuildFailed(f"Downloading {source} failed: {str(error) or type(error).__name__}.") from error
    if not file.matches(bytes(data)):
        raise BuildFailed(f"{source} has the wrong checksum.")
    return bytes(data)
