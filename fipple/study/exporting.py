"""A study's tables, codebook and report, as files."""

import csv
import io
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain
from pathlib import Path

from fipple import terminal
from fipple.export.takes import inert
from fipple.settings import outputs
from fipple.study.folder import Pilot, StudyFolder
from manager.study.protocol import Protocol
from manager.study.record import Record
from manager.study.tables import CODEBOOK, Tables
from songs.outputs import write_output
from songs.packages import need

TABLES = tuple(CODEBOOK)
REPORT = "report.html"
_CODEBOOK = "codebook.csv"


def check_place(place: Path, protocol_file: Path) -> None:
    outputs.check_folder(place)
    for name in (*(f"{table}.csv" for table in TABLES), _CODEBOOK, REPORT):
        outputs.check_file(place / name, protocol_file)


def export(folder: StudyFolder, protocol: Protocol, people: list[Record], pilot: Pilot, place: Path) -> None:
    with folder.changing() as register:
        register.exports = [*dict.fromkeys([*register.exports, str(place.resolve())])]
    tables = Tables(protocol, [*people, *pilot.records])
    for table in TABLES:
        rows = ([*map(_cell, row.values())] for row in tables.rows(table))
        write_output(place / f"{table}.csv", as_csv(chain([[*CODEBOOK[table]]], rows)), terminal.remark)
    meanings = ([f"{table}.csv", *column] for table in TABLES for column in CODEBOOK[table].items())
    write_output(place / _CODEBOOK, as_csv(chain([["file", "column", "meaning"]], meanings)), terminal.remark)
    need(f"The tables are written, but {REPORT}", "statsmodels")
    from fipple.study.report import report

    marks = "".join(mark_of(protocol.name, record.enrolment.participant) for record in people)
    page = report(protocol, people, pilot, register.withdrawn) + marks
    write_output(place / REPORT, [page.encode("utf-8", "replace")], terminal.remark)


def mark_of(study: str, participant: str) -> str:
    """By which a withdrawal knows the reports that rest on their data."""
    return f"<!-- includes {study}/{participant}. -->\n".casefold()


def as_csv(rows: Iterable[Iterable[object]]) -> Iterator[bytes]:
    """With no byte order mark, which R and Python's csv would take for a part of the first column's name."""
    for row in rows:
        csv.writer(text := io.StringIO()).writerow(row)
        yield text.getvalue().encode("utf-8", "replace")


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "true" if value else "false"
    return value.isoformat() if isinstance(value, datetime) else inert(value)
