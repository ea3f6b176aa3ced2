"""Films, measured from their decoded files."""

import json
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile
from PIL import Image

from fipple.cli import app
from fipple.cli.video import Video, run_video
from fipple.film.cut import Cut, read_cut
from fipple.film.music import Music
from fipple.film.speech import RATE, Speech, captions_of
from fipple.workshop.show import record, show_of
from manager.journal.reading import read_recording
from manager.replay.reel import Reel
from manager.script.text import parse_script
from manager.voice.speaking.speaker import Synthesised
from music_machine.audio.timbres.bank import bank_of
from music_machine.events import PracticeStarted
from songs.errors import BadInput
from tests.support.command import fipple, read_lines
from tests.support.films import Sound, listen, picture_lags_s, timed_script, watch

RELEASED_JOURNAL = Path(__file__).parents[1] / "manager" / "journal_version_1.jsonl"


def hum(hertz, seconds, rate=16_000):
    return (0.2 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)).astype(np.float32)


class Humming:
    """A voice that takes its time over each letter."""

    def __init__(self, characters_per_s):
        self.characters_per_s, self.asked = characters_per_s, []

    def synthesise(self, order):
        self.asked.append(order.text)
        return Synthesised(0, hum(200, len(order.text) / self.characters_per_s), 16_000, 0.0)


@pytest.fixture
def journal(library, tmp_path):
    record(show_of(parse_script(timed_script(2)), None, library), library, path := tmp_path / "j.jsonl", None)
    return path


def reel_of(journal, *lines):
    """With the journal's own header."""
    rows = [read_lines(journal)[0], *lines]
    (path := journal.with_name("edited.jsonl")).write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return Reel(read_recording(path))


def heard_in(speech, length_s):
    return np.concatenate([speech.sound(second * RATE, RATE) for second in range(int(length_s) + 1)])


def sounding_s(samples):
    loud = np.flatnonzero(np.abs(samples) > 0.01)
    return loud[0] / RATE, loud[-1] / RATE


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["mp4", "webm"])
def test_a_cut_of_a_script_is_heard_when_it_is_seen(ending, tmp_path, monkeypatch):
    monkeypatch.setattr("fipple.cli.video.Synthesiser", lambda *_: Humming(16))
    (script := tmp_path / "show.txt").write_text(timed_script(2))
    run_video(script, Video(path := tmp_path / f"film.{ending}", "0:16.01", "27.21", 360, True), None, None)
    seen, sound = watch(path), listen(path)
    assert seen.length_s == pytest.approx(11.2, abs=0.01)
    assert len(sound.samples) / sound.rate == pytest.approx(11.2, abs=seen.frame_s)
    assert (len(seen.captions_s), len(seen.counts_s), len(seen.notes_s)) == (1, 4, 2)
    lags_s = picture_lags_s([*seen.captions_s, *seen.counts_s, *seen.notes_s], sound)
    assert np.abs(lags_s).max() < seen.frame_s
    pitches_hz = [sound.loudest_hz(at_s, at_s + 0.2) for at_s in (*seen.captions_s, *seen.notes_s)]
    assert pitches_hz == pytest.approx([200, 494, 440], rel=0.02)


def test_a_released_journal_is_filmed_with_no_screen_and_no_voice(tmp_path):
    (path := tmp_path / "film.MP4").write_text("an earlier film")
    nothing = {"DISPLAY": "", "SDL_VIDEODRIVER": "x11", "FIPPLE_VOICE": "off"}
    done = fipple("replay", RELEASED_JOURNAL, "--video", path, "--to", "1", **nothing)
    assert done.stdout == f"Wrote {path}, which lasts 0:01.\n"
    assert (tmp_path / "film.1.MP4").read_text() == "an earlier film"
    with av.open(str(path)) as file:
        video, audio = file.streams
        assert (video.name, video.width, video.height, video.frames, audio.name) == (
            "h264",
            1280,
            720,
            30,
            "aac",
        )
    assert len(watch(path).captions_s) == 1


@pytest.mark.slow
def test_an_animation_loops_and_keeps_the_colours(journal, tmp_path, monkeypatch):
    monkeypatch.setenv("FIPPLE_VOICE", "off")
    run_video(journal, Video(path := tmp_path / "a.gif", "7", "8", 360, True), None, None)
    with Image.open(path) as animation:
        assert (animation.n_frames, animation.info["loop"], animation.info["duration"]) == (10, 0, 100)
        animation.seek(9)
        assert animation.convert("RGB").getpixel((1, 1)) == pytest.approx((0x17, 0x1C, 0x28), abs=3)


def test_a_cut_that_begins_within_a_note_has_the_sound_of_the_whole(journal):
    reel, bank = Reel(read_recording(journal)), bank_of(None)
    first_beat_s = [f.item.origin_s for f in reel.frames if isinstance(f.item, PracticeStarted)][-1]
    from_s = round(first_beat_s + 0.3, 2)
    whole = Music(reel, Cut(0, 40), bank, print).render(round((from_s + 1) * RATE))[-RATE:]
    part = Music(reel, Cut(from_s, 40), bank, print).render(RATE)
    assert np.abs(part[:100]).max() > 0.02 and np.abs(part - whole).max() < 0.005


