"""What is said in a film: its captions, the teacher's voice, and the learner's where it was kept."""

import math
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import soxr

from fipple.film.cut import Cut
from manager.replay.reel import Reel
from manager.replay.talk import Speaker, Utterance
from manager.reply.phrases import SENTENCE_END, phrases
from manager.voice.speaking.clip import pause_after_s, tidied
from manager.voice.speaking.pace import at_speed
from manager.voice.speaking.speaker import Synthesise
from manager.voice.speaking.synthesiser import Synthesiser
from music_machine import events
from music_machine.audio.voices import Samples
from music_machine.listening.sound_file import read_sound
from music_machine.robot.face import Lips
from songs.errors import BadInput

RATE = 48_000
_LONGEST_CAPTION = 130
_LINGERS_S = 1.2
_GAP_S = 0.15
_SAME_SENTENCE_WITHIN_S = 1.0
_FASTEST = 3.0
_AUDIBLE = 0.005
_LONGEST_KEPT_S = 120
_KEPT_BEGINS_EARLY_S = 1.0
_SILENCE = np.zeros(0, np.float32)


@dataclass(frozen=True)
class Caption:
    speaker: Speaker
    text: str
    start_s: float
    end_s: float


class Speech:
    """Voices each line as the film comes to it, so that a cut costs only its own lines. Time only advances.

    `kept_in` is where to look for a learner's audio that has been moved. With None, none is used.
    """

    def __init__(
        self,
        reel: Reel,
        cut: Cut,
        voice: Synthesiser | None,
        kept_in: Path | None,
        tell: Callable[[str], None],
    ) -> None:
        self.lips = Lips()
        self._voice, self._kept_in, self._tell = voice, kept_in, tell
        self._coming = deque(
            (line, room_s)
            for line, room_s in _with_room(reel)
            if line.start_s + room_s + _LINGERS_S > cut.from_s
        )
        self._captions: list[Caption] = []
        self._clips: list[tuple[int, Samples]] = []
        self._told = False

    def caption_at(self, now_s: float) -> Caption | None:
        self._advance(now_s)
        begun = [caption for caption in self._captions if caption.start_s <= now_s]
        return max(begun, key=lambda caption: caption.start_s, default=None)

    def sound(self, first: int, count: int) -> Samples:
        """`first` counts samples from the reel's beginning."""
        self._advance(first / RATE, count / RATE)
        block = np.zeros(count, np.float32)
        self._clips = [(start, clip) for start, clip in self._clips if start + len(clip) > first]
        for start, clip in self._clips:
            if start < first + count:
                part = clip[max(0, first - start) : first + count - start]
                block[max(0, start - first) :][: len(part)] += part
        return block

    def _advance(self, now_s: float, ahead_s: float = 0.0) -> None:
        while self._coming and self._coming[0][0].start_s <= now_s + ahead_s + _KEPT_BEGINS_EARLY_S:
            line, room_s = self._coming.popleft()
            if line.speaker == "teacher":
                self._add_teacher(line, room_s, now_s)
            else:
                self._add_learner(line)
        self._captions = [caption for caption in self._captions if caption.end_s + _LINGERS_S > now_s]

    def _add_teacher(self, line: Utterance, room_s: float, now_s: float) -> None:
        texts = captions_of(line.text)
        clips = [self._voiced(text) for text in texts]
        if not any(map(len, clips)):
            self._add_captions(line, texts, [len(text) for text in texts], line.end_s - line.start_s)
            return
        pauses = [*(round(pause_after_s(text) * RATE) for text in texts[:-1]), 0]
        clips = [np.pad(clip, (0, pause)) for clip, pause in zip(clips, pauses, strict=True)]
        sound = np.concatenate(clips)
        # A slower voice than the reel allows for must not run into the next line, or the music.
        speed = min(_FASTEST, max(line.speed, len(sound) / RATE / room_s))
        sound = at_speed(sound, RATE, speed)
        self._clips.append((round(line.start_s * RATE), sound))
        self.lips.follow(line.start_s, sound, RATE, now_s)
        self._add_captions(line, texts, [len(clip) for clip in clips], len(sound) / RATE, sound)

    def _add_learner(self, line: Utterance) -> None:
        if len(sound := self._kept(line.kept_audio)):
            self._clips.append((round(line.end_s * RATE) - len(sound), sound))
        texts = captions_of(line.text, by_sentence=False)
        self._add_captions(line, texts, [len(text) for text in texts], line.end_s - line.start_s)

    def _add_captions(
        self,
        line: Utterance,
        texts: list[str],
        weights: list[int],
        length_s: float,
        sound: Samples = _SILENCE,
    ) -> None:
        """Each waits for the hush with which its part of the sound begins."""
        start_s = line.start_s
        for text, weight in zip(texts, weights, strict=True):
            end_s = start_s + length_s * weight / sum(weights)
            part = sound[round((start_s - line.start_s) * RATE) : round((end_s - line.start_s) * RATE)]
            hush_s = int(np.argmax(np.abs(part) > _AUDIBLE)) / RATE if len(part) else 0.0
            self._captions.append(Caption(line.speaker, text, start_s + hush_s, end_s))
            start_s = end_s

    def _voiced(self, text: str) -> Samples:
        clip = self._voice.synthesise(Synthesise(0, text)) if self._voice else None
        if not (clip and len(clip.samples)):
            return _SILENCE
        return np.asarray(soxr.resample(clip.samples, clip.rate, RATE), np.float32)

    def _kept(self, name: str) -> Samples:
        if not (name and self._kept_in):
            return _SILENCE
        path = Path(name)
        for place in (path, self._kept_in / path.name) if path.suffix == ".wav" else ():
            try:
                return tidied(np.concatenate([*read_sound(place, RATE, longest_s=_LONGEST_KEPT_S)]), RATE)
            except (BadInput, OSError, ValueError):
                continue
        if not self._told:
            self._told = True
            self._tell(
                f"The learner's kept audio, such as {path.name[:60]}, cannot be read, so there are only "
                "captions for it. Put the files beside the journal."
            )
        return _SILENCE


