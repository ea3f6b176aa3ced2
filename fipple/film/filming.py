"""Puts a film's picture and sound together."""

import math
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from pygame import Surface

from fipple import terminal
from fipple.film.cut import Cut
from fipple.film.encoding import Format, write_animation, write_film
from fipple.film.music import Music
from fipple.film.picture import Picture, off_screen
from fipple.film.speech import RATE, Speech
from fipple.stage import fonts
from manager.replay.reel import Reel
from manager.voice.speaking.synthesiser import Synthesiser
from music_machine.audio.mixer import gain_at
from music_machine.audio.timbres.bank import Bank
from music_machine.audio.voices import Samples
from music_machine.state import Level
from songs.outputs import unwritable, write_output

_FADE_S = 0.005
_PALETTE_SAMPLES = 60
_COPIED_AT_ONCE = 2**20


@dataclass(frozen=True)
class Film:
    reel: Reel
    cut: Cut
    kind: Format
    height: int
    bank: Bank
    voice: Synthesiser | None = None
    kept_in: Path | None = None
    """As in `Speech`."""

    @property
    def size(self) -> tuple[int, int]:
        return self.height * 16 // 9, self.height

    @property
    def frame_count(self) -> int:
        return max(1, math.ceil(round(self.cut.length_s * self.kind.frames_per_s, 6)))


def make_film(film: Film, path: Path, progress: Callable[[float], None]) -> None:
    """A container is finished by going back over it, so it is made in a file of its own first."""
    try:
        with tempfile.TemporaryDirectory(prefix="fipple-") as folder, off_screen():
            _warn_of_missing_letters(film.reel)
            draft = Path(folder, "film")
            speech = Speech(film.reel, film.cut, film.voice, film.kept_in, terminal.remark)
            pictures = _pictures(film, speech, progress)
            if film.kind.sound_codec:
                write_film(draft, film.kind, film.size, zip(pictures, _sounds(film, speech), strict=True))
            else:
                write_animation(draft, film.kind, film.size, _samples_of_colours(film), pictures)
            with draft.open("rb") as file:
                write_output(path, iter(partial(file.read, _COPIED_AT_ONCE), b""), terminal.remark)
    except OSError as error:
        raise unwritable(Path(tempfile.gettempdir()), error) from error


def _pictures(film: Film, speech: Speech, progress: Callable[[float], None]) -> Iterator[Surface]:
    """Each shows the middle of its time, so that nothing is seen over half a frame from its sound."""
    picture = Picture(film.reel, film.cut, film.size, speech)
    for number in range(film.frame_count):
        yield picture.at(film.cut.from_s + (number + 0.5) / film.kind.frames_per_s)
        progress((number + 1) / film.frame_count)


def _sounds(film: Film, speech: Speech) -> Iterator[Samples]:
    music = Music(film.reel, film.cut, film.bank, terminal.remark)
    count, first = RATE // film.kind.frames_per_s, round(film.cut.from_s * RATE)
    fade_in = np.minimum(1, np.arange(count, dtype=np.float32) / (_FADE_S * RATE))
    for number in range(film.frame_count):
        block = music.render(count) + gain_at("speech", Level()) * speech.sound(first + number * count, count)
        if number == 0:
            block *= fade_in
        if number == film.frame_count - 1:
            block *= fade_in[::-1]
        yield np.asarray(block.clip(-1, 1), np.float32)


def _samples_of_colours(film: Film) -> Iterator[Surface]:
    cut = film.cut
    picture = Picture(film.reel, cut, film.size, Speech(film.reel, cut, None, None, terminal.remark))
    for now_s in np.linspace(cut.from_s, cut.to_s, min(film.frame_count, _PALETTE_SAMPLES)):
        yield picture.at(float(now_s))


def _warn_of_missing_letters(reel: Reel) -> None:
    words = (reel.state.song.title, reel.learner, *(line.text for line in reel.utterances))
    if any(map(fonts.lacks_glyphs, words)):
        terminal.remark(fonts.NO_CJK_FONT)
