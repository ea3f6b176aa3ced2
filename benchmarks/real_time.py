"""Latency, drift, frame rate and memory through real PortAudio and MIDI ports on a dummy JACK server.

The stage draws on a virtual screen, and a scripted model streams 50 tokens a second, all the while.
With --voice, the voice also speaks without a break, and Whisper transcribes real speech in the microphone.
"""

import argparse
import json
import subprocess
import sys
import time
from functools import partial

import numpy as np
import psutil

from benchmarks.busy_workshop import (
    BPM,
    NOTE_EVERY_S,
    WRONG_PITCHES,
    busy_studio,
    delays_ms,
    keep_voice_busy,
    run_workshop,
    spread,
)
from benchmarks.timing_gloves import TimingGloves
from fipple.workshop.local import Options
from music_machine import commands
from music_machine.events import PracticeStarted
from music_machine.judging.settling import SETTLING_S
from tests.support.probe import probe
from tests.support.studio import BLOCK, RATE, running, wait_for

SOUND_NOTES_PER_MINUTE = 30
NOTE_HOLD_S = 0.11


def sound_delays_ms(instrument, minutes):
    instrument.listen()
    sent_s = instrument.play([72] * round(SOUND_NOTES_PER_MINUTE * minutes), 0.05, NOTE_EVERY_S)
    return sent_s, delays_ms(np.array(sent_s), [at_s for _, at_s in instrument.heard()])


def measure_bare_driver(instrument, minutes):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with running([sys.executable, "-m", "benchmarks.bare_driver"], **pipes) as bare:
        bare.stdout.readline()
        sent_s, sound_ms = sound_delays_ms(instrument, minutes)
        print(file=bare.stdin, flush=True)
        arrivals_s = [float(word) for word in bare.stdout.readline().split()]
    return sound_ms, delays_ms(np.array(sent_s), arrivals_s)


def megabytes(process):
    """Resident memory: Fipple's own, and that of the JACK server which its libraries map."""
    of_jack = sum(area.rss for area in process.memory_maps() if area.path.startswith("/dev/shm/jack"))
    return (process.memory_info().rss - of_jack) / 1e6, of_jack / 1e6


def drive(room, instrument, minutes):
    perform, results, starts = room.machine.perform, {}, []
    room.machine.listen(lambda event: starts.append(event) if isinstance(event, PracticeStarted) else None)

    def practise(mode, heard):
        perform(commands.InterruptSession())
        for channel in ("flute", "metronome"):
            perform(commands.SetVolume(channel=channel, muted=channel != heard))
        assert perform(commands.SetHapticMode(mode=mode)).ok
        time.sleep(0.5)
        instrument.listen()
        assert perform(commands.StartSession()).ok
        wait_for(lambda: room.machine.now_s() > starts[-1].origin_s)

    def wrong_notes(seconds):
        count = int(seconds / NOTE_EVERY_S)
        return instrument.play([WRONG_PITCHES[n % 2] for n in range(count)], NOTE_HOLD_S, NOTE_EVERY_S)

    if room.voice:
        keep_voice_busy(room, instrument)
        voice_began = psutil.Process(room.voice.process.pid).cpu_times().user, time.perf_counter()
    perform(commands.DefineHapticPreset(name="wrong_only", guide=("wrong_notes",)))
    practise("fixed_adaptive", heard="flute")
    results["sound_ms"] = sound_delays_ms(instrument, minutes)[1]
    practise("free_adaptive", heard="flute")
    results["free"] = wrong_notes(12 * minutes)
    practise("wrong_only", heard="metronome")
    results["fixed"] = wrong_notes(60 * minutes)
    results["clicks"] = instrument.heard()
    results["origin_s"] = starts[-1].origin_s
    processes = (psutil.Process(), psutil.Process(room.machine.process.pid))
    results["megabytes"] = [megabytes(process) for process in processes]
    if room.voice:
        worker = psutil.Process(room.voice.process.pid)
        load = (worker.cpu_times().user - voice_began[0]) / (time.perf_counter() - voice_began[1])
        print(f"The voice's process: {megabytes(worker)[0]:.0f} MB, {load:.0%} of a core.")
    return results


