"""On a computer whose only programs are small scripts that stand in for the real ones."""

import ast
import io
import re
import sys
import tomllib
from pathlib import Path

import pytest

from installer import environment, progress, pythons, system_packages
from installer.concessions import name_in

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")


@pytest.fixture
def program(tmp_path, monkeypatch):
    (folder := tmp_path / "my programs").mkdir()
    monkeypatch.setenv("PATH", str(folder))

    def write(name, body=""):
        (path := folder / name).write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return str(path)

    return write


def python_saying(version, build="linux-x86_64 CPython True"):
    return f'case "$*" in *get_platform*) echo "{version} {build} $0";; *ensurepip*) ;; *) exit 1;; esac'


@pytest.fixture
def too_new(program, monkeypatch):
    monkeypatch.setattr(sys, "executable", program("python3", python_saying("3.15")))


@pytest.fixture
def clone(tmp_path):
    (root := tmp_path / "clone").mkdir()
    for name in ("pyproject.toml", "constraints.txt"):
        (root / name).touch()
    return root


def test_it_can_be_read_by_an_old_python():
    for file in (ROOT / "run.py", *(ROOT / "installer").glob("*.py")):
        assert ast.parse(file.read_bytes(), feature_version=(3, 8)).body


def test_the_python_in_use_comes_first(tmp_path):
    assert pythons.find(tmp_path) == sys.executable


@pytest.mark.parametrize(
    "unsuitable", ["win-arm64 CPython True", "linux-x86_64 PyPy True", "win32 CPython False"]
)
def test_another_python_is_found_and_builds_without_wheels_are_passed_over(
    tmp_path, program, too_new, unsuitable
):
    program("python3.13", python_saying("3.13", unsuitable))
    program("python3.14", "exit 127")
    suitable = program("python3.12", python_saying("3.12"))
    assert pythons.find(tmp_path) == suitable


def test_a_python_is_fetched_into_the_clone(tmp_path, program, too_new):
    download, into = program("download", python_saying("3.13")), '"${4#*=}/cpython-3.13/bin"'
    program("uv", f'[ "$2" = install ] && /bin/mkdir -p {into} && /bin/cp "{download}" {into}/python3')
    assert pythons.find(tmp_path / ".python") is None
    assert pythons.fetch(tmp_path / ".python") == str(tmp_path / ".python/cpython-3.13/bin/python3")


def test_a_fetch_that_fails_says_why(tmp_path, program, too_new, capsys):
    program("uv", "echo Downloading; echo 'error: the proxy refused' >&2; exit 2")
    assert pythons.fetch(tmp_path / ".python") is None
    assert "The fetch ended with: error: the proxy refused" in capsys.readouterr().err


def test_with_no_python_to_be_had_it_says_which_to_install(clone, too_new):
    with pytest.raises(SystemExit, match=r"3\.11 to 3\.14.*Install .*3\.13"):
        environment.prepare(clone, "")
    assert not (clone / ".venv").exists()


def test_it_installs_once_and_again_after_a_change_or_a_failure(clone, program):
    (folder := clone / ".venv/bin").mkdir(parents=True)
    (folder / "pip").touch()
    pip = '[ "$2" = pip ] && { echo >>tries; [ ! -e offline ]; exit; }\n'
    (folder / "python").symlink_to(program("venv", pip + python_saying("3.13")))

    def tries_after(extras):
        assert environment.prepare(clone, extras) == folder / "python"
        return len((clone / "tries").read_text())

    assert [tries_after(extras) for extras in ("[dev]", "[dev]", "")] == [1, 1, 1]
    (clone / "constraints.txt").write_text("mido==1.3.3")
    (clone / "offline").touch()
    with pytest.raises(SystemExit, match=r"install\.log"):
        tries_after("")
    (clone / "offline").unlink()
    assert [tries_after(extras) for extras in ("", "", "[dev]")] == [3, 3, 4]


@pytest.fixture
def lacking(clone, program):
    """Installs where pip fails with each saying in turn. Gives what it was asked for in the end."""
    (folder := clone / ".venv/bin").mkdir(parents=True)
    (folder / "pip").touch()
    for name in ("pyproject.toml", "constraints.txt"):
        (clone / name).write_bytes((ROOT / name).read_bytes())
    say = "for f in says*; do [ -e $f ] && /bin/cat $f && /bin/rm $f && exit 1; done"
    pip = f'[ "$2" = pip ] && {{ {say}; exit 0; }}'
    toml = f'case "$*" in *tomllib*) exec "{sys.executable}" "$@";; esac'
    (folder / "python").symlink_to(program("venv", f"{pip}\n{toml}\n{python_saying('3.13')}"))

    def install(*sayings):
        for number, saying in enumerate(sayings):
            (clone / f"says{number}").write_text(saying)
        environment.prepare(clone, "[dev]")
        return [(clone / ".venv" / name).read_text() for name in ("pins.txt", "wanted.txt")]

    return install


