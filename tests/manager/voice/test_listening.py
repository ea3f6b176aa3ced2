"""The real echo canceller, detector and Whisper, on real recordings in a simulated room."""

from types import SimpleNamespace

import numpy as np
import pytest
import soxr
from rapidfuzz import fuzz

from manager import hub
from manager.voice.hearing import whisper_files
from manager.voice.hearing.detector import FRAME, FRAME_S, VoiceDetector
from manager.voice.hearing.model_choice import load_transcriber
from manager.voice.hearing.transcriber import Transcriber, Transcript
from manager.voice.hearing.turns import Situation
from music_machine.audio.intake import Intake
from music_machine.audio.signals import Block, Captured
from songs.errors import BadInput
from tests.support import acoustics
from tests.support.acoustics import Acoustics, at_level, joined, listen
from tests.support.studio import RATE


@pytest.fixture(scope="module")
def clips(recordings):
    return [(at_level(clip), text) for clip, text in acoustics.speech_clips(recordings)]


def test_instruments_and_silence_are_no_turn(recordings, transcriber):
    piano = acoustics.read(recordings / "piano-recordings" / "bach_fugue_bwv858.mp3")[: 40 * RATE]
    notes = acoustics.wind_notes(recordings)
    sound = joined(*(note[: 2 * RATE] for note in notes), 5, piano, acoustics.wind_melody(notes, 20))
    assert listen(transcriber, sound).turns == []


@pytest.mark.parametrize("room", [Acoustics(), Acoustics(delay_s=0.12, drift=60e-6)])
def test_the_teachers_voice_is_no_turn_though_the_same_sound_from_a_person_is(clips, transcriber, room):
    teacher = joined(*(clip for clip, _ in clips[:5]))
    assert listen(transcriber, room.echo(teacher), speech=teacher).turns == []
    assert listen(transcriber, room.echo(teacher[: 3 * RATE])).turns


@pytest.mark.parametrize(
    ("seed", "dropouts_s"), [(1, (4, 13, 22, 28)), (3, (5.826, 5.837, 6.106, 6.117, 10.815, 22.211, 29.442))]
)
def test_after_a_dropout_the_teacher_is_still_not_taken_for_a_learner(clips, transcriber, seed, dropouts_s):
    speech = joined(*(part for clip, _ in clips[:5] for part in (clip[: 3 * RATE], 5)))
    music = acoustics.metronome_and_reference(len(speech) / RATE) * (np.arange(len(speech)) / RATE % 8 > 3)
    microphone = Acoustics(seed=seed).echo(speech + music) + joined(34, clips[1][0], 9)[: len(speech)]
    heard = listen(transcriber, microphone, music, speech, dropouts_s=dropouts_s)
    assert [at_s for at_s in heard.onsets_s if at_s < 34 and at_s % 8 < 3] == []
    assert [turn.last_word_s > 34 and "young" in turn.text for turn in heard.turns] == [True]


def test_blocks_that_a_busy_computer_drops_do_not_stop_the_teacher(clips):
    teacher = joined(*(clip for clip, _ in clips[:3]))
    sounded = teacher.copy()
    for start in range(4 * RATE, len(teacher), RATE):
        sounded[start : start + 256] = 0
    whisper = SimpleNamespace(transcribe=lambda *_: Transcript(""))
    assert listen(whisper, Acoustics().echo(sounded), speech=teacher).onsets_s == []


