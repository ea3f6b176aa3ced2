from dataclasses import replace

import numpy as np
import pytest

from music_machine import events as happened
from music_machine.commands import SeatPartner, SetHapticMode, StartSession
from music_machine.following import backing
from music_machine.following.dtw import aligned
from music_machine.following.follower import Follower
from music_machine.following.orchestra import Orchestra
from music_machine.instruments.messages import NoteOff, NoteOn
from music_machine.link import VirtualMachine
from music_machine.listening.sound_file import read_sound
from music_machine.practice.tracing import trace_notes, trace_sound
from music_machine.robot.performer import Performer, RobotSettings
from songs.errors import BadInput
from songs.other_part import other_part
from tests.support import corpora, following, listening
from tests.support.listening import BACH
from tests.support.takes import state_of, tune

SONG = tune("C D E F|G A B c|A F D B|G E c C|E G F A|D F B G|c G E C|", tempo=120)
PASSAGE = state_of(SONG).passage()


def places_said(order, pause_before=None):
    follower, now_s, said = Follower(PASSAGE), 0.0, []
    for step, index in enumerate(order):
        now_s += 0.6 + 5 * (step == pause_before)
        follower.hear(PASSAGE.notes[index].pitch if index >= 0 else -index, now_s)
        said.append(round(follower.quarters))
    return said


@pytest.mark.parametrize(
    ("before", "after"),
    [([], range(16, 24)), (range(14), range(4, 12)), (range(6), range(20, 28)), (range(11), range(9, 17))],
    ids=["a later start", "a repeat", "a skip", "a stumble"],
)
def test_the_follower_is_in_place_within_three_notes(before, after):
    assert places_said([*before, *after])[len(before) + 2 :] == [*after][2:]


def test_a_pause_and_a_wrong_note_do_not_move_it():
    assert places_said(range(12), pause_before=6) == [*range(12)]
    assert places_said([0, 1, 2, 3, -66, 5, 6, 7]) == [*range(8)]


def test_what_it_says_depends_on_the_past_alone(recordings):
    take = next(corpora.vienna(recordings))
    passage, notes = corpora.passage_of(take.score), take.recording.notes
    early = [*trace_notes(passage, notes[:150])][:-1]
    assert [*trace_notes(passage, notes)][: len(early)] == early


def test_real_pianists_are_followed_and_accompanied(recordings):
    takes = [*corpora.vienna(recordings)][1::10]
    assert np.mean(np.concatenate([*map(following.errors_in_beats, takes)]) <= 0.1) >= 0.99
    gaps = [gap for take in takes for gap in following.accompanied(take).values()]
    assert np.median([gap.seconds for gap in gaps]) <= 0.04
    assert np.mean([gap.foreseen for gap in gaps]) > 0.5
    assert max(following.bars_to_rejoin(take, 0.4) for take in takes) <= 1


def test_a_real_recording_is_followed(recordings):
    sound, marks = listening.bach(recordings, 30)[0], following.bach_onsets(recordings)
    times_s, quarters, _ = zip(
        *trace_sound(corpora.passage_of(recordings / f"{BACH}.musicxml"), [sound], None), strict=True
    )
    assert (
        np.mean(following.arrival_errors_s(times_s, quarters, [m for m in marks if m[0] < 29]) <= 0.3) >= 0.95
    )


def duet(onsets_s, loudness=lambda _: 0.6, pitches=None):
    pitches = pitches or [note.pitch for note in PASSAGE.notes]
    take = [NoteOn(at_s, pitch, loudness(at_s)) for at_s, pitch in zip(onsets_s, pitches, strict=False)]
    take = sorted([*take, *(NoteOff(note.at_s + 0.3, note.pitch) for note in take)], key=lambda m: m.at_s)
    machine, events = VirtualMachine(state_of(SONG), tuple(take)), []
    machine.listen(events.append)
    machine.perform(SeatPartner("duet", other_part(SONG, SONG)))
    machine.perform(StartSession())
    while machine.step():
        pass
    origin_s = next(event.origin_s for event in events if isinstance(event, happened.PracticeStarted))
    struck = [e for e in events if isinstance(e, happened.PartnerStruck)]
    return [replace(e, at_s=e.at_s - origin_s, due_s=e.due_s - origin_s) for e in struck], events[-1].review