def conflict_over(name):
    return f"    fipple 0.1.0 depends on {name}>=1\n    The user requested (constraint) {name}==9\n"


def test_an_older_version_is_taken_where_the_tested_one_has_no_wheel(lacking, capsys):
    pins, wanted = lacking(conflict_over("av"), conflict_over("pydantic_core"))
    assert re.findall(r"(?m)^(.*)<=", pins) == ["av", "pydantic-core"]
    assert {"av", "faster-whisper", "pytest"} <= set(map(name_in, wanted.splitlines()))
    assert "does without" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("saying", "gone", "part"),
    [
        (conflict_over("av"), {"av", "faster-whisper"}, "films"),
        (
            "ERROR: Could not find a version that satisfies the requirement pandas>=1 (from statsmodels)\n"
            "ERROR: No matching distribution found for pandas>=1\n",
            {"statsmodels"},
            "a study's report",
        ),
    ],
)
def test_a_part_with_no_wheel_at_all_takes_away_that_part_alone(lacking, capsys, saying, gone, part):
    wanted = set(map(name_in, lacking(saying, saying)[1].splitlines()))
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert set(map(name_in, declared)) - wanted == gone
    assert part in capsys.readouterr().err.splitlines()[-1]


@pytest.mark.parametrize(
    ("sayings", "reason"),
    [
        ([conflict_over("numpy")] * 2, "numpy has no build"),
        (["connection broken\nERROR: No matching distribution found for av"], "the network"),
    ],
)
def test_nothing_is_given_up_that_fipple_needs_or_that_was_only_out_of_reach(lacking, sayings, reason):
    with pytest.raises(SystemExit, match=reason):
        lacking(*sayings)


@pytest.mark.parametrize(
    ("log", "reason"),
    [
        ("ERROR: No matching distribution found for av>=16", "av has no build for this computer"),
        ("    The user requested (constraint) soxr==1.2.0", "soxr has no build for this computer"),
        ("Retrying after connection broken by\nERROR: No matching distribution found for av", "the network"),
        ("ERROR: Could not install packages: [Errno 28] No space left on device", "disk is full"),
        ("ERROR: [Errno 13] Permission denied\n\n", "Permission denied"),
    ],
)
def test_a_failure_is_put_down_to_its_cause(log, reason):
    assert reason in environment.why_it_failed(log)


@pytest.mark.parametrize(
    ("log", "step"),
    [
        ("Collecting pygame-ce>=2.5.6 (from fipple==0.1.0)\n", "Collecting pygame-ce"),
        ("Collecting av\n  Downloading av-18.1.1-cp311-abi3-any.whl (40.5 MB)\n", "Downloading av (40.5 MB)"),
        ("Collecting av\nInstalling collected packages: av, six\n", "Unpacking the libraries (2)"),
    ],
)
def test_progress_names_the_step(log, step):
    assert progress.step_in(log) == step


@pytest.mark.parametrize(
    ("on_screen", "typed", "runs"),
    [
        (True, "\n", True),
        (True, "Y\n", True),
        (True, "no\n", False),
        (True, "", False),
        (False, "y\n", False),
    ],
)
def test_system_packages_are_named_and_installed_only_on_a_yes(
    tmp_path, program, monkeypatch, on_screen, typed, runs
):
    (ran := tmp_path / "ran").touch()
    program("sudo", '"$@"')
    program("apt-get", f'echo "$*" >>"{ran}"')
    monkeypatch.setattr(system_packages, "has_portaudio", lambda: False)
    for name, stream in (("stdin", io.StringIO(typed)), ("stderr", said := io.StringIO())):
        stream.isatty = lambda: on_screen
        monkeypatch.setattr(sys, name, stream)
    system_packages.offer("python3.13-venv")
    install = "install python3.13-venv libportaudio2 espeak-ng"
    assert f"apt-get {install}\n" in said.getvalue()
    assert ran.read_text().splitlines() == (["update", install] if runs else [])


def test_a_computer_that_lacks_nothing_is_told_nothing(program, monkeypatch, capsys):
    program("espeak-ng")
    monkeypatch.setattr(system_packages, "has_portaudio", lambda: True)
    system_packages.offer(None)
    assert capsys.readouterr() == ("", "")
