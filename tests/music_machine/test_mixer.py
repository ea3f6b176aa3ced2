import numpy as np
import pytest

from music_machine.audio.clock import SampleClock
from music_machine.audio.mixer import Mixer
from music_machine.instruments.messages import Breath, NoteOff, NoteOn
from music_machine.instruments.tones import RECORDER, Tone
from music_machine.judging.passage import Click
from music_machine.state import CHANNELS, Level
from tests.support.takes import state_of, tune

RATE = 44_100


def render(mixer, seconds, block=256):
    frames = round(seconds * RATE)
    return np.concatenate([mixer.render(block) for _ in range(-(-frames // block))])[:frames]


def loudness(samples):
    return np.sqrt(np.mean(samples**2))


def frequency(samples):
    return np.abs(np.fft.rfft(samples * np.hanning(len(samples)), 10 * RATE)).argmax() / 10


def sound_on(mixer, channel):
    if channel == "flute":
        mixer.play(NoteOn(0, 69))
    elif channel == "reference":
        mixer.schedule_tones(0.1, [Tone(0, 2, 69, 80, RECORDER)])
    elif channel == "metronome":
        mixer.schedule_metronome(0.1, [Click(0, 1)])
    else:
        mixer.speak(
            0.5 * np.sin(np.arange(16_000, dtype=np.float32) * (2 * np.pi * 440 / 16_000)), 16_000, id
        )
    return mixer


def test_clicks_start_on_their_exact_sample_after_ten_minutes():
    clicks = [c for c in state_of(tune("C4|" * 190, tempo=73)).passage().metronome() if c.at_s > 600]
    mixer = Mixer(RATE)
    mixer.position = 600 * RATE
    mixer.schedule_metronome(0, clicks)
    sounding = np.flatnonzero(render(mixer, 3)) + 600 * RATE
    onsets = sounding[np.diff(sounding, prepend=0) > 100]
    assert list(onsets) == [round(beat * 60 / 73 * RATE) for beat in (731, 732, 733)]


@pytest.mark.parametrize("channel", ["reference", "metronome", "speech"])
def test_block_size_does_not_change_the_sound(channel):
    assert np.array_equal(*(render(sound_on(Mixer(RATE), channel), 0.5, block) for block in (64, 1000)))


@pytest.mark.parametrize("channel", ["flute", "reference", "speech"])
def test_in_tune(channel):
    assert frequency(render(sound_on(Mixer(RATE), channel), 1)) == pytest.approx(440, abs=0.3)


@pytest.mark.parametrize("channel", CHANNELS)
def test_each_channel_has_its_own_volume_and_mute(channel):
    def heard(own, others):
        mixer = Mixer(RATE)
        mixer.set_levels(dict.fromkeys(CHANNELS, others) | {channel: own})
        mixer.render(256)
        return loudness(render(sound_on(mixer, channel), 0.3))

    full = heard(Level(1), Level(1))
    assert heard(Level(1), Level(1, muted=True)) == full > 0.01
    assert heard(Level(0.5), Level(1)) == pytest.approx(full / 4, rel=0.01)
    assert heard(Level(1, muted=True), Level(1)) == 0


def test_the_flute_follows_the_breath_and_falls_silent():
    mixer = sound_on(Mixer(RATE), "flute")
    levels = []
    for playing in (Breath(0, 1.0), Breath(0, 0.25), NoteOff(0, 69)):
        mixer.play(playing)
        levels.append(loudness(render(mixer, 0.4)[-4000:]))
    assert 4 < levels[0] / levels[1] < 6 and levels[2] == 0


def test_a_repeated_note_is_tongued():
    mixer = sound_on(Mixer(RATE), "flute")
    steady = loudness(render(mixer, 0.2)[-1000:])
    mixer.play(NoteOff(0, 69))
    mixer.play(NoteOn(0, 69))
    levels = [loudness(part) for part in np.split(render(mixer, 0.1)[:4400], 44)]
    assert min(levels) < steady / 3 and levels[-1] > 0.9 * steady


@pytest.mark.parametrize("channel", ["reference", "speech"])
def test_silencing_drops_what_was_scheduled(channel):
    mixer = sound_on(Mixer(RATE), channel)
    render(mixer, 0.3)
    mixer.silence(channel)
    assert mixer.render(256).any() and not render(mixer, 1).any()


def test_the_clock_goes_by_the_promptest_callback():
    clock = SampleClock(0)
    for musical_s, system_s in ((5.0, 100.003), (5.005, 100.005), (5.01, 100.019)):
        clock.mark(musical_s, system_s)
    assert clock.offset_s == pytest.approx(-95)


def test_the_clock_gives_back_a_dropped_block_gradually():
    clock, offsets_s, block_s = SampleClock(0.0), [], 256 / 48_000
    for block in range(300):
        clock.mark(block * block_s, (block + (block >= 100)) * block_s)
        offsets_s.append(clock.offset_s)
    assert offsets_s[-1] == pytest.approx(-block_s) and abs(np.diff(offsets_s)).max() < 0.0002