def captions_of(text: str, by_sentence: bool = True) -> list[str]:
    """Each fits on the screen, and is broken off between phrases where it can be."""
    captions = [""]
    for piece in _pieces(" ".join(text.split())):
        ended = by_sentence and SENTENCE_END.search(captions[-1])
        if ended or len(captions[-1]) + len(piece) >= _LONGEST_CAPTION:
            captions.append("")
        captions[-1] = f"{captions[-1]} {piece}".strip()
    return [caption for caption in captions if caption]


def _pieces(text: str) -> Iterator[str]:
    for phrase in phrases(text):
        for piece in [phrase] if len(phrase) <= _LONGEST_CAPTION else phrase.split():
            yield from (piece[at : at + _LONGEST_CAPTION] for at in range(0, len(piece), _LONGEST_CAPTION))


def _with_room(reel: Reel) -> Iterator[tuple[Utterance, float]]:
    """Each line, with the seconds that it has until the next thing that is heard."""
    lines = _whole_sentences(reel.utterances)
    music = (events.PracticeStarted, events.ReferenceStarted)
    music_s = [frame.at_s for frame in reel.frames if isinstance(frame.item, music)]
    starts_s = sorted([*music_s, *(line.start_s for line in lines), reel.length_s, math.inf])
    for line in lines:
        next_s = starts_s[bisect_right(starts_s, line.start_s)]
        yield line, max(_GAP_S, line.end_s - line.start_s, next_s - _GAP_S - line.start_s)


def _whole_sentences(lines: list[Utterance]) -> list[Utterance]:
    """A journal has a sentence in the batches in which it was first voiced."""
    joined: list[Utterance] = []
    for line in lines:
        before = joined[-1] if joined else None
        if (
            before
            and before.speaker == line.speaker == "teacher"
            and not SENTENCE_END.search(before.text)
            and line.start_s - before.end_s < _SAME_SENTENCE_WITHIN_S
        ):
            joined[-1] = replace(before, text=f"{before.text} {line.text}", end_s=line.end_s)
        else:
            joined.append(line)
    return joined
