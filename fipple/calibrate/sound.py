"""The delay of sound: from when Fipple mixes it to the microphone, or to a key that is played with it."""

from collections.abc import Sequence
from statistics import median

import numpy as np
import soxr
from scipy import ndimage, signal

from fipple.calibrate.speakers import Speakers, play_beats
from fipple.calibrate.steps import Asker, Step
from fipple.settings.sound_delay import save_keys_delay, save_round_trip
from music_machine.audio import voices
from music_machine.audio.signals import Block
from music_machine.audio.voices import Samples
from songs.errors import BadInput

LONGEST_S = 0.65
SWEEPS, CLICKS, CLICKS_TO_GET_READY = 5, 20, 4
_RATE = 16_000
APART_S = 0.8
_SWEEP_S, _CLEAR_OF_THE_NOISE = 0.12, 8.0
_SWEEPS_AGREE_S, _TAPS_AGREE_S, _EARLIEST_TAP_S = 0.012, 0.06, -0.12
_TIME_TO_READ_S = 1.5
_CHIRPS = Step("The sound delay", f"Keep quiet for {SWEEPS} chirps.", "chirps", beats=SWEEPS)
_TAPPING, _PRESSING = (
    Step(
        "The sound delay",
        f"Listen to {CLICKS_TO_GET_READY} clicks. Then {how}, "
        f"exactly with the next {CLICKS - CLICKS_TO_GET_READY}.",
        "beats",
        beats=CLICKS,
        count_in=CLICKS_TO_GET_READY,
    )
    for how in (
        "tap the table by the microphone, or clap",
        "play any note on your MIDI instrument, or press Enter",
    )
)


def sweep(rate: int) -> Samples:
    seconds = np.arange(round(_SWEEP_S * rate)) / rate
    return np.asarray(
        signal.chirp(seconds, 400, _SWEEP_S, 5000) * signal.windows.tukey(len(seconds), 0.3), np.float32
    )


def measure_round_trip(asker: Asker, speakers: Speakers, blocks: list[Block], tap: bool) -> str:
    """Saves it, and says so. The microphone adds to `blocks`."""
    seconds = None
    if not tap:
        seconds = delay_of_sweeps(*_play(asker, speakers, blocks, _CHIRPS, sweep(speakers.rate)))
        if seconds is None:
            asker.say("The microphone did not hear them, as with headphones.")
    if tap := seconds is None:
        heard, mixed_s = _play(asker, speakers, blocks, _TAPPING, voices.click(speakers.rate, True))
        seconds = delay_of_taps(heard, mixed_s[CLICKS_TO_GET_READY:])
    if seconds is None:
        raise BadInput(
            "No steady tapping was heard. Turn the speakers or the microphone up, and run it again."
        )
    save_round_trip(seconds, "tapping" if tap else "sound")
    return f"Saved: the round trip takes {1000 * seconds:.0f} ms. Measure again if you change devices."


def measure_keys(asker: Asker, speakers: Speakers, pressed_s: list[float]) -> str:
    """Likewise, from mixing a click to the press that goes with it. The keys add to `pressed_s`."""
    asker.show(_PRESSING)
    asker.wait(_TIME_TO_READ_S)
    due_s = play_beats(asker, speakers, _PRESSING, voices.click(speakers.rate, True), APART_S, False)
    mixed_s = [at_s - speakers.delay_s for at_s in due_s[CLICKS_TO_GET_READY:]]
    if (seconds := delay_of_presses(pressed_s.copy(), mixed_s)) is None:
        raise BadInput("No steady playing came in. Play one note with each click, and run it again.")
    save_keys_delay(seconds)
    return f"Saved: you hear the sound {1000 * seconds:.0f} ms late. Measure again if you change devices."


def _play(
    asker: Asker, speakers: Speakers, arriving: list[Block], step: Step, sound: Samples
) -> tuple[Samples, list[float]]:
    """What was heard, and the times within it at which each sound was mixed."""
    asker.show(step)
    asker.wait(_TIME_TO_READ_S if step.count_in else 0.0)
    arriving.clear()
    due_s = play_beats(asker, speakers, step, sound, APART_S, False)
    if not (blocks := arriving.copy()):
        return np.zeros(0, np.float32), []
    lengths_s = np.cumsum([0.0, *(len(block.samples) / block.rate for block in blocks[:-1])])
    origins_s = np.array([block.at_s for block in blocks]) - lengths_s
    # A stamp can be late but never early, and a dropped block moves all that follow.
    origins_s = ndimage.minimum_filter1d(origins_s, 41)
    heard = soxr.resample(np.concatenate([block.samples for block in blocks]), blocks[0].rate, _RATE)
    stamps_s = [block.at_s for block in blocks]
    return heard, [at_s - speakers.delay_s - float(np.interp(at_s, stamps_s, origins_s)) for at_s in due_s]


def delay_of_sweeps(heard: Samples, mixed_s: Sequence[float]) -> float | None:
    delays_s = []
    for at_s in mixed_s:
        piece = heard[max(0, round(at_s * _RATE)) : round((at_s + LONGEST_S + _SWEEP_S) * _RATE)]
        if len(piece) > 2 * _SWEEP_S * _RATE:
            likeness = abs(signal.hilbert(signal.correlate(piece, sweep(_RATE), "valid")))
            if likeness.max() > _CLEAR_OF_THE_NOISE * np.median(likeness) + 1e-4:
                # The direct sound comes first, though a reflection may be louder.
                delays_s.append(float(np.argmax(likeness > 0.6 * likeness.max())) / _RATE)
    return _agreed(delays_s, len(mixed_s), _SWEEPS_AGREE_S)


def delay_of_taps(heard: Samples, mixed_s: Sequence[float]) -> float | None:
    delays_s = []
    for at_s in mixed_s:
        first = max(0, round((at_s + _EARLIEST_TAP_S) * _RATE))
        level = ndimage.uniform_filter1d(abs(np.diff(heard[first : round((at_s + LONGEST_S) * _RATE)])), 32)
        if len(level) and level.max() > _CLEAR_OF_THE_NOISE / 2 * np.median(level) + 1e-4:
            delays_s.append((first + float(np.argmax(level > 0.5 * level.max()))) / _RATE - at_s)
    return _agreed(delays_s, len(mixed_s), _TAPS_AGREE_S)


def delay_of_presses(pressed_s: Sequence[float], mixed_s: Sequence[float]) -> float | None:
    """Of keys, whose times are known."""
    lags_s = (
        [press_s - at_s for press_s in pressed_s if _EARLIEST_TAP_S <= press_s - at_s <= LONGEST_S]
        for at_s in mixed_s
    )
    return _agreed([min(near_s) for near_s in lags_s if near_s], len(mixed_s), _TAPS_AGREE_S)


def _agreed(delays_s: list[float], tries: int, within_s: float) -> float | None:
    near_s = [delay_s for delay_s in delays_s if abs(delay_s - median(delays_s)) <= within_s]
    return (
        round(min(LONGEST_S, max(0.0, median(near_s))), 4) if near_s and len(near_s) >= 0.6 * tries else None
    )
