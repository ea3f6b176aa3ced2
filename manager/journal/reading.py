"""Opens a journal, also one that a crash cut short or an editor saved again."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from manager.journal import inputs
from manager.journal.writing import FORMAT_VERSION, JUDGING_RULES, Line
from music_machine.state import MachineState
from songs.errors import BadInput
from songs.files import as_text, read_bytes

MAX_JOURNAL_BYTES = 128 * 2**20
_LATEST_S = 30 * 24 * 3600
_FAULTS_OF_FORM = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


@dataclass(frozen=True)
class RecordedJournal:
    lines: list[tuple[int, Line]]
    """Each with its number in the file."""
    state: MachineState
    """At the beginning."""
    cut_short: bool

    @property
    def header(self) -> Line:
        return self.lines[0][1]

    @property
    def has_other_rules(self) -> bool:
        return bool(self.header.get("judging_rules", 1) != JUDGING_RULES)

    @property
    def learner(self) -> str:
        return str(self.header.get("learner") or "Learner")


def read_recording(path: Path) -> RecordedJournal:
    """Call it inside `naming`."""
    return recording_of(read_whole_lines(path))


def read_whole_lines(path: Path) -> str:
    """A power cut can leave zeros at the end of a file, or half a character."""
    data = read_bytes(path, MAX_JOURNAL_BYTES)
    if data.startswith(b'{"t"'):
        data = data.rstrip(b"\0").decode(errors="replace").encode() if not data.endswith(b"\n") else data
    return as_text(data)


def is_journal(text: str) -> bool:
    return '"event"' in text.lstrip().partition("\n")[0] and text.lstrip().startswith("{")


def recording_of(text: str) -> RecordedJournal:
    if not is_journal(text):
        raise BadInput("It is not a journal. Give a file that a workshop wrote.")
    rows = [(number, row) for number, row in enumerate(text.split("\n"), 1) if row.strip()]
    # A crash can leave half a line at the end, and nowhere else.
    cut_short = len(rows) > 1 and not _is_whole(rows[-1][1])
    lines = []
    for number, row in rows[: -1 if cut_short else None]:
        with understanding(number):
            line = json.loads(row, parse_constant=_finite, parse_float=_finite)
            if not (isinstance(line["event"], str) and 0 <= line["t"] <= _LATEST_S):
                raise ValueError(row)
            lines.append((number, line))
    number, header = lines[0]
    with understanding(number):
        if header["version"] > FORMAT_VERSION:
            raise BadInput("It was written by a newer Fipple. Upgrade to open it.")
        return RecordedJournal(lines, inputs.state_from_json(header["state"]), cut_short)


@contextmanager
def understanding(line_number: int) -> Iterator[None]:
    """Whatever an edit has done to a line, the complaint is the same."""
    try:
        yield
    except BadInput:
        raise
    except _FAULTS_OF_FORM as fault:
        advice = ", or delete from that line to the end" * (line_number > 1)
        raise BadInput(f"Line {line_number} is damaged. Restore the file{advice}.") from fault


def _is_whole(row: str) -> bool:
    try:
        json.loads(row)
    except (ValueError, RecursionError):
        return False
    return True


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number
