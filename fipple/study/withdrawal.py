"""Removes all that this computer has of a participant."""

import csv
import io
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from fipple.home.deletion import forget, forget_files, has_files
from fipple.home.learners import stored_already
from fipple.study.exporting import REPORT, TABLES, as_csv, mark_of
from fipple.study.folder import StudyFolder
from songs.errors import BadInput
from songs.files import write_whole


def withdraw(folder: StudyFolder, participant: str) -> list[str]:
    """Returns what to tell. The record goes last, so that after a failure it can be done again."""
    told = []
    with folder.changing() as register:
        try:
            for export in map(Path, register.exports):
                if _remove_from_export(export, folder.name, participant):
                    told.append(f"Their rows are gone from {export}, and so is its report. Export again.")
            if learner := stored_already(wearer := folder.wearer(participant)):
                forget(learner)
            elif has_files(wearer):
                forget_files(wearer)
            for journal in folder.journals_of(participant):
                journal.unlink()
            shutil.rmtree(folder.folder_of(participant))
        except OSError as error:
            raise BadInput(
                f"Cannot change {error.filename} ({error.strerror}). Close or remove it, and withdraw again."
            ) from error
        register.withdrawn += 1
    return [
        f"{participant} has withdrawn. Their takes, answers, journals and fitting are deleted.",
        *told,
        "Copies and backups that you have made elsewhere are yours to delete.",
    ]


def _remove_from_export(export: Path, study: str, participant: str) -> bool:
    """Also from the files that a later export has set aside."""
    changes = {}
    for path in (path for table in TABLES for path in _with_spares(export / f"{table}.csv")):
        rows = _rows_in(path)
        kept = [
            row
            for row in rows
            if [cell.casefold() for cell in row[:2]] != [study.casefold(), participant.casefold()]
        ]
        if kept != rows:
            changes[path] = kept
    reports = [
        path
        for path in _with_spares(export / REPORT)
        if mark_of(study, participant).encode() in path.read_bytes()
    ]
    for path in reports:
        path.unlink()
    for path, kept in changes.items():
        write_whole(path, b"".join(as_csv(kept)))
    return bool(changes or reports)


def _rows_in(path: Path) -> list[list[str]]:
    """A spreadsheet may have saved it again with another separator."""
    text = path.read_text("utf-8-sig", "replace")
    separator = max(",;\t", key=text.partition("\n")[0].count)
    try:
        return [*csv.reader(io.StringIO(text), delimiter=separator)]
    except csv.Error as error:
        raise BadInput(f"{path} is no longer a readable table. Remove it, and withdraw again.") from error


def _with_spares(path: Path) -> Iterator[Path]:
    named = re.compile(rf"{path.stem}(\.\d+)?{re.escape(path.suffix)}")
    return (
        each
        for each in sorted(path.parent.glob(f"{path.stem}*"))
        if named.fullmatch(each.name) and each.is_file()
    )