def test_the_partner_foresees_the_players_tempo_and_takes_their_loudness():
    onsets_s = [2 + 0.8 * index for index in range(28)]
    struck, review = duet(onsets_s, lambda at_s: 0.9 if at_s < 12 else 0.3)
    assert [stroke.due_s for stroke in struck[3:]] == pytest.approx(onsets_s[3:], abs=0.01)
    assert sum(stroke.at_s < onset_s for stroke, onset_s in zip(struck, onsets_s, strict=True)) > 20
    assert struck[0].at_s >= 2
    assert struck[-1].loudness < 0.4 * struck[10].loudness
    assert (review.notes_right, review.mistakes) == (28, [])


def test_the_partner_waits_through_a_pause_and_rejoins():
    onsets_s = [0.5 * index + 5 * (index >= 10) for index in range(28)]
    due_s = [stroke.due_s for stroke in duet(onsets_s)[0]]
    assert [at_s for at_s in due_s if 5.1 < at_s < 9.9] == []
    assert [at_s for at_s in due_s if at_s >= 9.9] == pytest.approx(onsets_s[10:], abs=0.02)


def test_mistakes_are_judged_while_the_partner_plays():
    pitches, onsets_s = [note.pitch for note in PASSAGE.notes], [0.5 * index for index in range(28)]
    pitches[5] += 1
    del pitches[17], onsets_s[17]
    review = duet(onsets_s, pitches=pitches)[1]
    assert [(note.bar, note.pitch) for note in review.mistakes] == [(2, "unrelated"), (5, "missed")]


def test_choosing_a_mode_sends_the_partner_away():
    machine = VirtualMachine(state_of(SONG), ())
    machine.perform(SeatPartner("duet", other_part(SONG, SONG)))
    assert "no longer plays along" in machine.perform(SetHapticMode(mode="hint")).text
    assert (machine.state.partner, machine.state.passage().accompaniment) == ("off", ())


def test_the_robot_lifts_a_key_before_it_strikes_it_again():
    robot = Performer(RobotSettings("robot"))
    robot.strike(1.0, 48, 2.0, 0.5)
    sent = robot.advance(1.0)
    robot.strike(1.5, 48, 0.5, 1.0)
    keys = [message for message in sent + robot.advance(9) if len(message) == 3]
    assert keys == [(0x90, 48, 64), (0x80, 48, 0), (0x90, 48, 127), (0x80, 48, 0)]


def test_a_real_recording_is_aligned_to_its_score_and_refused_for_another(recordings):
    score, sound = (
        corpora.piano_score(recordings / f"{BACH}.musicxml"),
        [*read_sound(recordings / f"{BACH}.mp3", backing.RATE)],
    )
    found = aligned(score, sound)
    errors_s = [
        np.interp(score.seconds_at(q), found.written_s, found.recorded_s) - at_s
        for at_s, q in following.bach_onsets(recordings)
    ]
    assert np.mean(np.abs(errors_s) <= 0.1) >= 0.95
    with pytest.raises(BadInput, match="does not fit the score"):
        aligned(SONG, sound[:8])


@pytest.mark.parametrize("pace", [0.7, 1.0, 1.5])
def test_the_orchestra_keeps_time_and_pitch_and_then_waits(tmp_path, pace):
    seconds = np.arange(8 * backing.RATE) / backing.RATE
    strokes = 20_000 * np.sin(2 * np.pi * 440 * seconds) * np.exp(-12 * (seconds % 0.5))
    backing.Backing(np.array([0.0, 8.0]), np.array([0.0, 8.0]), strokes.astype(np.int16)).save(tmp_path / "b")
    orchestra, rate = Orchestra(str(tmp_path / "b"), 48_000), 48_000
    orchestra.steer(happened.OrchestraSteered(0.0, 0.0, 0.0, pace, 4.0, 0.5))
    blocks = (orchestra.render(first, 256) for first in range(0, 8 * rate, 256))
    sound = np.concatenate([np.zeros(256) if block is None else block for block in blocks])
    for beat in range(1, 8):
        due = round(0.5 * beat * pace * rate)
        assert abs(np.argmax(abs(sound[due - 4800 : due + 4800]) > 0.25) - 4800) / rate < 0.045
    assert abs(np.fft.rfft(sound)).argmax() / 8 == pytest.approx(440, abs=3)
    assert not sound[round((4 * pace + 0.5) * rate) :].any()


def test_a_note_after_a_long_pause_is_no_part_of_a_trill():
    song = tune("C D TE2|D C D2|")
    follower = Follower(state_of(song).passage())
    for pitch, at_s in ((60, 0), (62, 0.5), (64, 1), (62, 7)):
        follower.hear(pitch, at_s)
    assert follower.quarters == 4
