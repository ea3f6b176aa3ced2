import json
import subprocess
from itertools import pairwise
from pathlib import Path

import psutil
import pytest

from manager.journal.reading import read_recording
from manager.journal_lines import HeardLine, Line, SpeechLine
from manager.replay.happenings import takes_in
from manager.replay.reel import Reel
from manager.replay.transport import Transport
from manager.replay.verify import verify
from music_machine.events import PracticeStarted
from music_machine.haptics.comfort import Comfort
from music_machine.haptics.gloves import Guide
from music_machine.instruments.messages import NoteOff, NoteOn
from music_machine.judging import review
from music_machine.live.playback import Playback, Player
from songs.errors import BadInput
from tests.support.command import FIPPLE, fipple, read_journal, replays_exactly
from tests.support.seeded import run_seeded_workshop
from tests.support.studio import running, wait_for


@pytest.fixture(scope="module")
def journal(tmp_path_factory):
    path = tmp_path_factory.mktemp("journal") / "lesson.jsonl"
    assert fipple("replay", "first-lesson", "--headless", "--journal", path).returncode == 0
    return path


def rewritten(journal, tmp_path, change):
    lines = read_journal(journal)
    change(lines)
    (path := tmp_path / "changed.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def first(lines, event):
    return next(line for line in lines if line["event"] == event)


@pytest.mark.parametrize("seed", range(12))
def test_a_seeded_workshop_replays_exactly(seed, tmp_path):
    lines = run_seeded_workshop(seed, tmp_path / "j")
    again = []
    comparison = verify(read_recording(tmp_path / "j"), again.append)
    assert comparison.differences == [] and comparison.results > 100
    assert again == json.loads(json.dumps(lines))
    assert Reel(read_recording(tmp_path / "j")).length_s >= 120


@pytest.mark.parametrize(
    ("event", "change"),
    [
        ("note", {"pitch": "missed"}),
        ("guide", {"finger": 5}),
        ("guide", {"t": 20.0}),
        ("input", {"pitch": 61}),
        ("heard", {"text": "Something else"}),
        ("speech", {"text": "Something else"}),
        ("call", {"ok": False}),
        ("settings", {"tempo_multiplier": 2.0}),
        ("practice_ended", {"rating": 1}),
    ],
)
def test_a_changed_result_is_found_at_its_line(journal, tmp_path, event, change):
    path = rewritten(journal, tmp_path, lambda lines: first(lines, event).update(change))
    found = verify(read_recording(path)).differences[0]
    assert read_journal(path)[found.line - 1] == first(read_journal(path), event)
    assert next(iter(change)) in found.text


@pytest.mark.parametrize("event", ["note", "guide", "heard", "call", "machine_input", "manager_input"])
def test_a_lost_or_doubled_line_is_found(journal, tmp_path, event):
    for change in (
        lambda lines: lines.remove(first(lines, event)),
        lambda lines: lines.insert(lines.index(first(lines, event)), first(lines, event)),
    ):
        assert verify(read_recording(rewritten(journal, tmp_path, change))).differences


def test_a_changed_input_gives_other_results_and_exit_1(journal, tmp_path):
    def transpose(lines):
        takes = (line["input"]["take"] for line in lines if "take" in line.get("input", {}))
        next(takes)[0][1] += 1

    done = fipple("replay", rewritten(journal, tmp_path, transpose), "--headless")
    assert done.returncode == 1 and "pitch was 71 and is now 72" in done.stdout


def test_other_rules_give_differences_but_the_same_playback(journal, monkeypatch):
    before = takes_in(read_recording(journal))
    monkeypatch.setattr(review, "ON_TIME_S", -1)
    assert "timing" in verify(read_recording(journal)).differences[0].text
    assert takes_in(read_recording(journal)) == before


def test_the_second_run_writes_the_same_journal(journal, tmp_path):
    assert fipple("replay", journal, "--headless", "--journal", tmp_path / "again").returncode == 0
    assert (tmp_path / "again").read_bytes() == journal.read_bytes()


def test_a_crash_at_any_byte_leaves_a_journal_that_opens(journal, tmp_path):
    data = journal.read_bytes()
    for end in range(data.index(b"\n") + 1, len(data), len(data) // 15):
        (path := tmp_path / "cut").write_bytes(data[:end] + b"\0" * (end % 2) * 99)
        recording = read_recording(path)
        assert len(recording.rows) >= data[:end].count(b"\n")
        assert verify(recording).differences == [] and Reel(recording).length_s > 0


def test_the_order_of_keys_does_not_matter(journal, tmp_path):
    lines = (json.dumps(line, sort_keys=True) for line in read_journal(journal))
    (path := tmp_path / "sorted").write_text("\n".join(lines))
    assert replays_exactly(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_journal_that_windows_saved_again_is_the_same(journal, tmp_path, encoding):
    (path := tmp_path / "J.JSONL").write_text(journal.read_text() + "\n", encoding, newline="\r\n")
    assert read_recording(path) == read_recording(journal)


@pytest.mark.parametrize(
    ("event", "change", "complaint"),
    [
        ("journal", {"version": 99}, "newer Fipple"),
        ("journal", {"state": None}, "Line 1 is damaged"),
        ("guide", {"strength": 7}, "is damaged"),
        ("guide", {"t": "soon"}, "is damaged"),
        ("settings", {"bars": [1, 99]}, "is damaged"),
        ("speech", {"text": None}, "is damaged"),
    ],
)
def test_a_damaged_journal_is_refused(journal, tmp_path, event, change, complaint):
    with pytest.raises(BadInput, match=complaint):
        Reel(read_recording(rewritten(journal, tmp_path, lambda lines: first(lines, event).update(change))))


def test_a_journal_of_version_1_opens():
    recording = read_recording(Path(__file__).with_name("journal_version_1.jsonl"))
    (take,) = takes_in(recording)
    assert [finding.pitch for finding in take.findings] == ["correct", "unrelated", "correct"]
    assert verify(recording).results > 10


def test_talk_that_took_no_time_gets_room_and_the_music_keeps_its_own(journal):
    reel = Reel(read_recording(journal))
    talk = [f for f in reel.frames if isinstance(f.item, SpeechLine | HeardLine)]
    assert len(talk) > 2
    assert all(later.at_s - earlier.at_s > 0.7 for earlier, later in pairwise(talk))
    start = next(frame.item for frame in reel.frames if isinstance(frame.item, PracticeStarted))
    playback = reel.playback(start.origin_s - 0.001, 2.0, 100.0, with_gloves=False)
    onsets = [moment.at_s for moment in playback.moments if isinstance(moment, NoteOn)]
    assert onsets[:3] == pytest.approx([100, 100.375, 100.75], abs=0.002)
    assert [click.at_s for click in playback.clicks[:3]] == pytest.approx(onsets[:3], abs=0.001)
    assert not any(isinstance(moment, Guide) for moment in playback.moments)


def test_a_playback_lets_go_when_it_is_replaced_or_runs_out():
    player, moments = Player(), (Guide(1, 2, "down", 1), NoteOn(1, 60), NoteOn(5, 62))
    player.load(Playback(moments), Comfort(), 0)
    assert player.advance(2) == list(moments[:2]) and player.guiding
    assert player.load(Playback(moments), Comfort(), 3) == [NoteOff(3, 60), Guide(3, 2, "release")]
    assert player.advance(6)[-1] == Guide(6, 2, "release") and not player.guiding


def test_pause_seek_and_speed():
    transport = Transport(100)
    transport.play(True, 0)
    transport.change_speed(2, 10.15)
    transport.play(False, 15.3)
    assert transport.position_s(50) == pytest.approx(20)
    transport.seek(500, 50)
    transport.play(True, 60)
    assert transport.position_s(60) == 0


def test_a_live_workshop_whose_machine_is_killed_replays_exactly(tmp_path):
    path = tmp_path / "j.jsonl"
    command = [*FIPPLE, "--headless", "--real-time", "--journal", path]
    with running(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as workshop:
        print("force mode and start\nbar 1, start", file=workshop.stdin, flush=True)
        wait_for(lambda: read_journal(path, "guide"))
        psutil.Process(workshop.pid).children()[0].kill()
        wait_for(lambda: read_journal(path, "practice_ended"))
    assert len(read_journal(path, "machine_started")) == 2 and replays_exactly(path)


def test_unknown_events_and_fields_are_passed_over(journal, tmp_path):
    def add_news(lines):
        for line in lines:
            line["colour"] = "green"
        lines.insert(5, {"t": 0.0, "event": "applause", "text": 7})

    before, after = read_recording(journal), read_recording(rewritten(journal, tmp_path, add_news))
    assert [f.at_s for f in Reel(after).frames] == [f.at_s for f in Reel(before).frames]
    assert takes_in(after) == takes_in(before) != []


def test_every_line_is_the_same_json_after_it_was_a_record(journal):
    recording = read_recording(journal)
    assert [(number, line.to_json()) for number, line in recording.lines(Line)] == recording.rows


def test_half_a_character_in_a_line_is_no_damage(journal, tmp_path):
    path = rewritten(journal, tmp_path, lambda lines: first(lines, "speech").update(text="Hi \ud83d"))
    assert next(read_recording(path).lines(SpeechLine))[1].text == "Hi \ud83d"


def test_a_journal_from_before_the_rules_changed_says_so():
    checked = verify(read_recording(Path(__file__).with_name("journal_version_1.jsonl")))
    assert checked.other_rules
    assert not [difference for difference in checked.differences if "offset_s" in difference.text]
