from pathlib import Path

import pytest

from manager.journal.writing import Journal
from manager.journal_lines import CallLine, SpeechLine
from tests.support.command import read_journal


def test_the_key_is_never_written_and_an_earlier_journal_is_kept(tmp_path):
    path = tmp_path / "lesson.jsonl"
    path.write_text("earlier\n")
    journal, seen = Journal(path, secret="sk-secret-1234"), []
    journal.watch(seen.append)
    journal.begin("Ann", None, None, {}, {})
    journal.write(1, CallLine("LoadSong", {"titles": ["my sk-secret-1234"]}, False, "No sk-secret-1234."))
    journal.close()
    header, line = read_journal(path)
    call = {"name": "LoadSong", "arguments": {"titles": ["my [key]"]}, "ok": False, "result": "No [key]."}
    assert (header["version"], line) == (1, {"t": 1, "event": "call", **call})
    assert seen[-1].to_json() == line
    assert (tmp_path / "lesson.1.jsonl").read_text() == "earlier\n"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_told_once_and_the_workshop_goes_on():
    journal, seen = Journal(Path("/dev/full")), []
    journal.watch(seen.append)
    journal.write(0, SpeechLine("One."))
    journal.write(1, SpeechLine("Two."))
    assert [line.EVENT for line in seen] == ["speech", "notice", "speech"]