@pytest.mark.parametrize(
    ("source", "words", "is_turn"),
    [("echo", "Start bars.", False), ("echo", "Ouch!", True), ("person", "Start bars.", True)],
)
def test_speakers_that_are_turned_up_late_open_no_turn(learner, source, words, is_turn):
    """Whisper makes words of a scrap of the teacher's speech, and this stand-in always does."""
    whisper = SimpleNamespace(transcribe=lambda *_: Transcript(words))
    sentence = learner("Keep the breath steady and the fingers close to the holes.")
    teacher, last = joined(*[sentence] * 3, sentence[: RATE // 2]), 3 * len(sentence)
    scrap = teacher[last:] if source == "echo" else learner("Slower.")[: RATE // 2]
    heard = listen(whisper, Acoustics().echo(joined(last / RATE, scrap, 1)), speech=teacher)
    assert heard.onsets_s and bool(heard.turns) == is_turn


def test_stamps_that_are_late_for_a_second_do_not_shift_the_outputs():
    intake, ramp, offsets = Intake(), np.arange(6 * 16_000, dtype=np.float32), set()
    for start in range(0, len(ramp), 160):
        at_s, block = start / 16_000, ramp[start : start + 160]
        microphone = Block(at_s + 0.025 * (3 < at_s < 4), 16_000, block)
        for _, heard, (played,) in intake.add(
            Captured(microphone, (Block(at_s, 16_000, np.c_[block, block]),))
        ):
            offsets |= {round(played.mix[0] - heard[0])} if at_s > 1 else set()
    assert len(offsets) == 1


@pytest.mark.parametrize("drift", [0, 60e-6])
def test_speech_is_heard_through_louder_music(clips, transcriber, drift):
    music = joined(8, acoustics.metronome_and_reference(25))
    greeting = joined(clips[0][0], 30)[: len(music)]
    learner = joined(20, clips[1][0], 3, clips[4][0], 30)[: len(music)]
    turns = listen(
        transcriber, learner + Acoustics(drift=drift).echo(greeting + music), music, greeting
    ).turns
    assert [
        fuzz.ratio(turn.text.lower(), clips[n][1]) > 85 for turn, n in zip(turns, (1, 4), strict=True)
    ] == [True] * 2


def test_a_voice_over_the_teacher_is_mostly_noticed_within_a_fifth_of_a_second(clips, transcriber):
    teacher, starts_s = joined(*(clip for clip, _ in clips[:5])), range(6, 24, 2)
    learner = np.zeros_like(teacher)
    for start_s, (clip, _) in zip(starts_s, clips[5::4], strict=False):
        learner[start_s * RATE :][: len(clip)] = clip
    onsets_s = np.array(listen(transcriber, learner + Acoustics().echo(teacher), speech=teacher).onsets_s)
    assert sum(((onsets_s > start_s) & (onsets_s < start_s + 0.2)).any() for start_s in starts_s) >= 7


@pytest.mark.parametrize("before", ["silence", "playing", "teacher"])
def test_short_quiet_words_are_heard_however_long_the_learner_was_silent(clips, recordings, before):
    whisper = SimpleNamespace(transcribe=lambda *_: Transcript("Stop."))
    talk = np.resize(joined(*(clip for clip, _ in clips[:5])), 25 * RATE) * (before == "teacher")
    piano = acoustics.read(recordings / "piano-recordings" / "bach_fugue_bwv858.mp3")[: 25 * RATE]
    lead = at_level(piano) if before == "playing" else Acoustics().echo(talk)
    quiet_words = [part for clip, _ in clips[5::8] for part in (clip / 4, 1.6)]
    heard = listen(whisper, joined(lead, 0.7, *quiet_words), speech=talk)
    assert [turn.last_word_s > 25 for turn in heard.turns] == [True] * 5


def test_a_quiet_word_is_heard_just_after_playing(clips, recordings):
    whisper = SimpleNamespace(transcribe=lambda *_: Transcript("Stop."))
    piano = at_level(acoustics.read(recordings / "piano-recordings" / "bach_fugue_bwv858.mp3"))
    heard = listen(
        whisper,
        joined(
            *(
                part
                for clip, _ in clips[6:26:4]
                for part in (piano[12 * RATE : 20 * RATE], 0.5, clip / 4, 1.6)
            )
        ),
    )
    assert len(heard.turns) == 5


def test_the_detector_is_as_keen_after_a_minute_as_after_three_seconds(clips):
    def chances_after(seconds):
        detector = VoiceDetector()
        for frame in np.random.default_rng(0).normal(0, 4e-3, (round(seconds / FRAME_S), FRAME)):
            detector.chance(frame.astype("f"))
        word = soxr.resample(clips[6][0] / 4, RATE, 16_000)
        return max(map(detector.chance, word[: len(word) // FRAME * FRAME].reshape(-1, FRAME)))

    assert chances_after(60) > chances_after(3) - 0.1


def test_real_counting_does_not_end_a_take(clips, transcriber):
    count = joined(*(part for clip, _ in clips[6:9] + clips[16:20] for part in (clip, 0.45)))
    heard = listen(transcriber, count, situation=Situation(practising=True))
    assert heard.onsets_s and not heard.turns


def test_whisper_is_biased_to_titles_and_bars(learner, transcriber, library):
    situation = Situation(titles=library.titles)
    sound = joined(learner("Go back to bar four."), 3, learner("Can we play Auld Lang Syne?"))
    first, second = listen(transcriber, sound, situation=situation).turns
    assert "bar four" in first.text.lower() and "ld Lang Syne" in second.text


def test_a_folder_in_either_format_gives_the_same_words(clips, transcriber, tmp_path):
    standard, store = tmp_path / "saved without a tokeniser", tmp_path / "models"
    standard.mkdir()
    for name in ("config.json", "model.safetensors"):
        (standard / name).symlink_to(hub.cached(transcriber.label, name))
    made = [Transcriber(str(folder), store, print) for folder in (standard, transcriber.folder)]
    texts = {acoustics.text_of(each, clips[1][0]) for each in made}
    assert len(texts) == 1 and "young man" in texts.pop()
    (converted,) = store.iterdir()
    steps = []
    assert whisper_files.loadable_folder(str(standard), store, lambda *step: steps.append(step)) == converted
    assert not steps


def test_a_model_that_cannot_be_had_gives_way_to_one_that_can(transcriber, tmp_path, monkeypatch):
    def offline(repository, name, _progress):
        if not (found := hub.cached(repository, name)):
            raise BadInput(f"{repository} could not be downloaded.")
        return found

    monkeypatch.setattr(hub, "fetch", offline)
    monkeypatch.setattr(whisper_files, "defaults", lambda: ["nobody/default", transcriber.label])
    told = []
    assert load_transcriber("", transcriber.folder.parent, print, told.append).label == transcriber.label
    assert len(told) == 1 and "nobody/default" in told[0]
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / name).write_bytes(np.arange(9).tobytes())
    monkeypatch.setattr(whisper_files, "defaults", list)
    with pytest.raises(BadInput, match=r"damaged.*FIPPLE_WHISPER"):
        load_transcriber(str(tmp_path), tmp_path / "models", print, print)
    assert not list((tmp_path / "models").iterdir())
