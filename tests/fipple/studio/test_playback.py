"""Hearing a take again, its kept sound and the comments on it, without a browser."""

import io
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from fipple.studio.playback import playback_of
from music_machine.judging.passage import Passage
from music_machine.state import arranged_for
from music_machine.whole_take.recording import Recording, Struck
from music_machine.whole_take.reviewing import review_take
from tests.support.listening import RATE, as_played, spliced_melody
from tests.support.takes import tune

SONG = arranged_for("piano", tune("C D E F | G A B c | d B G E | F A D G | c G E C |"))
PASSAGE = Passage(SONG, SONG.whole, 1.0)


def played_back(notes, song=SONG, **changes):
    review = review_take(PASSAGE, Recording(tuple(notes)))
    return playback_of(replace(review, **changes), "piano", review.coverage.tempo, song)


def one_after_another(places, apart_s):
    return [
        Struck(7 + apart_s * turn, 7 + apart_s * (turn + 0.9), PASSAGE.notes[place].pitch, 40 + turn)
        for turn, place in enumerate(places)
    ]


def stored_take(user):
    return f"/learners/{user.id}/takes/{user.add_take(late_s=0.1, slips=[1])}"


@pytest.mark.parametrize("places", [range(20), [*range(10), *range(4, 20)], [*range(8), *range(12, 20)]])
def test_the_reference_and_the_playhead_follow_a_slow_take_a_restart_and_a_skip(places):
    notes = one_after_another(places, 0.8)
    heard = played_back(notes)
    assert [row[1] for row in heard["mine"]["notes"]] == [note.pitch for note in notes]
    assert [row[3] for row in heard["mine"]["notes"]] == pytest.approx([n.velocity for n in notes], abs=1)
    beside = sorted(heard["together"]["notes"])
    assert [row[1] for row in beside] == [note.pitch for note in notes]
    assert [row[0] for row in beside] == pytest.approx([note.onset_s for note in notes], abs=0.03)
    times, quarters = zip(*heard["mine"]["timeline"], strict=True)
    assert np.interp([note.onset_s for note in notes], times, quarters) == pytest.approx([*places], abs=0.1)


def test_a_take_with_no_song_or_no_stored_tones_is_still_heard():
    heard = played_back(one_after_another(range(20), 0.5), song=None, tones=())
    assert (len(heard["mine"]["notes"]), len(heard["bars"]), "together" in heard) == (20, 5, False)


def test_a_late_player_is_heard_to_be_late(enrol):
    ann = enrol()
    heard = ann.get(f"{stored_take(ann)}/playback").json()
    mine, beside = (np.array([row[:2] for row in heard[way]["notes"]]) for way in ("mine", "together"))
    assert (mine - beside)[:, 0] == pytest.approx([0.1] * 6, abs=0.01)
    assert [*(mine - beside)[:, 1]] == [0, 1, 0, 0, 0, 0]
    assert heard["sound_starts_s"] is None


def test_only_the_player_keeps_a_sound_and_it_goes_with_the_take(enrol):
    ann = enrol(parent := enrol(adult=True))
    take, kept = stored_take(ann), f"/learners/{ann.id}/sounds"
    tone = (300 * np.sin(np.arange(48_000) / 10)).astype("<i2").tobytes()
    keeping = f"{take}/sound?rate=48000&starts_s=-1"
    assert parent.put(keeping, content=tone).status_code == 403
    assert ann.put(keeping, content=b"x").status_code == 400
    assert ann.get(kept).json() == []
    for way_out in (f"{take}/sound", take):
        ann.put(keeping, content=tone).raise_for_status()
        sound, rate = soundfile.read(io.BytesIO(parent.get(f"{take}/sound").content))
        assert len(sound) == pytest.approx(rate, rel=0.01) and sound.std() > 0.1
        assert parent.get(f"{take}/playback").json()["sound_starts_s"] == -1
        ann.delete(way_out).raise_for_status()
        assert (ann.get(kept).json(), ann.get(f"{take}/sound").status_code) == ([], 404)


def test_a_recordings_sound_is_kept_only_when_asked(enrol, recordings, library):
    ann = enrol(parent := enrol(adult=True), instrument="flute")
    song = arranged_for("flute", library.find("hot cross buns"))
    melody = spliced_melody(recordings, as_played(Passage(song, song.whole, 1.5), late_s=1))
    soundfile.write(wav := io.BytesIO(), melody, RATE, format="WAV")
    address, kept = f"/learners/{ann.id}/recordings", f"/learners/{ann.id}/sounds"

    def upload(user, choice):
        return user.post(f"{address}?name=Buns.wav&song={song.title}{choice}", content=wav.getvalue())

    assert upload(parent, "&keep_sound=true").status_code == 403
    take = upload(ann, "").json()["take"]
    assert ann.get(kept).json() == []
    upload(ann, "&keep_sound=true").raise_for_status()
    sound, rate = soundfile.read(io.BytesIO(ann.get(f"/learners/{ann.id}/takes/{take}/sound").content))
    first_note = ann.get(f"/learners/{ann.id}/takes/{take}/playback").json()["mine"]["notes"][0]
    assert np.argmax(abs(sound) > 0.05) / rate == pytest.approx(first_note[0], abs=0.05)
    ann.delete(f"{address}?name=Buns").raise_for_status()
    assert ann.get(kept).json() == []


def test_a_comment_is_an_adults_own_and_on_a_bar_of_the_take(enrol):
    ann, teacher = enrol(parent := enrol(adult=True)), enrol(adult=True)
    parent.put(
        f"/learners/{ann.id}/adults", json={"adult": teacher.name, "looks_after": True}
    ).raise_for_status()
    comments = f"{stored_take(ann)}/comments"
    refused = ((ann, 1, "Mine", 403), (parent, 3, "Not played", 400), (parent, 1, " \n", 400))
    for user, bar, text, status in refused:
        assert user.post(comments, json={"bar": bar, "text": text}).status_code == status
    teacher.post(comments, json={"bar": 2, "text": "Softer"}).raise_for_status()
    [comment] = parent.get(comments).json()
    assert (comment["author"], comment["where"], comment["may_remove"]) == (teacher.name, "bar 2", False)
    assert parent.put(f"{comments}/seen", json={"comments": [comment["id"]]}).status_code == 403
    for user, status in ((ann, 403), (parent, 403), (teacher, 200)):
        assert user.delete(f"{comments}?comment={comment['id']}").status_code == status
    assert ann.get(f"/learners/{ann.id}/comments").json() == []
