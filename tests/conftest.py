import os
import re
import shutil
import signal
from collections import Counter
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from manager.language import encoder
from manager.voice.hearing.model_choice import load_transcriber
from manager.voice.speaking.piper import PiperVoice
from songs.errors import BadInput
from songs.library import Library
from tests.support import marks
from tests.support.acoustics import LEARNER_VOICE, spoken_by
from tests.support.emulators import Workbench
from tests.support.postgres import PROGRAMS, postgres_server
from tests.support.studio import jack_server

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
ROUGH_SECONDS = {"browser": 20, "real_time": 6, "models": 4, "emulator": 2, "slow": 2}


def pytest_configure(config):
    # A background job ignores Ctrl-C, and the commands that the tests interrupt would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Here, so that no test waits for the download, nor the commands that it starts.
    encoder.shared.get()
    for name, meaning in marks.MARKS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")
    config.addinivalue_line("markers", "quick: has none of the marks above")


def _marks_on(item):
    return {mark.name for mark in item.iter_markers()} & marks.MARKS.keys()


def _group_of(item):
    """A worker takes a whole file, and one takes all that needs JACK.

    Clients of one name share a socket even on different JACK servers, so those tests cannot overlap.
    """
    return "jack" if "jack" in item.fixturenames else f"{item.path.parent.name}-{item.path.stem}"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    rough_s = Counter()
    for item in items:
        fixtures = [versions[-1].func for versions in item._fixtureinfo.name2fixturedefs.values()]
        for function in (item.function, *fixtures):
            for name in marks.marks_of(function):
                item.add_marker(name)
        if not _marks_on(item):
            item.add_marker("quick")
        item.add_marker(pytest.mark.xdist_group(_group_of(item)))
        rough_s[_group_of(item)] += sum(ROUGH_SECONDS[name] for name in _marks_on(item))
    # The longest groups go first, so that no worker is left alone with one at the end.
    items.sort(key=lambda item: (-rough_s[_group_of(item)], _group_of(item)))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    marks.granted = _marks_on(item)


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("OPENAI_", "FIPPLE_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("FIPPLE_HOME", str(tmp_path / "home"))
    # Tests must never reach the developer's own boards or sound server.
    monkeypatch.setenv("FIPPLE_FIND_BOARDS", "no")
    monkeypatch.setenv("JACK_DEFAULT_SERVER", "fipple-test-none")
    monkeypatch.setenv("JACK_NO_START_SERVER", "1")
    monkeypatch.setenv("ALSA_PLUGIN_DIR", os.devnull)


@pytest.fixture(scope="session")
@marks.needs("slow")
def pop909():
    if not (SHARED_DATA / "pop909").is_dir():
        pytest.skip("../shared/data/pop909 is absent")
    return SHARED_DATA / "pop909"


@pytest.fixture(scope="session")
@marks.needs("slow")
def exports():
    if not (SHARED_DATA / "exports").is_dir():
        pytest.skip("../shared/data/exports is absent")
    return SHARED_DATA / "exports"


@pytest.fixture(scope="session")
@marks.needs("slow")
def recordings():
    if not (SHARED_DATA / "speech").is_dir():
        pytest.skip("../shared/data/speech is absent")
    return SHARED_DATA


@marks.needs("models")
def _downloaded(load):
    try:
        return load()
    except BadInput as problem:
        if re.search("could not be downloaded|needs onnxruntime", str(problem)) and "CI" not in os.environ:
            pytest.skip(str(problem))
        raise


@pytest.fixture(scope="session")
def meaning():
    """The sentence encoder."""
    if not encoder.shared.get():
        if "CI" in os.environ:
            pytest.fail(encoder.shared.problem)
        pytest.skip(encoder.shared.problem)


@pytest.fixture
def no_encoder(monkeypatch):
    for way in ("get", "get_in_time"):
        monkeypatch.setattr(encoder.shared, way, lambda: None)


@pytest.fixture(scope="session")
def transcriber(tmp_path_factory):
    return _downloaded(lambda: load_transcriber("", tmp_path_factory.mktemp("models"), print, print))


@pytest.fixture(scope="session")
def learner(need):
    """A sentence gets a newly seeded voice, so that it sounds the same whichever tests came before."""
    need("espeak-ng")
    _downloaded(lambda: PiperVoice(LEARNER_VOICE, print))
    recording = cache(lambda words: spoken_by(PiperVoice(LEARNER_VOICE, print))(words))
    return lambda words: recording(words).copy()


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path / "home" / "songs")


@pytest.fixture
def jack(need, monkeypatch):
    """Yields a context, within which the server is gone."""
    need("jackd", "jack_connect")
    # JACK remembers eight servers' names until a reboot and then refuses new ones, so this one recurs.
    name = "fipple-test"
    # Without priority, a busy computer loses one MIDI message in a few hundred.
    with ExitStack() as serving:

        @contextmanager
        def unplugged():
            serving.close()
            yield
            serving.enter_context(jack_server(name, priority=True))

        for variable, value in serving.enter_context(jack_server(name, priority=True)).items():
            monkeypatch.setenv(variable, value)
        yield unplugged


@pytest.fixture(scope="session")
def need():
    def programs(*names):
        if missing := [name for name in names if not shutil.which(name)]:
            pytest.skip(f"needs {', '.join(missing)}; .ci/run installs it")

    return programs


@pytest.fixture(scope="session")
def compiler(need):
    need("cc")


@pytest.fixture(scope="session")
def workbench(need, tmp_path_factory):
    need("cc", "make", "avr-gcc")
    if not Path("/usr/include/simavr").is_dir():
        pytest.skip("needs libsimavr-dev; .ci/run installs it")
    return Workbench(tmp_path_factory.mktemp("firmware"))


@pytest.fixture(scope="session")
def postgres():
    if not PROGRAMS:
        pytest.skip("needs postgresql; .ci/run installs it")
    with postgres_server() as server:
        yield server


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def database(request, tmp_path):
    return (
        tmp_path / "learners.sqlite"
        if request.param == "sqlite"
        else request.getfixturevalue("postgres").new_database()
    )
