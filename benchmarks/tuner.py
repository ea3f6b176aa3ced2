"""How well the studio's tuner reads real notes, and how evenly its metronome clicks in Chromium."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.support.listening import RATE, in_a_room, sound_of
from tests.support.tuning import EVERY_S, WINDOW_S, pitch_of, readings, real_notes
from tests.support.web import StudioProcess, User, chromium, new_page, open_page, press, sign_in

HEARD_S, CLICKS_S = 2, 30
_LISTEN = """async () => {
  const { openMicrophone } = await import("/pages/sound/microphone.js");
  window.clicks = [];
  let frame = 0, last = -Infinity;
  await openMicrophone((_, pairs) => {
    for (let index = 1; index < pairs.length; index += 2, frame++) {
      if (Math.abs(pairs[index]) < 2000) continue;
      if (frame - last > 0.05 * player.context.sampleRate) clicks.push(frame / player.context.sampleRate);
      last = frame;
    }
  });
}"""
_BUSY = "setInterval(() => { for (const end = performance.now() + 300; performance.now() < end; ); }, 700)"


def report(label, notes):
    """Each note is its readings, and the pitch that it really has."""
    errors = [100 * (np.array([p for p in found if p]) - pitch) for found, pitch in notes]
    every, read = np.concatenate(errors), [abs(np.median(each)) for each in errors if len(each)]
    print(
        f"{label}: {sum(off < 50 for off in read)} of {len(notes)} notes named; "
        f"{(abs(every) >= 50).sum()} of {len(every)} readings another note; "
        f"a note's error: median {np.median(read):.1f}, at most {max(read):.1f} cents"
    )


def fundamental_of(sound, pitch):
    """The piano's table has no frequencies. This takes the highest line of one long spectrum."""
    spectrum = abs(np.fft.rfft(sound * np.hanning(len(sound)), 2**20))
    pitches = 69 + 12 * np.log2(np.arange(1, len(spectrum)) * RATE / 2**20 / 440)
    return pitches[np.argmax(spectrum[1:] * (abs(pitches - pitch) < 0.5))]


def tuner(data):
    winds = [(s, pitch_of(float(row["measured_hz"]))) for row, s in real_notes(data / "wind-notes")]
    keys = [(s[: HEARD_S * RATE], int(row["midi"])) for row, s in real_notes(data / "piano-notes")]
    pianos = [(sound, fundamental_of(sound, key)) for sound, key in keys if 33 <= key <= 105]
    for label, notes in (("Winds", winds), ("Piano, A1 to A7", pianos)):
        report(label, [(readings(sound), pitch) for sound, pitch in notes])
        report("  in a room", [(readings(in_a_room(s, [], cents=0)[0]), pitch) for s, pitch in notes])
    beyond = [p for sound, key in keys if not 33 <= key <= 105 for p in readings(sound) if p]
    print(f"Piano beyond that: {len(beyond)} readings")
    voice = sound_of(data / "sung-melody/vocadito_1.wav")
    times, hertz = np.loadtxt(data / "sung-melody/vocadito_1_f0.csv", delimiter=",").T
    began_s, found, sung = time.process_time(), readings(voice), []
    print(f"A reading takes {1000 * (time.process_time() - began_s) / len(found):.1f} ms")
    for index, pitch in enumerate(found):
        within = hertz[(times >= index * EVERY_S) & (times < index * EVERY_S + WINDOW_S)]
        if within.all() and pitch_of(within.max()) - pitch_of(within.min()) < 1:
            sung.append(([pitch], pitch_of(np.median(within))))
    report("A voice, where it holds within a semitone", sung)


def metronome():
    with tempfile.TemporaryDirectory() as home, StudioProcess(home) as studio, chromium() as browser:
        User(studio).enter("Owner", "/setup")
        for bpm, busy in ((60, False), (208, False), (208, True)):
            with new_page(browser, room=True) as page:
                sign_in(page, studio, "Owner")
                open_page(page, studio, "metronome")
                page.get_by_label("Beats a minute").fill(str(bpm))
                page.evaluate(_LISTEN)
                if busy:
                    page.evaluate(_BUSY)
                press(page, "Start")
                page.wait_for_function("most => clicks.length > most", arg=CLICKS_S * bpm / 60)
                clicks = np.array(page.evaluate("clicks"))
                off_ms = 1000 * (clicks - clicks[0] - np.arange(len(clicks)) * 60 / bpm)
                label = f"{bpm} beats a minute{', with the page busy' if busy else ''}"
                print(f"{label}: {len(clicks)} clicks, at most {abs(off_ms).max():.2f} ms off the beat")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(__file__).resolve().parents[2] / "shared" / "data")
    tuner(parser.parse_args().data)
    metronome()
