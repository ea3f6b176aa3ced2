"""Opens a journal, also one that a crash cut short or an editor saved again."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from manager.journal import inputs
from manager.journal.writing import FORMAT_VERSION, JUDGING_RULES
from manager.journal_lines import HeaderLine, Line, Row, from_json, kind_of
from music_machine.state import MachineState
from songs.errors import BadInput
from songs.files import as_text, read_bytes

MAX_JOURNAL_BYTES = 128 * 2**20
_LATEST_S = 30 * 24 * 3600
_FAULTS_OF_FORM = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


@dataclass(frozen=True)
class RecordedJournal:
    """A journal that has been opened, to be replayed, exported or turned into a script."""

    rows: list[tuple[int, Row]]
    """The JSON of every line, with its number in the file."""
    header: HeaderLine
    state: MachineState
    """At the beginning."""
    cut_short: bool

    @property
    def learner(self) -> str:
        return self.header.learner or "Learner"

    @property
    def has_other_rules(self) -> bool:
        return self.header.judging_rules != JUDGING_RULES

    @property
    def ends_s(self) -> float:
        return float(self.rows[-1][1]["t"])

    def lines(self, *kinds: type[Line]) -> Iterator[tuple[int, Line]]:
        """Those of these kinds, with their numbers. Damage to any other is none of this reader's business."""
        for number, row in self.rows:
            if issubclass(kind := kind_of(row), kinds):
                with understanding(number):
                    line = from_json(row, kind)
                yield number, line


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
    texts = [(number, written) for number, written in enumerate(text.split("\n"), 1) if written.strip()]
    # A crash can leave half a line at the end, and nowhere else.
    cut_short = len(texts) > 1 and not _is_whole(texts[-1][1])
    rows = []
    for number, written in texts[: -1 if cut_short else None]:
        with understanding(number):
            row = json.loads(written, parse_constant=_finite, parse_float=_finite)
            if not (isinstance(row["event"], str) and 0 <= row["t"] <= _LATEST_S):
                raise ValueError(written)
            rows.append((number, row))
    number, first = rows[0]
    with understanding(number):
        if first["version"] > FORMAT_VERSION:
            raise BadInput("It was written by a newer Fipple. Upgrade to open it.")
        header = from_json(first, HeaderLine)
        return RecordedJournal(rows, header, inputs.state_from_json(header.state), cut_short)


@contextmanager
def understanding(line_number: int) -> Iterator[None]:
    """Whatever an edit has done to a line, the complaint is the same."""
    try:
        yield
    except BadInput:
        raise
    except _FAULTS_OF_FORM as fault:
        advice = ", or delete from that line to the end" if line_number > 1 else ""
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
