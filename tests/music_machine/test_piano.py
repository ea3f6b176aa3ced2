from dataclasses import replace

import numpy as np
import pytest

from manager.simulated.slips import take_with
from music_machine import commands
from music_machine.audio.mixer import Mixer
from music_machine.events import Judged, PlayheadMoved
from music_machine.haptics.gloves import Guide
from music_machine.instruments.messages import NoteOff, NoteOn, Pedal
from music_machine.instruments.tones import PIANO
from music_machine.link import VirtualMachine
from music_machine.live.wire import Devices
from music_machine.machine import Machine
from music_machine.whole_take.recording import read_recording
from songs.hands import for_piano
from songs.pitch import frequency_hz
from tests.support import corpora, listening
from tests.support.lessons import Room
from tests.support.probe import probe
from tests.support.studio import RATE, jack_ports, live, wait_for
from tests.support.takes import Blown, Run, clean, state_of, tune

SONG = for_piano(tune("V:1\n[EG] [EG] [Fc] d|e f g a|\nV:2\nC,2 G,,2|C,4|"))


def piano(song=SONG, **settings):
    return state_of(song, instrument="piano", **settings)


@pytest.mark.parametrize("mode", ["force", "free_adaptive"])
@pytest.mark.parametrize("hands", ["both", "left", "right"])
def test_a_clean_take_is_clean_and_no_glove_moves(mode, hands):
    state = piano(mode=mode, hands=hands)
    run = Run(state, clean(state.passage()))
    assert (run.mistakes, run.of(Guide)) == ([], [])
    assert len(run.review.notes) == {"both": 14, "left": 3, "right": 11}[hands]


@pytest.mark.parametrize(
    ("instead", "found"),
    [
        ([Blown(66, 1, 1.4)], "unrelated"),
        ([Blown(77, 1, 1.4)], "octave_wrong"),
        ([], "missed"),
        ([Blown(65, 1.22, 1.4)], "late"),
        ([Blown(65, 1, 1.4), Blown(70, 1, 1.2)], "extra"),
    ],
)
def test_one_slip_in_a_chord_is_one_mistake(instead, found):
    take = [note for note in clean(piano().passage()) if note.pitch != 65] + instead
    assert [kind for kind, *_ in Run(piano(), take).mistakes] == [found]


def test_the_music_waits_for_a_fresh_press_of_the_whole_chord():
    machine, events = Machine(piano(mode="free_adaptive")), []
    machine.perform(commands.StartSession(), 0)

    def position_after(*messages):
        events.extend(event for message in messages for event in machine.hear(message))
        return max([0, *(event.position for event in events if isinstance(event, PlayheadMoved))])

    assert position_after(NoteOn(1, 64), NoteOn(1, 48), NoteOff(1.2, 48)) == 0
    assert position_after(NoteOn(5, 67)) == 0
    assert position_after(NoteOn(6, 48)) == 3
    assert position_after(NoteOff(7, 64), NoteOn(7.1, 64), NoteOn(7.1, 69)) == 3
    assert position_after(NoteOff(8, 69), NoteOff(8, 67), NoteOn(8.1, 67)) == 5
    (mistake,) = (e.finding for e in events if isinstance(e, Judged) and e.finding.mistake)
    assert (mistake.written, mistake.played, mistake.corrected) == (67, 69, True)


def test_a_learner_who_slips_and_plays_on_is_followed():
    state = piano(mode="free_adaptive")
    take = [note for note in clean(state.passage()) if note.pitch != 65]
    assert [kind for kind, *_ in Run(state, take).mistakes] == ["missed"]


