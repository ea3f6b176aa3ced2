"""Batching and playing, with a voice that takes a tenth of a second for each word of half a second."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from manager.dialogue.actions import Said, SpeechEnded
from manager.dialogue.speech_output import TextOnlySpeech
from manager.reply.phrases import phrases
from manager.voice.speaking.batching import next_batch
from manager.voice.speaking.predictor import SynthesisTime
from manager.voice.speaking.speaker import Speaker, Synthesise, Synthesised, VoiceSpeed
from music_machine.audio.signals import Speak, SpeechScheduled, StopSpeaking

RATE = 1000
LINE = (0.01, 0.05)
OUTPUT_DELAY_S = 0.2


class Stage:
    def __init__(self, line=LINE):
        self.orders, self.answers, self.batches, self.played = [], [], [], []
        self.speaker = Speaker(self.orders.append, TextOnlySpeech(), ready_by_s=5)
        self.now_s = self.free_s = 0.0
        self.due = []
        if line:
            self.speaker.take(VoiceSpeed(line), 0)

    def run(self, seconds):
        for _ in range(round(seconds * 100)):
            self.answers += [(self.now_s, answer) for answer in self.speaker.advance(self.now_s)]
            while self.orders:
                self.obey(self.orders.pop(0))
            self.now_s += 0.01
            while self.due and self.due[0][0] <= self.now_s:
                self.speaker.take(self.due.pop(0)[1], self.now_s)
        return self

    def obey(self, order):
        if isinstance(order, Synthesise):
            self.batches.append(order.text)
            samples = np.full(len(order.text.split()) * RATE // 2, 0.2, "f")
            self.due.append(
                (
                    self.now_s + LINE[0] * len(order.text) + LINE[1],
                    Synthesised(order.number, samples, RATE, 0),
                )
            )
        elif isinstance(order, Speak):
            start_s = max(self.free_s, self.now_s + OUTPUT_DELAY_S)
            self.free_s = start_s + len(order.samples) / RATE
            self.played.append((start_s, self.free_s))
            self.speaker.take(SpeechScheduled(order.number, start_s), self.now_s)
        elif isinstance(order, StopSpeaking):
            self.free_s = 0
            self.played.append("stop")

    def say(self, text):
        self.speaker.say(text, self.now_s)
        return self

    @property
    def said(self):
        return " ".join(answer.text for _, answer in self.answers if isinstance(answer, Said))

    @property
    def ended_s(self):
        return [at_s for at_s, answer in self.answers if isinstance(answer, SpeechEnded)]


LONG = "Good, that was much steadier than before, and you kept going. Now try it with less help. Ready?"


def test_the_first_batch_is_short_and_later_ones_grow_without_a_gap():
    stage = Stage().say(LONG).run(15)
    assert stage.batches[0] == "Good," and len(stage.batches[-1]) > 30
    assert stage.said == LONG
    assert (
        max(after[0] - before[1] for before, after in zip(stage.played, stage.played[1:], strict=False))
        < 0.01
    )


def test_a_slower_voice_gets_shorter_batches():
    waiting = phrases(LONG)
    assert next_batch(waiting, 2, (0.03, 0.1)).words < next_batch(waiting, 2, (0.005, 0.1)).words


def test_with_audio_to_spare_it_waits_for_the_rest_of_the_sentence():
    stage = Stage().say("One two three four five six.").run(0.5).say("Then,").run(0.5).say("the rest.").run(9)
    assert stage.batches == ["One two three four five six.", "Then, the rest."]


def test_speech_ends_when_its_last_word_leaves_the_speaker():
    stage = Stage().say("Here we go.").run(3)
    assert stage.ended_s == [pytest.approx(stage.played[0][0] + 1.5, abs=0.011)]


def test_cut_off_it_reports_what_was_heard_and_plays_nothing_late():
    stage = Stage().say("Aaa bbb ccc ddd eee fff. Never heard, nor is this long tail.").run(0.4)
    stage.run(stage.played[0][0] + 1.6 - stage.now_s)
    assert stage.speaker.caption(stage.now_s) == ("Aaa bbb ccc ddd eee fff.", "Aaa bbb ccc")
    assert stage.speaker.lips.opening(stage.now_s) > 0.5
    stage.say("Nor this.").run(0.01).speaker.cut_off(stage.now_s)
    assert stage.speaker.lips.opening(stage.now_s) == 0
    assert stage.run(9).said == "Aaa bbb ccc" and stage.played[-1] == "stop" and len(stage.ended_s) == 1


def test_after_a_cough_it_goes_back_a_little_and_says_everything():
    stage = Stage().say("Aaa bbb ccc ddd eee fff.").run(2.5)
    stage.speaker.hold(True, stage.now_s)
    assert stage.run(5).ended_s == [] and stage.played[-1] == "stop"
    stage.speaker.hold(False, stage.now_s)
    assert stage.run(5).said == "Aaa bbb ccc ddd eee fff."
    start_s, end_s = stage.played[-1]
    assert 1.3 < end_s - start_s < 2.7


def test_with_no_voice_or_a_lost_one_the_text_is_shown():
    stage = Stage(line=None).say("Hello.")
    assert stage.run(4).said == "" and stage.run(2).said == "Hello."
    stage = Stage().say(LONG).run(0.02)
    stage.speaker.take(VoiceSpeed(None), stage.now_s)
    assert stage.run(0.02).said == LONG and stage.run(3).ended_s and not stage.played


@given(st.lists(st.sampled_from(["a", "bb", " ", " and ", ", ", ".", "。", "—", "3.5", '"'])))
def test_phrases_lose_no_word_and_split_none(pieces):
    assert " ".join(phrases("".join(pieces))).split() == "".join(pieces).split()


def test_the_synthesis_time_is_learned_and_kept_for_each_voice(tmp_path):
    times = SynthesisTime(tmp_path / "times.json")
    for characters in [10, 120, 60, 25, 90] * 30:
        times.learn("slow", characters, 0.02 * characters + 0.5)
    later = SynthesisTime(tmp_path / "times.json")
    assert later.line("slow") == pytest.approx((0.02, 0.5), rel=0.1)
    assert later.line("other") == SynthesisTime(tmp_path / "none").line("other")


@pytest.mark.parametrize(
    "stored", ["", "[]", '{"version": 1, "voices": {"v": {"base_s": "x"}}}', '{"version": "1"}']
)
def test_damaged_times_are_learned_again(tmp_path, stored):
    (path := tmp_path / "times.json").write_text(stored)
    SynthesisTime(path).learn("v", 50, 1)
    assert json.loads(path.read_text())["voices"]["v"]["base_s"] > 0


def test_times_of_version_1_open_and_later_ones_are_left_alone(tmp_path):
    (path := tmp_path / "times.json").write_text(
        '{"version": 1, "voices": {"v": {"seconds_per_100_characters": 2, "base_s": 0.3}}}'
    )
    assert SynthesisTime(path).line("v") == (0.02, 0.3)
    path.write_text('{"version": 2}')
    SynthesisTime(path).learn("v", 50, 1)
    assert path.read_text() == '{"version": 2}'
