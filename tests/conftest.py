import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from songs.library import Library

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "FIPPLE_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("FIPPLE_HOME", str(tmp_path / "home"))
    # Tests must never reach the developer's own sound server.
    monkeypatch.setenv("JACK_DEFAULT_SERVER", "fipple-test-none")
    monkeypatch.setenv("JACK_NO_START_SERVER", "1")


@pytest.fixture(scope="session")
def pop909():
    if not (SHARED_DATA / "pop909").is_dir():
        pytest.skip("../shared/data/pop909 is absent")
    return SHARED_DATA / "pop909"


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "home" / "songs")


@pytest.fixture(scope="session")
def need():
    def programs(*names):
        if missing := [name for name in names if not shutil.which(name)]:
            pytest.skip(f"needs {', '.join(missing)}; .ci/run installs it")

    return programs
