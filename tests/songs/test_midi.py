from fractions import Fraction as F

import mido
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from songs.errors import BadInput
from songs.formats.midi_file import read_midi_file
from songs.importing import read_song
from songs.melody import melody_of


def track(name, notes, channel=0, first=()):
    timed = [(on, "note_on", pitch) for pitch, on, _ in notes] + [
        (off, "note_off", pitch) for pitch, _, off in notes
    ]
    messages, last = [mido.MetaMessage("track_name", name=name), *first], 0
    for tick, kind, pitch in sorted(timed):
        messages.append(mido.Message(kind, note=pitch, channel=channel, time=tick - last))
        last = tick
    return mido.MidiTrack(messages)


def save(tmp_path, *tracks):
    mido.MidiFile(ticks_per_beat=480, tracks=list(tracks)).save(tmp_path / "song.mid")
    return tmp_path / "song.mid"


def test_played_times_become_note_values(tmp_path):
    played = [
        (60, 7, 440),
        (62, 470, 700),
        (64, 728, 940),
        (65, 960, 1110),
        (67, 1120, 1270),
        (69, 1280, 1430),
    ]
    notes = read_song(save(tmp_path, track("", played))).notes
    assert [n.start_quarters for n in notes] == [0, 1, F(3, 2), 2, F(7, 3), F(8, 3)]
    assert [n.length_quarters for n in notes] == [1, F(1, 2), F(1, 2), F(1, 3), F(1, 3), F(1, 3)]


def test_a_long_tempo_event_counts_and_a_reset_lifts_the_pedal(tmp_path):
    first = [
        mido.UnknownMetaMessage(0x51, (0x0F, 0x42, 0x40, 0x7F)),
        mido.Message("control_change", control=64, value=127),
        mido.Message("control_change", control=121, time=480),
    ]
    file = read_midi_file(save(tmp_path, track("", [(60, 0, 480)], first=first)))
    assert (file.seconds_at(2), file.pedal, file.faults) == (2.0, [(0, True), (1, False)], 0)


def test_meter_tempo_and_pickup(tmp_path):
    conductor = mido.MidiTrack(
        [
            mido.MetaMessage("time_signature", numerator=1, denominator=4),
            mido.MetaMessage("time_signature", numerator=3, denominator=4, time=480),
            mido.MetaMessage("set_tempo", tempo=1_000_000, time=1440),
        ]
    )
    score = read_song(save(tmp_path, conductor, track("", [(60, 0, 480), (62, 480, 1920), (64, 1920, 3360)])))
    assert [(bar.number, bar.length_quarters) for bar in score.bars] == [(0, 1), (1, 3), (2, 3)]
    assert score.seconds_at(7) == pytest.approx(5)


def test_the_named_melody_wins_and_drums_are_no_notes(tmp_path):
    path = save(
        tmp_path,
        track("Piccolo", [(90, 0, 480)]),
        track("Melody", [(60, 0, 480), (55, 0, 480), (62, 480, 960)], channel=1),
        track("Drums", [(36, 0, 100)], channel=9),
    )
    assert len(read_song(path).notes) == 4
    assert [note.pitch for note in melody_of(read_song(path)).notes] == [60, 62]


def test_an_impossible_key_signature_is_passed_over(tmp_path):
    path = save(tmp_path, track("", [(60, 0, 480)], first=[mido.MetaMessage("key_signature", key="C")]))
    path.write_bytes(path.read_bytes().replace(b"\xff\x59\x02\x00\x00", b"\xff\x59\x02\x20\xff"))
    assert [note.pitch for note in read_song(path).notes] == [60]


def test_a_note_days_long_is_refused(tmp_path):
    with pytest.raises(BadInput, match="limit"):
        read_song(save(tmp_path, track("", [(60, 0, 200_000_000)])))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(place=st.integers(0, 60), value=st.integers(0, 255), keep=st.integers(1, 200))
def test_damage_gives_a_score_or_one_line(tmp_path, place, value, keep):
    first = [mido.MetaMessage("time_signature"), mido.MetaMessage("set_tempo")]
    path = save(tmp_path, track("a", [(60, 0, 480), (62, 480, 960), (64, 960, 999)], first=first))
    data = bytearray(path.read_bytes())
    data[place] = value
    path.write_bytes(data[:keep])
    try:
        assert read_song(path).notes
    except BadInput as refusal:
        assert str(refusal).startswith(f"{path}: ") and "\n" not in str(refusal)
