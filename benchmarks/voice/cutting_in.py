"""From the onset of real speech to a silent teacher, and to released gloves."""

import time

import numpy as np

from benchmarks.voice.rig import in_ms, silences
from music_machine import commands
from tests.support.acoustics import at_level, joined, trimmed
from tests.support.studio import RATE, wait_for

TARGET_S = 0.25
# No punctuation, so that a natural pause is never taken for a quick stop.
RAMBLE = "Keep the breath steady and the fingers close to the holes while the tune goes up and down " * 3


def _report(name, delays_s):
    delays_s = np.array(delays_s)
    noticed = delays_s[np.isfinite(delays_s)]
    within = (delays_s <= TARGET_S).sum()
    print(f"{name}: {in_ms(noticed)}; within 250 ms: {within} of {len(delays_s)}")


def _openings(clips):
    return [joined(at_level(trimmed(clip))[: RATE * 3 // 2], 0.6) for clip, _ in clips]


def measure_silence(rig, clips):
    delays_s, rng = [], np.random.default_rng(0)
    for sound in _openings(clips):
        rig.model.will_say(RAMBLE)
        since = len(rig.journal)
        rig.fipple.workshop.inbox.say("Go on.")
        wait_for(lambda: rig.lines("voiced", since))  # noqa: B023
        time.sleep(rng.uniform(0.8, 1.8))
        rig.model.will_say("")
        start, end = rig.play(sound)
        quiet = silences(rig.room.recorded(start)[: end - start], at_least_s=0.3)
        delays_s.append(quiet[0][0] / RATE if len(quiet) else np.inf)
        rig.reset()
    _report("Onset to silence, over the teacher's echo", delays_s)


def measure_gloves(rig, clips):
    perform, delays_s, rng = rig.fipple.machine.perform, [], np.random.default_rng(0)
    rig.model.will_say("")
    for sound in _openings(clips):
        if rig.fipple.machine.state.paused:
            # Words that stop a guided take may be a complaint.
            rig.fipple.workshop.inbox.say("The gloves are comfortable.")
            rig.settle()
        since = len(rig.journal)
        if rig.fipple.machine.state.activity == "idle":
            perform(commands.SetHapticMode(mode="force"))
            perform(commands.StartSession())
        wait_for(lambda: [g for g in rig.lines("guide", since) if g["direction"] != "release"])  # noqa: B023
        time.sleep(rng.uniform(0, 0.6))
        start, _ = rig.play(sound)
        onset_s = rig.machine_time_s(start)
        noticed_s = min((line["t"] for line in rig.lines("voice_began", since)), default=np.inf)
        # A note's end may release them too, so only a release that the voice caused counts.
        freed = [
            g["t"] for g in rig.lines("guide", since) if g["direction"] == "release" and g["t"] >= noticed_s
        ]
        delays_s.append(min(freed, default=np.inf) - onset_s)
        rig.settle()
        if rig.fipple.machine.state.activity == "idle" or len(delays_s) % 10 == 0:
            rig.reset()
    rig.reset()
    _report("Onset to released gloves, over the metronome", delays_s)