def test_the_waiting_score_keeps_up_with_a_real_pianist_who_plays_on_past_slips_beside_trills(recordings):
    score = corpora.piano_score(recordings / f"{listening.BACH}.musicxml")
    changed, slips = listening.with_changed_notes(score, 45, seed=1)
    state = replace(piano(changed, mode="free_adaptive"), segment=score.segment(1, 7))
    notes = read_recording(recordings / f"{listening.BACH}.mid").notes
    run = Run(state, [Blown(note.pitch, note.onset_s, note.end_s) for note in notes if note.onset_s < 29])
    marks = [event.finding for event in run.of(Judged)]
    written = state.passage().notes
    planted = sum(note.start_quarters <= written[-1].quarters for note in slips)
    assert sum(mark.written is not None for mark in marks) == len(written)
    assert sum(mark.written is not None and not mark.right for mark in marks) <= planted + 3


def test_a_short_keyboard_is_never_asked_for_what_it_lacks():
    state = piano(mode="free_adaptive", keyboard=(48, 72))
    assert [note.pitch for note in state.passage().accompaniment] == [43, 74, 76, 77, 79, 81]
    assert "which the machine plays: 6" in VirtualMachine(state, ()).perform(commands.StartSession()).text
    assert Run(state, clean(state.passage())).mistakes == []
    assert not VirtualMachine(piano(keyboard=(90, 108)), ()).perform(commands.StartSession()).ok


@pytest.mark.parametrize("mode", ["off", "free_adaptive"])
def test_real_scores_played_cleanly_are_clean_live(recordings, monkeypatch, mode):
    monkeypatch.setattr("tests.support.takes.messages_of", lambda take: take)
    for path in corpora.piano_scores(recordings)[::3]:
        state = piano(corpora.piano_score(path), mode=mode)
        assert Run(state, take_with((), state)).mistakes == [], path


def strength(sound, pitch):
    return abs(
        np.sum(sound * np.exp(-2j * np.pi * frequency_hz(pitch) * np.arange(len(sound)) / RATE))
    ) / len(sound)


def test_a_chord_sounds_and_the_pedal_holds_it():
    mixer = Mixer(RATE)
    mixer.choose_instrument(PIANO)
    for message in (NoteOn(0, 60), NoteOn(0, 64), Pedal(64, True), NoteOff(0, 60), NoteOff(0, 64)):
        mixer.play(message)
    sound = mixer.render(RATE // 2)
    assert min(strength(sound, 60), strength(sound, 64)) > 20 * strength(sound, 62)
    mixer.play(Pedal(64, False))
    mixer.render(RATE)
    assert not mixer.render(256).any()


def test_the_other_hand_is_played_when_the_learner_gets_there(jack, tmp_path):
    with (
        probe() as room,
        live(tmp_path, piano(mode="free_adaptive", hands="right"), Devices(midi_name=None)) as (machine, _),
    ):
        machine.perform(commands.SetVolume(channel="flute", muted=True))
        wait_for(lambda: any(":out_0" in port for port in jack_ports()))
        room.listen(True)
        machine.perform(commands.StartSession())
        wait_for(lambda: room.recorded_s() > 1)
        assert not room.heard()
        for pitch in (64, 67):
            machine.send(NoteOn(machine.now_s(), pitch))
        played_s = room.recorded_s()
        wait_for(lambda: room.recorded_s() > played_s + 3)
        sound = room.sound()
    assert strength(sound, 48) > 10 * max(strength(sound, 43), strength(sound, 64))


def test_the_coach_teaches_the_piano(library):
    library.add(SONG)
    room = Room(library, song="Test", take=clean(piano(hands="left").passage()))
    said = room.say("I want to use the piano, just the left hand", "start", "yes", "yes")
    assert "glove" not in said and "hands together" in said
    assert (room.state.instrument, room.state.hands) == ("piano", "both")
    assert [line["rating"] for line in room.of("practice_ended")][:2] == [5, 5]


def test_real_learners_who_play_on_are_not_lost_while_the_music_waits(recordings):
    for take in list(corpora.expert_novice(recordings))[:14:2]:
        notes = read_recording(take.midi).notes
        played = [Blown(note.pitch, note.onset_s, note.end_s) for note in notes]
        review = Run(piano(corpora.piano_score(take.score), mode="free_adaptive"), played).review
        assert sum(note.pitch == "missed" for note in review.notes) < len(review.written_notes) / 7, take.name
