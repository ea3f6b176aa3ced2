"""The process that turns a SoundFont's notes into samples. It is sent the file's path, and then notes."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from music_machine.audio.timbres.sample import RATE, Sample, layers_of
from music_machine.audio.timbres.soundfont_file import SoundFontFile
from music_machine.audio.timbres.soundfont_note import held_note
from music_machine.instruments.tones import PIANO, Timbre
from music_machine.processes.child import join_parent
from songs.pitch import frequency_hz

Floats = NDArray[np.float32]

_SOFT, _LOUD = 48, 100
_HELD_S = 8
_LOOP_FROM, _LOOP, _JOIN = 2 * RATE, 2 * RATE, RATE // 10
_PIANO_LEVEL = 0.28
"""That of the model's middle C."""


def _levels(sound: Floats) -> Floats:
    """For each tenth of a second."""
    return np.asarray(np.sqrt(np.square(sound).reshape(-1, RATE // 10).mean(axis=1)))


def _looped(sounds: Floats) -> Floats:
    """Cut where the waves are most like those at the loop's start, and faded into them."""
    lead_in = sounds[:, _LOOP_FROM - _JOIN : _LOOP_FROM]
    likeness = sum(
        np.correlate(sound[_LOOP_FROM + _LOOP - _JOIN :][: 3 * _JOIN], its_lead_in)
        for sound, its_lead_in in zip(sounds, lead_in, strict=True)
    )
    looped = sounds[:, : _LOOP_FROM + _LOOP + int(np.argmax(likeness))].copy()
    looped[:, -_JOIN:] += np.linspace(0, 1, _JOIN, dtype=np.float32) * (lead_in - looped[:, -_JOIN:])
    return looped


def _sample(font: SoundFontFile, timbre: Timbre, pitch: int, piano_level: float) -> Sample | None:
    soft, loud = (held_note(font, timbre, pitch, velocity, _HELD_S) for velocity in (_SOFT, _LOUD))
    levels = _levels(loud)
    if not levels.any():
        return None
    soft = soft * levels.max() / _levels(soft).max() if soft.any() else loud
    sounds = np.stack([soft, loud]) * np.float32(_PIANO_LEVEL / (piano_level or levels.max()))
    if levels[-20:].mean() > max(0.7 * levels[20:40].mean(), 0.1 * levels.max()):
        return Sample(layers_of(*_looped(sounds)), frequency_hz(pitch), _LOOP_FROM, blends=False)
    sounds = sounds[:, : (np.flatnonzero(levels > 0.002 * levels.max())[-1] + 2) * RATE // 10]
    sounds *= np.minimum(1, np.linspace(5, 0, sounds.shape[1], dtype=np.float32))
    return Sample(layers_of(*sounds), frequency_hz(pitch), blends=False)


def main() -> None:
    sender, questions = join_parent()
    path = next(questions)
    assert isinstance(path, Path)
    font = SoundFontFile(path)
    piano_level = float(_levels(held_note(font, PIANO, 60, _LOUD, _HELD_S)).max())
    sender.send(True)
    for question in questions:
        assert isinstance(question, tuple)
        sender.send(_sample(font, question[0], question[1], piano_level) or "absent")


if __name__ == "__main__":
    main()
