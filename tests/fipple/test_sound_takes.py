"""transcribe, follow, review and practice, given sound files."""

import subprocess

import numpy as np
import pytest

from fipple.calibrate.sound import delay_of_sweeps, delay_of_taps, sweep
from music_machine.judging.passage import Passage
from music_machine.listening.easy import easy_version
from music_machine.listening.spectra import RATE
from music_machine.whole_take.recording import Struck, read_recording
from songs.importing import read_song
from songs.library import Library
from tests.support import listening
from tests.support.command import fipple, fipple_json, read_journal
from tests.support.listening import BACH, onset_f1

TWINKLE = Library(None).find("twinkle")
OPENING = Passage(TWINKLE, TWINKLE.segment(1, 4), 1.0)


@pytest.fixture
def recorder(recordings, tmp_path):
    """The opening of Twinkle an octave up, a quarter of a second late, with one wrong note in bar 3."""
    notes = listening.as_played(OPENING, 12, 0.25)
    notes[9] = notes[9]._replace(pitch=notes[9].pitch + 3)
    return listening.saved(tmp_path / "take.wav", listening.spliced_melody(recordings, notes)), notes


def faults(review):
    return [
        (n["bar"], n["pitch"], n["timing"])
        for n in review["notes"]
        if n["pitch"] != "correct" or n["timing"] in ("early", "late")
    ]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.flac", "-ar 96000"),
        ("a.mp3", "-ac 2"),
        ("a.ogg", ""),
        ("Nagranie ż.M4A", "-f ipod -ar 44100"),
        ("six.wav", "-ac 6 -c:a pcm_s24le"),
        ("phone.wav", "-ar 8000 -c:a pcm_u8"),
        ("opposed.wav", "-af pan=stereo|c0=c0|c1=-1*c0"),
        ("misnamed.wav", "-ac 2 -f mp3"),
    ],
)
def test_each_format_gives_the_same_notes(recorder, need, tmp_path, name, options):
    need("ffmpeg")
    subprocess.run(
        ["ffmpeg", "-v", "error", "-i", recorder[0], *options.split(), tmp_path / name], check=True
    )
    fipple_json("transcribe", tmp_path / name, "-o", tmp_path / "out.mid", "--instrument", "flute")
    assert onset_f1(read_recording(tmp_path / "out.mid").notes, recorder[1]) == 1


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "empty"),
        (b"RIFF\0\0\0\0WAVEjunk", "not a sound file"),
        (b"ffconcat version 1.0\nfile other.wav\n", "not a sound file"),
        (None, "no such file"),
    ],
)
def test_a_bad_sound_file_gets_one_line_and_leaves_the_output_alone(tmp_path, content, words):
    listening.saved(tmp_path / "other.wav", np.zeros(RATE))
    (output := tmp_path / "out.mid").write_bytes(b"MThd kept")
    if content is not None:
        (tmp_path / "a.wav").write_bytes(content)
    done = fipple("transcribe", tmp_path / "a.wav", "-o", output)
    assert (done.returncode, done.stderr.count("\n"), output.read_bytes()) == (2, 1, b"MThd kept")
    assert words in done.stderr


def test_the_easy_version_is_the_tune_and_can_be_practised(recorder, tmp_path):
    take, notes = recorder
    fipple_json("transcribe", take, "-o", tmp_path / "easy.mid", "--instrument", "flute", "--easy")
    easy = read_song(tmp_path / "easy.musicxml")
    assert easy.title == "easy"
    assert [(n.start_quarters, n.pitch % 12) for n in easy.notes] == [
        (written.quarters, played.pitch % 12) for written, played in zip(OPENING.notes, notes, strict=True)
    ]
    arguments = ("--instrument", "piano", "--headless", "--take", tmp_path / "easy.mid")
    assert faults(fipple_json("practice", tmp_path / "easy.musicxml", *arguments)) == []
    score = (tmp_path / "easy.musicxml").read_bytes()
    again = fipple("transcribe", take, "-o", tmp_path / "easy.mid", "--easy")
    assert (again.returncode, (tmp_path / "easy.1.musicxml").read_bytes()) == (0, score)


def test_silence_is_not_followed(tmp_path):
    take = listening.saved(tmp_path / "silence.wav", np.zeros(RATE, np.float32))
    assert fipple("follow", "twinkle", take).stdout == "Nothing of this piece was heard.\n"


def test_the_easy_version_of_a_waltz_leaves_the_left_hand_out():
    tune = [(0, 2, 76), (2, 1, 74), (3, 3, 72), (6, 2, 79), (8, 0.5, 77), (8.5, 0.5, 76), (9, 3, 74)]
    left = [(beat, 0.8, pitch) for beat in range(12) for pitch in ((52, 55) if beat % 3 else (36,))]
    notes = sorted(
        Struck(at_s := 1 + 0.55 * (beat + 12 * turn) * (1 + turn / 200), at_s + 0.55 * length, pitch, 70)
        for turn in range(3)
        for beat, length, pitch in tune + left
    )
    easy = easy_version(notes, "Waltz", piano=True)
    assert str(easy.bars[0].meter) == "3/4"
    assert [(n.start_quarters, n.length_quarters, n.pitch) for n in easy.notes[:7]] == tune


