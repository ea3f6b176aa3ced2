"""Where a command may write. It asks before its slow work begins."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from fipple import terminal
from fipple.settings import environment
from fipple.settings.data_folder import DATABASE, DATABASE_ENDINGS, STORES, contents_of
from songs.errors import BadInput
from songs.files import naming
from songs.outputs import descriptor_of, is_stream, unwritable

if TYPE_CHECKING:
    from manager.journal.writing import Journal

Input = str | os.PathLike[str] | None
"""What a command reads. A title, or nothing, may stand where a file could."""


def check_file(path: Path, *inputs: Input, at_home_in: str = "") -> None:
    """A new file may be added to the store that it is `at_home_in`."""
    try:
        if path.is_file():
            refuse_inputs(path, *inputs)
            _refuse_stores(path, "")
            if any(_same(path, stored) for store in _stores() for stored in contents_of(store)):
                raise _a_store(path)
        if is_stream(path):
            return
        if path.exists() and not path.is_file():
            raise BadInput(f"{path} is a folder or a disk. Give a file's name.")
        _refuse_stores(path, at_home_in)
        if any(_real(store).is_relative_to(_real(path)) for store in _stores()):
            raise _a_store(path)
        _check_writable(path.parent, path)
    except OSError as error:
        raise unwritable(path, error) from error


def check_folder(folder: Path, at_home_in: str = "") -> None:
    try:
        _refuse_stores(folder, at_home_in)
        _check_writable(folder, folder)
    except OSError as error:
        raise unwritable(folder, error) from error


def check_journal(path: Path | None, *inputs: Input) -> None:
    if path:
        with naming("--journal"):
            check_file(path, *inputs, at_home_in="journals")


def open_journal(path: Path) -> "Journal":
    """If it breaks off, the work goes on, and the command fails when it is done."""
    from manager.journal.writing import Journal

    check_journal(path)
    return Journal(path, environment.variable("OPENAI_API_KEY"), terminal.remark, terminal.fail_at_the_end)


def takes_standard_output(path: Path | None, as_json: bool = False) -> bool:
    """If so, the command's own lines go to standard error."""
    taken = path is not None and descriptor_of(path) == 1
    if taken and as_json:
        raise BadInput(f"--json and {path} both need standard output. Name a file, or leave out --json.")
    return taken


def is_in_data_folder(path: Path) -> bool:
    return _real(path).is_relative_to(_real(environment.home()))


def is_in_plans(path: Path) -> bool:
    return _real(path).is_relative_to(_real(environment.home() / "plans"))


def refuse_inputs(path: Path, *inputs: Input) -> None:
    for given in filter(None, inputs):
        if _same(path, Path(os.path.expanduser(given))):  # noqa: PTH111 (Path's raises for an unknown user)
            raise BadInput(f"{path} is a file that this command reads. Give the output a name of its own.")


def _refuse_stores(path: Path, but: str) -> None:
    places = {_real(path), _real(path.parent) / path.name}
    around = {above for place in places for above in (place, *place.parents)}
    for store in _stores():
        if store.name != but and any(_same(place, store) for place in around):
            raise _a_store(path)


def _a_store(path: Path) -> BadInput:
    return BadInput(f"{path} is where Fipple keeps its own data. Choose another place for the output.")


def _stores() -> Iterator[Path]:
    home = environment.home()
    yield from (home / name for name in STORES)
    databases = [_real(home / DATABASE)]
    if (address := environment.variable("FIPPLE_DATABASE")).startswith("sqlite"):
        databases.append(
            _real(Path(unquote(address.partition(":///")[2].partition("?")[0]) or home / DATABASE))
        )
    yield from (Path(f"{file}{ending}") for file in databases for ending in DATABASE_ENDINGS)


def _same(one: Path, other: Path) -> bool:
    """Of a file that is not there yet, only the name can be compared, and many disks ignore its case."""
    with suppress(OSError, ValueError):
        return one.samefile(other)
    with suppress(OSError, ValueError):
        one, other = _real(one), _real(other)
        if one.name and one.name.casefold() == other.name.casefold() and not (one.exists() or other.exists()):
            return _same(one.parent, other.parent)
    return False


def _check_writable(folder: Path, output: Path) -> None:
    real = _real(folder)
    nearest = next((place for place in (real, *real.parents) if place.exists()), real)
    if not nearest.is_dir():
        raise BadInput(f"Cannot write {output}, as {nearest} is not a folder. Choose another place.")
    if not os.access(nearest, os.W_OK):
        raise BadInput(f"Cannot write {output}, as {nearest} is read-only. Choose another place.")


def _real(path: Path) -> Path:
    """Unlike `resolve`, it does not raise for a loop of links."""
    return Path(os.path.realpath(path))
