import os
import subprocess
from pathlib import Path

import pytest

from tests.conftest import lacking


@pytest.fixture(scope="session")
def npm_folder():
    return Path(os.environ.get("TEACHDESK_TEST_NPM") or lacking("the npm packages in TEACHDESK_TEST_NPM"))


@pytest.fixture(scope="session")
def node(npm_folder):
    program = npm_folder / "node_modules" / "node" / "bin" / "node"
    return lambda *arguments: subprocess.run(
        [program, *arguments], cwd=npm_folder, capture_output=True, encoding="utf-8"
    )
