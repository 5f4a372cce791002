"""Where shipped files lie: inside this package in a wheel, at the top of a checkout."""

from pathlib import Path

_HERE = Path(__file__).parent


def shipped_folder(name: str) -> Path:
    packaged = _HERE / f"_{name}"
    return packaged if packaged.is_dir() else _HERE.parent / name


def data_path(*parts: str) -> Path:
    return shipped_folder("data").joinpath(*parts)