def test_a_slow_voice_is_over_before_the_music_and_a_cut_voices_only_its_own_lines(journal):
    reel, voice = Reel(read_recording(journal)), Humming(9)
    first, second = reel.takes_s
    sound = heard_in(Speech(reel, Cut(0, first), voice, None, print), first)
    assert first - 0.3 < sounding_s(sound)[1] < first
    voice.asked.clear()
    Speech(reel, Cut(first + 3, second), voice, None, print).caption_at(second)
    assert " ".join(voice.asked) == reel.utterances[1].text


@pytest.mark.parametrize("moved", [False, True])
def test_kept_audio_ends_at_its_last_word_and_never_over_the_teacher(journal, tmp_path, moved):
    soundfile.write(kept := tmp_path / "turn.wav", np.pad(hum(300, 1), 4000), 16_000)
    reel = reel_of(
        journal,
        {"t": 0, "event": "speech", "text": "This line took no time at all on the virtual clock."},
        {"t": 1, "event": "voice_began"},
        {"t": 3, "event": "kept_audio", "file": str(Path("/gone/turn.wav") if moved else kept)},
        {"t": 3, "event": "heard", "text": "Slower, please.", "last_word_s": 2},
    )
    teacher, learner = reel.utterances
    speech = Speech(reel, Cut(0, 9), None, tmp_path, print)
    assert teacher.end_s < learner.start_s
    assert sounding_s(heard_in(speech, 9)) == pytest.approx((learner.start_s, learner.end_s), abs=0.03)


def test_without_kept_audio_the_line_is_a_caption(journal, tmp_path):
    soundfile.write(kept := tmp_path / "turn.wav", hum(300, 1), 16_000)
    turn = {"t": 3, "event": "heard", "text": "Slower, please.", "last_word_s": 2}
    reel, told = reel_of(journal, turn, {"t": 3, "event": "kept_audio", "file": str(kept)}), []
    assert not heard_in(Speech(reel, Cut(0, 4), None, None, told.append), 4).any() and not told
    kept.write_text("damaged")
    speech = Speech(reel, Cut(0, 4), None, tmp_path, told.append)
    assert speech.caption_at(1.5).text == "Slower, please."
    assert not heard_in(speech, 4).any() and len(told) == 1 and "turn.wav" in told[0]


def test_a_caption_waits_for_a_voice_that_begins_in_a_hush(journal):
    voice = Humming(16)
    voice.synthesise = lambda order: Synthesised(0, np.pad(hum(200, 0.5), (1600, 0)), 16_000, 0.0)
    reel = reel_of(journal, {"t": 1, "event": "speech", "text": "Well done, that was good. Now for bar two."})
    sound = heard_in(Speech(reel, Cut(0, 6), voice, None, print), 6)
    speech = Speech(reel, Cut(0, 6), voice, None, print)
    starts_s = sorted({caption.start_s for n in range(60) if (caption := speech.caption_at(n / 10))})
    assert len(starts_s) == 2 and starts_s == pytest.approx(Sound(sound, RATE, 0).onsets_s(), abs=0.003)


def test_a_sentence_that_was_voiced_in_batches_is_one_caption_from_its_first_sound(journal):
    reel = reel_of(
        journal,
        {"t": 1, "event": "voiced", "text": "Well done,", "start_s": 1.1},
        {"t": 1.5, "event": "voiced", "text": "and now bar two.", "start_s": 2},
        {"t": 1.9, "event": "speech", "text": "Well done,"},
        {"t": 3.2, "event": "speech", "text": "and now bar two."},
    )
    speech = Speech(reel, Cut(0, 4), Humming(16), None, print)
    assert speech.caption_at(1.09) is None
    assert speech.caption_at(1.11).text == "Well done, and now bar two."


@pytest.mark.parametrize("text", ["la " * 600, "啦" * 400, "One. Two, and three! " * 30])
def test_captions_are_short_and_lose_nothing(text):
    captions = captions_of(text)
    assert max(map(len, captions)) <= 130
    assert "".join(captions).replace(" ", "") == text.replace(" ", "")


def test_times_are_seconds_or_a_clock():
    assert read_cut("1:30", "1:02:03.5") == Cut(90, 3723.5)
    assert read_cut("75.5", None).within(100) == Cut(75.5, 100)
    with pytest.raises(BadInput, match="at most 4 hours"):
        Cut().within(5 * 3600)


@pytest.mark.parametrize(
    ("name", "begin", "end", "complaint"),
    [
        ("a.avi", None, None, "End it in .mp4"),
        ("a.mp4", "-1", None, "not a time"),
        ("a.mp4", None, "nan", "not a time"),
        ("a.mp4", "1:75", None, "not a time"),
        ("a.mp4", "5", "5", "no length"),
        ("a.mp4", "9:00", None, "It ends at 0:3"),
    ],
)
def test_a_bad_request_writes_nothing(journal, tmp_path, name, begin, end, complaint):
    with pytest.raises(BadInput, match=complaint):
        run_video(journal, Video(tmp_path / name, begin, end, 360, True), None, None)
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--from", "0"], "--from is for use with --video"),
        (["--video", "a.mp4", "--gloves"], "--gloves is for"),
    ],
)
def test_flags_that_would_do_nothing_are_refused(flags, complaint):
    with pytest.raises(BadInput, match=complaint):
        app(["replay", str(RELEASED_JOURNAL), *flags], standalone_mode=False)
