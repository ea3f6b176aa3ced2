"""The sustaining pedal reaches the judge, from a keyboard and from a file."""

import pytest

from fipple.export.midi import PIANO_PROGRAM, recording_as_midi
from music_machine.commands import StartSession
from music_machine.events import PracticeEnded, PracticeStarted
from music_machine.instruments.messages import Sustain
from music_machine.instruments.take import take_of, without_delay
from music_machine.machine import Machine
from music_machine.state import MachineState, arranged_for
from music_machine.whole_take.recording import Recording, Struck
from songs.library import Library
from tests.support.command import fipple_json

SONG = arranged_for("piano", Library(None).find("twinkle"))
STATE = MachineState(SONG, SONG.segment(1, 4), instrument="piano")
PECKED = tuple(Struck(n.onset_s, n.onset_s + 0.1, n.pitch, 70) for n in STATE.passage().notes)


@pytest.mark.parametrize("down", [False, True])
def test_a_pedal_that_is_down_before_the_take_holds_its_notes(down):
    machine = Machine(STATE)
    machine.hear(Sustain(0, down))
    events = machine.perform(StartSession(), 1)[1]
    origin_s = next(event.origin_s for event in events if isinstance(event, PracticeStarted))
    for message in without_delay(take_of(PECKED, ()), -origin_s):
        events += machine.hear(message)
    (review,) = [event.review for event in events + machine.advance(100) if isinstance(event, PracticeEnded)]
    assert [pattern.kind for pattern in review.patterns] == ([] if down else ["cut_short"])


def test_a_takes_pedal_holds_its_notes_and_replays(tmp_path):
    take = tmp_path / "take.mid"
    take.write_bytes(recording_as_midi(Recording(PECKED, ((0, 30),)), PIANO_PROGRAM))
    options = ("--bars", "1-4", "--instrument", "piano", "--headless", "--journal", tmp_path / "j.jsonl")
    review = fipple_json("practice", "twinkle", "--take", take, *options)
    assert (review["rating"], review["patterns"]) == (5, [])
