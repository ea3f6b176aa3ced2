"""Fipple's packages have everyday names, so a module of the calling program can hide one."""

import sys
from importlib.util import find_spec
from pathlib import Path

_PACKAGES = ("learner", "manager", "music_machine", "prompts", "songs")


def check_none_is_hidden() -> None:
    for name in _PACKAGES:
        spec = find_spec(name)
        if not (spec and spec.origin):
            continue
        found = Path(spec.origin).resolve()
        if found != (Path(__file__).parents[2] / name / "__init__.py").resolve():
            yours = found.parent if spec.submodule_search_locations else found
            problem = f"{yours} hides Fipple's own package {name!r}. Rename it, or run from another folder."
            if sys.argv[:1] == ["-m"]:
                print(problem, file=sys.stderr)
                sys.exit(2)
            raise ImportError(problem, name=name)