def measure_workshop(instrument, minutes, folder, with_voice):
    frames_s, busy, clock = [], [], []

    def each_frame(room):
        frames_s.append(time.perf_counter())
        if len(frames_s) % 15 == 0:
            clock.append((frames_s[-1], room.machine.now_s() - time.perf_counter()))
        busy.append(room.workshop.teacher_busy)

    options = Options(gloves=(partial(TimingGloves, folder / "gloves.json"),))
    results = run_workshop(options, with_voice, lambda room: drive(room, instrument, minutes), each_frame)
    gloves = json.loads((folder / "gloves.json").read_text())
    return results | gloves | {"frames_s": np.array(frames_s), "busy": np.mean(busy), "clock": clock}


def report(results, bare_sound_ms, bare_midi_ms):
    block_ms, settling_ms = 1000 * BLOCK / RATE, 1000 * SETTLING_S
    print(f"A reply was streaming in {results['busy']:.0%} of the frames.")
    print(f"Bare driver, MIDI sent to MIDI received, ms: {spread(bare_midi_ms)}")
    for timing in ("fixed", "free"):
        sent_s = np.array(results[timing])
        arrived_s = sent_s + delays_ms(sent_s, results["arrivals_s"]) / 1000
        for label, causes_s in (("in", arrived_s), ("sent", sent_s)):
            beyond_ms = delays_ms(causes_s, results["pushes_s"]) - settling_ms
            print(f"Note {label} to guidance out, {timing} timing, ms beyond settling: {spread(beyond_ms)}")
    print(f"Note to sound, bare driver, ms: {spread(bare_sound_ms)}")
    print(f"Note to sound, Fipple, ms: {spread(results['sound_ms'])}")
    beyond = [np.percentile(results["sound_ms"], p) - np.percentile(bare_sound_ms, p) for p in (50, 99)]
    print(
        f"  beyond the bare driver: median {beyond[0] / block_ms:.2f} blocks, p99 {beyond[1] / block_ms:.2f}"
    )
    samples, heard_s = np.array(results["clicks"]).T
    beat = 60 / BPM * RATE
    beats = np.round((samples - samples[0]) / beat)
    errors = samples - samples[0] - beats * beat
    lost = np.round(errors / BLOCK)
    steps = np.diff(lost)
    print(f"Metronome: {len(samples)} of {beats[-1] + 1:.0f} clicks in {beats[-1] / BPM:.1f} minutes")
    print(f"  last click against the grid: {errors[-1]:.1f} samples")
    print(f"  blocks lost by Fipple {steps.clip(0).sum():.0f}, by the recorder {(-steps).clip(0).sum():.0f}")
    print(f"  apart from those, worst error: {abs(errors - lost * BLOCK).max():.1f} samples")
    on_machine_s = heard_s + np.interp(heard_s, *np.array(results["clock"]).T) - results["origin_s"]
    late_ms = 1000 * ((on_machine_s + 30 / BPM) % (60 / BPM) - 30 / BPM)
    drift_ms = np.median(late_ms[-20:]) - np.median(late_ms[:20])
    print(f"  drift from the playhead, last 20 clicks less first 20: {drift_ms:.2f} ms")
    frames_ms = 1000 * np.diff(results["frames_s"])
    print(f"Frames: {1000 / frames_ms.mean():.1f} a second; ms between them: {spread(frames_ms)}")
    (stage_mb, _), (machine_mb, jack_mb) = results["megabytes"]
    print(f"Memory, MB: {stage_mb + machine_mb:.0f} (the machine's process: {machine_mb:.0f})")
    print(f"  not counting {jack_mb:.0f} MB of the JACK server's shared memory")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, help="length of the metronome run, at most 10")
    parser.add_argument("--voice", action="store_true", help="with Whisper and the voice at work")
    parser.add_argument("--priority", action="store_true", help="run JACK with real-time priority")
    options = parser.parse_args()
    minutes = min(10, options.minutes)
    with busy_studio(options.voice, options.priority) as folder, probe() as instrument:
        instrument.plug_in()
        bare = measure_bare_driver(instrument, minutes)
        report(measure_workshop(instrument, minutes, folder, options.voice), *bare)


if __name__ == "__main__":
    main()