def test_review_and_follow_work_out_that_it_is_a_recorder(recorder):
    assert faults(fipple_json("review", "twinkle", recorder[0])) == [(3, "unrelated", "on_time")]
    positions = fipple_json("follow", "twinkle", recorder[0])["positions"]
    for written, played in zip(OPENING.notes[:9], recorder[1], strict=False):
        said = next(position["quarter"] for position in positions if position["t"] > played.onset_s + 0.2)
        assert written.quarters <= said < written.quarters + 1


def test_practice_removes_an_unknown_delay_and_trusts_a_measured_one(recorder, tmp_path, monkeypatch):
    arguments = (
        "practice",
        "twinkle",
        "--bars",
        "1-4",
        "--instrument",
        "recorder",
        "--headless",
        "--take",
        recorder[0],
    )
    review = fipple_json(*arguments, "--journal", tmp_path / "j.jsonl")
    assert faults(review) == [(3, "unrelated", "on_time")]
    assert review["delay_removed_s"] == pytest.approx(0.25, abs=0.03)
    monkeypatch.setenv("FIPPLE_SOUND_DELAY_MS", "40")
    assert {note["timing"] for note in fipple_json(*arguments)["notes"]} == {"late"}


def test_follow_has_an_entry_at_every_midi_onset(recordings):
    take = recordings / f"{BACH}.mid"
    positions = fipple_json("follow", recordings / f"{BACH}.musicxml", take)["positions"]
    assert [p["t"] for p in positions] == pytest.approx(
        sorted({n.onset_s for n in read_recording(take).notes}), abs=1e-5
    )


def test_the_coach_turns_on_the_duet_and_the_orchestra(recordings, tmp_path):
    journal, bach = tmp_path / "j.jsonl", recordings / BACH
    arguments = (
        "--headless",
        "--journal",
        journal,
        "--song",
        f"{bach}.musicxml",
        "--instrument",
        "piano",
        "--take",
        f"{bach}.mid",
    )
    assert "no backing recording yet" in fipple(*arguments, say=["I want the orchestra"]).stdout
    journal.unlink()
    said = ["play a duet with me", "bars 1 to 8", "start", "now with the orchestra", "start", "no orchestra"]
    fipple(*arguments, "--backing", f"{bach}.mp3", say=said)
    assert [
        line["arguments"]["partner"] for line in read_journal(journal, "call") if line["name"] == "SetPartner"
    ] == ["duet", "orchestra", "off"]
    assert read_journal(journal, "partner")
    assert read_journal(journal, "orchestra")


def test_the_delay_is_found_from_sweeps_or_taps_and_never_from_noise():
    rng, mixed_s = np.random.default_rng(0), [1 + 0.8 * number for number in range(10)]
    noise = rng.normal(0, 0.002, 10 * RATE).astype(np.float32)
    swept, tapped = noise.copy(), noise.copy()
    for at_s in mixed_s:
        swept[round((at_s + 0.183) * RATE) :][: len(sweep(RATE))] += 0.02 * sweep(RATE)
        tapped[round((at_s + 0.21 + rng.normal(0, 0.02)) * RATE) :][:300] += rng.normal(0, 0.1, 300)
    assert delay_of_sweeps(swept, mixed_s) == pytest.approx(0.183, abs=0.001)
    assert delay_of_taps(tapped, mixed_s) == pytest.approx(0.21, abs=0.015)
    assert (delay_of_sweeps(noise, mixed_s), delay_of_taps(noise, mixed_s)) == (None, None)


def test_a_recorder_at_415_hz_has_right_notes_and_one_remark_however_its_take_comes(recordings, tmp_path):
    notes = listening.as_played(OPENING, 12)
    flat = [note._replace(pitch=note.pitch - 1) for note in notes]
    take = listening.saved(tmp_path / "take.wav", listening.spliced_melody(recordings, flat))
    fipple_json("transcribe", take, "-o", tmp_path / "take.mid", "--instrument", "flute")
    practice = ("practice", "twinkle", "--bars", "1-4", "--instrument", "recorder", "--headless", "--take")
    for review in (
        fipple_json(*practice, take, "--journal", tmp_path / "j.jsonl"),
        fipple_json("review", "twinkle", take, "--instrument", "recorder"),
        fipple_json("review", "twinkle", tmp_path / "take.mid"),
    ):
        assert [n["played"] for n in review["notes"] if n["bar"] <= 4] == [n.pitch for n in OPENING.notes]
        assert [pattern["kind"] for pattern in review["patterns"]] == ["tuning"]
