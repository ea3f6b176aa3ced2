"""A script that is being written. Its file is all the state there is, so work resumes from the file alone."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile
from pathlib import Path

from manager.script.show import Show, rehearse
from manager.script.text import REPLY_KEYWORDS, Entry, Script, one_line, parse_script
from songs.files import naming, read_text, write_whole
from songs.library import Library
from songs.outputs import Tell, unwritable, write_output

_HINT_NOTE = "# The hint was: "


class Manuscript:
    """Reads, adds to and takes back from the file of a script that is being written."""

    def __init__(self, path: Path, learner: str, library: Library) -> None:
        self._path = path
        self._learner = learner
        self._library = library

    @property
    def script(self) -> Script:
        """Read afresh, since the file may be open in an editor too."""
        with naming(self._path):
            return parse_script(read_text(self._path))

    @property
    def teacher_is_next(self) -> bool:
        spoken = [entry for entry in self.script.entries if entry.keyword != "hint"]
        return not spoken or spoken[-1].keyword not in (*REPLY_KEYWORDS, "plays")

    def show(self) -> Show:
        script = self.script
        entries = [*dropwhile(lambda entry: entry.keyword == "hint", reversed(script.entries))][::-1]
        with naming(self._path):
            return rehearse(replace(script, entries=tuple(entries)), self._learner, self._library)

    def add(self, entries: Sequence[Entry], hint: str = "") -> None:
        """A line that the machine would refuse is not added."""
        last = self.script.entries[-1:]
        begins_beat = entries[0].keyword not in (*REPLY_KEYWORDS, "plays")
        gap = "\n" if not last or (begins_beat and last[0].keyword != "hint") else ""
        lines = "".join(f"{entry}\n" for entry in entries)
        if hint:
            lines += f"{_HINT_NOTE}{one_line(hint)}\n"
        self.save(f"{read_text(self._path).rstrip()}\n{gap}{lines}")

    def undo(self) -> list[Entry]:
        """Takes back the teacher's whole turn, or else one line. The author's own comments stay."""
        entries = list(self.script.entries)
        undone = entries[-1:]
        while (
            undone
            and len(undone) < len(entries)
            and {undone[0].keyword, entries[-len(undone) - 1].keyword} <= {*REPLY_KEYWORDS}
        ):
            undone.insert(0, entries[-len(undone) - 1])
        if undone:
            rows = read_text(self._path).split("\n")
            kept, rest = rows[: undone[0].line - 1], rows[undone[0].line - 1 :]
            comments = [
                row for row in rest if row.lstrip().startswith("#") and not row.startswith(_HINT_NOTE)
            ]
            headings = [str(entry) for entry in self.script.headings.values() if entry.line > undone[0].line]
            self.save("\n".join(kept + headings + comments).rstrip() + "\n")
        return undone

    def save_as_new(self, text: str, tell: Tell) -> None:
        rehearse(parse_script(text), self._learner, self._library)
        write_output(self._path, [text.encode(errors="replace")], tell)

    def save(self, text: str) -> None:
        rehearse(parse_script(text), self._learner, self._library)
        try:
            write_whole(self._path, text.encode(errors="replace"), private=False)
        except OSError as error:
            raise unwritable(self._path, error) from error
