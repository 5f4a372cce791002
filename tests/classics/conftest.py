import os

import pytest
from filelock import FileLock

from services.classics import library
from services.classics.building.assembly import assemble
from tests.classics.small import mirror_of, write_small
from tests.support.desk import run_cli


@pytest.fixture(scope="session")
def full_corpus(shared, tmp_path_factory):
    """All nine books with both layers, built once by the real command, however many workers run the tests."""
    base = tmp_path_factory.getbasetemp()
    home = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "classics"
    with FileLock(f"{home}.lock"):
        if not (home / "corpus.db").exists():
            options = ("--from", shared / "classics" / "sources", "--with", "translation,gazetteer")
            done = run_cli({"home": home}, "corpus", "build", *options)
            assert done.returncode == 0, done.stderr
    return home / "corpus.db"


@pytest.fixture
def books(make_desk, full_corpus):
    return make_desk(corpus_path=full_corpus).view("classics")


@pytest.fixture
def small_sources(tmp_path, monkeypatch):
    recipe, sources = write_small(tmp_path)
    monkeypatch.setattr(library, "RECIPE", recipe)
    return sources


@pytest.fixture
def mirror(small_sources):
    with mirror_of(small_sources) as server:
        yield server


@pytest.fixture
def small(make_desk, small_sources, tmp_path):
    assemble(library.RECIPE, small_sources, ["translation"], tmp_path / "small #1.db")
    return make_desk(corpus_path=tmp_path / "small #1.db")
