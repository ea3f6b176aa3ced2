"""Aligns a recording of any instruments to its score, by dynamic time warping on pitch classes."""

from collections.abc import Iterable

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft, ndimage

from music_machine.following.backing import RATE, Backing
from music_machine.listening.spectra import Floats
from songs.errors import BadInput
from songs.score import Score

LONGEST_BACKING_S = 20 * 60
_COARSE_RATE, _WINDOW, _FINEST_HOP, _MOST_FRAMES = 11_025, 2048, 256, 9000
_PARTIALS = ((0, 1.0), (7, 0.3), (4, 0.1))
_ONSET_WEIGHT, _ONSET_FADES_S = 1.0, 0.09
_OFF_DIAGONAL = 0.12
_LEAST_LIKENESS = 0.55
_SILENT_SHARE = 1e-4


def aligned(score: Score, pieces: Iterable[Floats]) -> Backing:
    """The sound is at the backing's rate. It may have silence at its ends, but no cuts or added bars."""
    kept, coarse, resampler = [], [], soxr.ResampleStream(RATE, _COARSE_RATE, 1)
    for piece in pieces:
        kept.append((piece.clip(-1, 1) * 32767).astype(np.int16))
        coarse.append(resampler.resample_chunk(piece))
    samples, sound = np.concatenate(kept), np.concatenate(coarse)
    hop = max(_FINEST_HOP, len(sound) // _MOST_FRAMES)
    hop_s = hop / _COARSE_RATE
    heard, loudness = _features_of_sound(sound, hop)
    sounding = np.flatnonzero(loudness > _SILENT_SHARE * loudness.max())
    length_s = score.seconds_at(max(note.end_quarters for note in score.notes))
    if len(sounding) * hop_s < min(2.0, length_s / 4):
        raise BadInput("It is silent, or far too short. Choose a recording of the whole piece.")
    first_s = score.seconds_at(score.notes[0].start_quarters)
    step_s = (length_s - first_s) / (sounding[-1] - sounding[0] + 1)
    written = _features_of_score(score, first_s, step_s, int((length_s - first_s) / step_s), hop_s)
    frames = _path(written, heard)
    if _likeness(written[:, :12], heard[frames, :12]) < _LEAST_LIKENESS:
        raise BadInput(
            "It does not fit the score. Choose a recording of this piece, in its key and with its repeats."
        )
    onsets_s = np.unique([*(score.seconds_at(note.start_quarters) for note in score.notes), length_s])
    recorded_s = np.interp(onsets_s, first_s + step_s * np.arange(len(frames)), frames * hop_s)
    recorded_s[-1] = max(recorded_s[-1], sounding[-1] * hop_s)
    peak = max(1, int(samples.max()), -int(samples.min()))
    return Backing(
        onsets_s,
        recorded_s + 1e-3 * np.arange(len(onsets_s)) / len(onsets_s),
        samples * np.int16(32767 // peak),
    )


def _likeness(written: Floats, heard: Floats) -> float:
    """Of the changes of harmony, since any two pieces in one key are alike on the whole."""
    written, heard = (chroma - chroma.mean(axis=0) for chroma in (written, heard))
    return float((written * heard).sum() / (np.linalg.norm(written) * np.linalg.norm(heard) + 1e-9))


def _features_of_sound(sound: Floats, hop: int) -> tuple[Floats, Floats]:
    frames = sliding_window_view(np.pad(sound, _WINDOW // 2), _WINDOW)[::hop]
    pitches = 69 + 12 * np.log2(np.maximum(fft.rfftfreq(_WINDOW, 1 / _COARSE_RATE), 1) / 440)
    bank = np.maximum(0, 1 - abs(pitches[:, None] - np.arange(36, 108)) / 0.8).astype(np.float32)
    taper = np.hanning(_WINDOW).astype(np.float32)
    powers = np.concatenate(
        [
            np.square(abs(fft.rfft(frames[first : first + 500] * taper))) @ bank
            for first in range(0, len(frames), 500)
        ]
    )
    loudness = powers.sum(axis=1)
    nearby = ndimage.maximum_filter1d(loudness, 100) + _SILENT_SHARE * loudness.max() + 1e-12
    levels = np.log1p(300 * powers / nearby[:, None])
    rises = np.maximum(np.diff(levels, axis=0, append=levels[-1:]), 0)
    # The window sees a note coming, so its sharpest rise is a little early.
    lead = round(_WINDOW / 8 / hop)
    rises = np.roll(rises * (rises >= ndimage.maximum_filter1d(rises, 5, axis=0)), lead, axis=0)
    chroma, onsets = (values.reshape(len(values), -1, 12).sum(axis=1) for values in (levels, rises))
    return _joined(chroma, onsets, hop / _COARSE_RATE), loudness


def _features_of_score(score: Score, first_s: float, step_s: float, count: int, hop_s: float) -> Floats:
    chroma, onsets = np.zeros((2, count, 12), np.float32)
    for note in score.notes:
        first, last = (
            round((score.seconds_at(at) - first_s) / step_s)
            for at in (note.start_quarters, note.end_quarters)
        )
        first = min(first, count - 1)
        fading = 0.4 + 0.6 * np.exp(-hop_s * np.arange(max(first + 1, min(last + 2, count)) - first))
        for interval, weight in _PARTIALS:
            chroma[first : first + len(fading), (note.pitch + interval) % 12] += weight * fading
            onsets[first, (note.pitch + interval) % 12] += weight
    return _joined(chroma, onsets, hop_s)


def _joined(chroma: Floats, onsets: Floats, hop_s: float) -> Floats:
    chroma = (chroma + 0.02) / np.linalg.norm(chroma + 0.02, axis=1, keepdims=True)
    strength = np.linalg.norm(onsets, axis=1)
    onsets = (
        onsets / (ndimage.maximum_filter1d(strength, round(1 / hop_s)) + 0.1 * strength.max() + 1e-9)[:, None]
    )
    for frame in range(1, len(onsets)):
        onsets[frame] = np.maximum(onsets[frame], onsets[frame - 1] * np.exp(-hop_s / _ONSET_FADES_S))
    return np.concatenate([chroma, _ONSET_WEIGHT * onsets], axis=1, dtype=np.float32)


def _path(written: Floats, heard: Floats) -> NDArray[np.intp]:
    """The recording's frame for each of the score's. It may stand still, or go up to four times as fast."""
    steps = np.arange(5)
    tolls = (_OFF_DIAGONAL * abs(steps - 1)).astype(np.float32)[:, None]
    totals = np.zeros(len(heard), np.float32)
    options = np.full((len(steps), len(heard)), np.inf, np.float32)
    moves = np.zeros((len(written), len(heard)), np.int8)
    heard_squares = np.square(heard).sum(axis=1)
    for frame, features in enumerate(written):
        for step in steps[: len(heard)]:
            options[step, step:] = totals[: len(heard) - step]
        moves[frame] = (priced := options + tolls).argmin(axis=0)
        distances = np.sqrt(np.maximum(0, heard_squares - 2 * heard @ features + features @ features))
        totals = priced.min(axis=0) + distances
    path = np.zeros(len(written), np.intp)
    place = int(totals.argmin())
    for frame in reversed(range(len(written))):
        path[frame] = place
        place -= int(moves[frame, place])
    return path
