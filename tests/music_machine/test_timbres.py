from concurrent.futures import Future

import numpy as np
import pytest

from fipple.settings.soundfont import read_soundfont
from music_machine.audio.mixer import Mixer
from music_machine.audio.rendering import render_tones
from music_machine.audio.timbres.bank import Bank, bank_of
from music_machine.audio.timbres.shapes import shape_of
from music_machine.audio.timbres.soundfont import SoundFont
from music_machine.instruments.messages import NoteOff, NoteOn, Pedal
from music_machine.instruments.tones import DRUMS, FLUTE, PIANO, RECORDER, Tone, timbre_of
from songs.errors import BadInput
from songs.pitch import frequency_hz
from tests.support.soundfonts import square_wave_font

RATE = 44_100
VOICES = pytest.mark.parametrize("timbre", [PIANO, FLUTE, RECORDER])
KICK, HI_HAT, CRASH = 36, 42, 49


def sound_of(*tones, bank=None):
    return np.pad(render_tones(tones, RATE, bank), (0, 3 * RATE))


def level_db(sound, from_s, to_s):
    return 10 * np.log10(np.mean(sound[round(from_s * RATE) : round(to_s * RATE)] ** 2) + 1e-14)


def spectrum(sound, length_s=1.0):
    """Power, for every tenth of a hertz."""
    part = sound[: round(length_s * RATE)]
    return np.abs(np.fft.rfft(part * np.hanning(len(part)), 10 * RATE)) ** 2


def peak_hz(sound, near_hz):
    lowest = round(9.7 * near_hz)
    return (lowest + spectrum(sound)[lowest : round(10.3 * near_hz)].argmax()) / 10


