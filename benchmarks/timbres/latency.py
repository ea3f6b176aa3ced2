"""Note to sound at the piano with a twelve-note chord ringing, in the busy workshop.

The chord is too soft for the recorder to take it for a note, and costs as much as a loud one.
"""

import argparse
import time
from functools import partial

import numpy as np

from benchmarks.busy_workshop import busy_studio, delays_ms, run_workshop, spread
from benchmarks.real_time import SOUND_NOTES_PER_MINUTE, measure_bare_driver
from fipple.workshop.local import Options
from music_machine.commands import InterruptSession
from tests.support.probe import probe
from tests.support.studio import BLOCK, RATE, wait_for

CHORD, PITCH = range(36, 60, 2), 84
NOTES_A_CHORD, NOTE_EVERY_S = 10, 0.6713


def drive(instrument, count, room):
    # The machine answers once its ports are open. Asking JACK instead would add clients that come and go,
    # and one that leaves just as the MIDI input opens can keep that from ever being woken.
    room.machine.submit(InterruptSession()).result()
    instrument.listen()
    # Fipple makes the piano's notes in its first seconds.
    wait_for(lambda: instrument.play([PITCH] * 3, 0.05, NOTE_EVERY_S) and len(instrument.heard()) > 5)
    instrument.listen()
    sent_s = []
    for _ in range(count // NOTES_A_CHORD):
        for pitch in CHORD:
            instrument.send([0x90, pitch, 2])
        time.sleep(NOTE_EVERY_S)
        sent_s += instrument.play([PITCH] * NOTES_A_CHORD, 0.05, NOTE_EVERY_S)
        for pitch in CHORD:
            instrument.send([0x80, pitch, 0])
    return delays_ms(np.array(sent_s), [at_s for _, at_s in instrument.heard()])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=200)
    parser.add_argument("--priority", action="store_true", help="run JACK with real-time priority")
    options = parser.parse_args()
    count = options.notes
    with busy_studio(aloud=False, priority=options.priority), probe() as instrument:
        instrument.plug_in()
        ours_ms = run_workshop(Options(), False, partial(drive, instrument, count), instrument="piano")
        bare_ms = measure_bare_driver(instrument, count / SOUND_NOTES_PER_MINUTE)[0]
    print(f"Note to sound, bare driver, ms: {spread(bare_ms)}")
    print(f"Note to sound, Fipple with a chord ringing, ms: {spread(ours_ms)}")
    beyond = (np.percentile(ours_ms, (50, 99)) - np.percentile(bare_ms, (50, 99))) * RATE / BLOCK / 1000
    print(f"  beyond the bare driver: median {beyond[0]:.2f} blocks, p99 {beyond[1]:.2f}")


if __name__ == "__main__":
    main()
