import ast
import os
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
PROJECT = PYPROJECT["project"]
PACKAGES = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]


def names(requirements):
    return {re.sub(r"[_.]", "-", re.match(r"[\w.-]+", each)[0]).lower() for each in requirements}


def imported_by(package):
    for file in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def python(*arguments, cwd):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    environment.pop("PYTHONSAFEPATH", None)
    return subprocess.run(
        [sys.executable, *arguments], cwd=cwd, env=environment, capture_output=True, text=True
    )


def test_every_package_that_is_imported_is_declared():
    declared = names(PROJECT["dependencies"] + PROJECT["optional-dependencies"]["exact"])
    # Each Python has only one of the MIDI bindings.
    providers = {"rtmidi": ["python-rtmidi"], **packages_distributions()}
    modules = {module for package in PACKAGES for module in imported_by(package)}
    outside = modules - {*PACKAGES, "_typeshed", *sys.stdlib_module_names}
    assert "numpy" in outside
    assert {module for module in outside if not names(providers.get(module, [module])) & declared} == set()


def test_every_dependency_is_pinned():
    pins = [line for line in (ROOT / "constraints.txt").read_text().splitlines() if "==" in line]
    assert names(PROJECT["dependencies"]) - names(pins) == set()


def test_the_version(tmp_path):
    done = python("-m", "fipple", "--version", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, f"fipple {PROJECT['version']}\n")


@pytest.mark.parametrize(
    "own", ["prompts.py", "songs.py", "manager.py", "learner/__init__.py", "music_machine.py"]
)
def test_a_callers_module_that_hides_one_of_ours_is_named_and_not_run(tmp_path, own):
    (file := tmp_path.resolve() / own).parent.mkdir(exist_ok=True)
    file.write_text("print('run')")
    cause = f"{tmp_path.resolve() / own.partition('/')[0]} hides Fipple's own package"
    program = python("-c", "import fipple", cwd=tmp_path)
    assert program.stderr.splitlines()[-1].startswith(f"ImportError: {cause}")
    command = python("-m", "fipple", "--help", cwd=tmp_path)
    assert (command.returncode, command.stderr.count("\n"), command.stdout + program.stdout) == (2, 1, "")
    assert command.stderr.startswith(cause)


def test_a_plain_folder_of_songs_hides_nothing(tmp_path):
    (tmp_path / "songs").mkdir()
    assert python("-c", "import fipple, songs.errors", cwd=tmp_path).returncode == 0