def centre_hz(sound):
    power = np.sqrt(spectrum(np.pad(sound, (RATE // 4, 0)), 0.7))
    return np.average(np.arange(len(power)), weights=power) / 10


@VOICES
@pytest.mark.parametrize("pitch", [59, 70, 96])
def test_a_note_is_in_tune_and_ff_is_louder_and_brighter_than_pp(timbre, pitch):
    pp, ff = (sound_of(Tone(0, 1, pitch, velocity, timbre)) for velocity in (36, 112))
    assert 1200 * np.log2(peak_hz(pp, frequency_hz(pitch)) / frequency_hz(pitch)) == pytest.approx(0, abs=10)
    assert 15 <= level_db(ff, 0, 0.5) - level_db(pp, 0, 0.5) < 30
    halves = (np.split(spectrum(sound), [round(15 * frequency_hz(pitch))]) for sound in (pp, ff))
    overtones = [above.sum() / below.sum() for below, above in halves]
    assert overtones[1] > 1.5 * overtones[0]


@VOICES
def test_a_note_speaks_at_once_and_has_a_release(timbre):
    short, long = (sound_of(Tone(0, length_s, 67, 80, timbre)) for length_s in (0.2, 1))
    assert level_db(long, 0, 0.03) > level_db(long, 0.05, 0.2) - 12
    assert -12 < level_db(short, 0.2, 0.24) - level_db(long, 0.2, 0.24) < -1
    assert level_db(short, 0.55, 0.6) < level_db(long, 0.55, 0.6) - 35


def test_the_pianos_strings_are_stiff_and_its_treble_dies_first():
    bass, treble = (sound_of(Tone(0, 3, pitch)) for pitch in (45, 84))
    assert 1.002 < peak_hz(bass, 1100) / 1100 < 1.02
    fall_db = [level_db(sound, 0, 0.1) - level_db(sound, 1, 1.1) for sound in (bass, treble)]
    assert 3 < fall_db[0] < fall_db[1] - 8


@pytest.mark.parametrize("timbre", [FLUTE, RECORDER])
def test_a_long_wind_note_holds_its_level_with_no_click_at_the_loop(timbre):
    sound = sound_of(Tone(0, 7, 61, 36, timbre))
    assert np.ptp([level_db(sound, at_s, at_s + 0.4) for at_s in np.arange(0.5, 6.5, 0.4)]) < 2
    bends = np.abs(np.diff(sound[: 7 * RATE], 2))
    assert bends[2 * RATE :].max() < 1.2 * bends[RATE // 2 : 2 * RATE].max()


@pytest.mark.parametrize("timbre", [FLUTE, RECORDER])
def test_a_slurred_note_has_no_fresh_attack_and_a_note_can_swell(timbre):
    tongued, slurred = (sound_of(Tone(0, 1, 62, 80, timbre, slurred)) for slurred in (False, True))
    assert level_db(slurred, 0.02, 0.04) == pytest.approx(level_db(slurred, 0.5, 1), abs=2)
    assert level_db(tongued, 0.01, 0.03) < level_db(slurred, 0.01, 0.03) - 1
    swelling = sound_of(Tone(0, 2, 62, 40, timbre, final_velocity=110))
    assert level_db(swelling, 1.8, 2) > level_db(swelling, 0.1, 0.3) + 10


def test_every_program_has_notes_and_a_band_has_its_own_sounds():
    assert all(shape_of(program, 60).levels_db.max() > -50 for program in range(128))
    strings, guitar = (sound_of(Tone(0, 3, 57, 80, program)) for program in (48, 25))
    assert level_db(strings, 2.5, 3) > level_db(strings, 0.3, 0.8) - 4
    assert level_db(guitar, 2.5, 3) < level_db(guitar, 0, 0.3) - 10
    kick, hi_hat, crash, none = (sound_of(Tone(0, 0.01, key, 90, DRUMS)) for key in (KICK, HI_HAT, CRASH, 5))
    assert spectrum(kick, 0.2).argmax() < 1500 and centre_hz(hi_hat) > 5000 and not none.any()
    assert level_db(crash, 0.8, 1) > level_db(crash, 0, 0.2) - 25


@pytest.mark.parametrize("timbre", [PIANO, FLUTE, 32, DRUMS])
def test_the_ends_of_midis_range_do_no_harm(timbre):
    sound = sound_of(*(Tone(0, 0.1, pitch, 127, timbre) for pitch in (0, 127)))
    assert np.isfinite(sound).all() and np.abs(sound).max() < 1


def test_the_loudest_chord_is_not_cut_off():
    sound = sound_of(*(Tone(0, 1, pitch, 127) for pitch in range(36, 84, 4)))
    assert 0.6 < np.abs(sound).max() < 1


def test_each_instrument_has_its_timbre():
    names = ("piano", "flute", "concert_flute", "alto_recorder", "whistle")
    assert list(map(timbre_of, names)) == [PIANO, FLUTE, FLUTE, RECORDER, RECORDER]


def test_a_key_sounds_as_a_scheduled_note_does_and_the_pedal_holds_many():
    mixer = Mixer(RATE)
    mixer.choose_instrument(PIANO)
    mixer.play(NoteOn(0, 48, 80 / 127))
    first = mixer.render(RATE // 2)
    assert np.allclose(first / 0.4, sound_of(Tone(0, 1, 48, 80))[: RATE // 2] / 0.35, atol=1e-5)
    mixer.play(Pedal(64, True))
    mixer.play(NoteOff(0, 48))
    for pitch in range(70, 86):
        mixer.play(NoteOn(0, pitch, 0.05))
        mixer.play(NoteOff(0, pitch))
    mixer.render(RATE // 2)
    assert level_db(mixer.render(RATE // 4), 0, 0.25) > level_db(first, 0, 0.25) - 20


def test_a_sound_device_never_waits_for_a_sample_and_the_note_then_begins_whole():
    class SlowBank(Bank):
        def sample(self, timbre, pitch):
            return coming

    coming, tone = Future(), Tone(0, 1, 60)
    mixer = Mixer(RATE, SlowBank(), waits=False)
    mixer.add_tone(tone)
    assert not mixer.render(256).any()
    coming.set_result(bank_of(None).sample(PIANO, 60).result())
    assert np.array_equal(mixer.render(256), sound_of(tone)[:256])


def test_a_soundfont_plays_what_it_has_and_the_model_plays_the_rest(tmp_path, monkeypatch):
    (path := tmp_path / "Flöte 1.sf2").write_bytes(square_wave_font(FLUTE))
    monkeypatch.setenv("FIPPLE_SOUNDFONT", str(path))
    bank = Bank(font := SoundFont(read_soundfont()))
    sound = sound_of(Tone(0, 10, 70, 80, FLUTE), bank=bank)
    hertz = frequency_hz(70)
    assert peak_hz(sound, hertz) == pytest.approx(hertz, abs=1)
    second, third = (spectrum(sound)[round(10 * n * hertz) - 30 :][:60].max() for n in (2, 3))
    assert third > 1000 * second
    assert np.ptp([level_db(sound, at_s, at_s + 0.05) for at_s in np.arange(0.5, 9.9, 0.05)]) < 1
    assert np.array_equal(sound_of(Tone(0, 1, 60), bank=bank), sound_of(Tone(0, 1, 60)))
    font.close()
    after = Tone(0, 1, 84, 80, FLUTE)
    assert np.array_equal(sound_of(after, bank=bank), sound_of(after))


@pytest.mark.parametrize(
    ("content", "says"),
    [(None, "does not exist"), (b"", "is no SoundFont"), (square_wave_font(0)[:3000], "is damaged")],
    ids=["absent", "empty", "cut short"],
)
def test_a_bad_soundfont_is_refused_in_one_line(content, says, tmp_path, monkeypatch):
    monkeypatch.setenv("FIPPLE_SOUNDFONT", str(path := tmp_path / "piano.sf2"))
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(BadInput, match=f"{says}.*or unset it"):
        read_soundfont()
