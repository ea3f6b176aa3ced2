import numpy as np
import pytest

from fipple.studio.live.sound import rows_of
from music_machine.audio.rendering import render_tones
from music_machine.instruments.tones import DRUMS, FLUTE, PIANO, RECORDER, Tone
from music_machine.state import Level
from tests.support.web import chromium, new_page, sign_in

RATE, SECONDS = 48_000, 4
RENDER = """async ([rows, rate, seconds, volume]) => {
  const { Note, roundedOff } = await import("/pages/sound/sampler.js");
  const context = new OfflineAudioContext(1, rate * seconds, rate);
  const bus = new GainNode(context, { gain: volume });
  bus.connect(roundedOff(context.destination));
  await Promise.all(rows.map(([at, pitch, length, velocity, timbre, slurred, finalVelocity]) =>
    new Note(bus, { pitch, velocity, timbre, slurred, finalVelocity }, at, length).begun));
  return (await context.startRendering()).getChannelData(0).join();
}"""
PEDAL = """async () => {
  const { Keys, sampleOf } = await import("/pages/sound/sampler.js");
  const context = new OfflineAudioContext(1, 96000, 48000), keys = new Keys();
  keys.press(context.destination, { pitch: 48, velocity: 80, timbre: 0 });
  await sampleOf(0, 48);
  const when = (at, act) => context.suspend(at).then(() => (act(), context.resume()));
  when(0.1, () => (keys.pedal(true), keys.lift(48)));
  when(1, () => keys.pedal(false));
  const sound = (await context.startRendering()).getChannelData(0);
  return [0.9, 1.8].map((at) => Math.max(...sound.subarray(at * 48000, (at + 0.05) * 48000)));
}"""


def test_a_browser_makes_the_same_sound_as_the_stage(need, studio, enrol):
    need("chromium")
    tones = [
        Tone(0, 0.5, 49, 110, PIANO),
        Tone(0.5, 0.1, 71, 40, PIANO),
        Tone(0, 3.5, 74, 50, FLUTE, final_velocity=100),
        Tone(1, 0.5, 79, 80, RECORDER, slurred=True),
        Tone(2, 0.01, 36, 70, DRUMS),
        Tone(2, 0.01, 3, 70, DRUMS),
    ]
    with chromium(None) as browser, new_page(browser) as page:
        sign_in(page, studio, enrol().name)
        heard = np.array(
            page.evaluate(RENDER, [rows_of(tones), RATE, SECONDS, Level().volume]).split(","), float
        )
        with_pedal, without = page.evaluate(PEDAL)
    stage = np.pad(render_tones(tones, RATE), (0, SECONDS * RATE))[: len(heard)]
    assert np.std(heard - stage) < 0.02 * np.std(stage)
    assert with_pedal > 0.01 > 10 * without


@pytest.mark.parametrize("path", ["129/60", "0/128", "0/-1", "piano/60"])
def test_a_sound_that_does_not_exist_is_refused(enrol, path):
    assert enrol().get(f"/sounds/{path}").status_code == 400


def test_listening_in_the_library_gives_the_reference_on_ones_own_instrument(enrol):
    player = enrol(instrument="alto_recorder")
    tune = b"X:1\nT:Soft then loud\nL:1/4\nK:C\n!pp!G A !ff!B c|\n"
    player.post("/songs?name=a.abc", content=tune).raise_for_status()
    rows = player.get("/songs/notes?title=Soft+then+loud").json()
    assert [row[4] for row in rows] == [RECORDER] * 4 and rows[2][3] > 2.5 * rows[0][3]
