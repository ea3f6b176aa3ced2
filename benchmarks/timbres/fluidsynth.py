"""Single notes from the FluidSynth program, with no reverberation or chorus."""

import subprocess
import tempfile
from pathlib import Path

import mido
import soundfile

from music_machine.instruments.tones import DRUMS

FLUID_R3 = Path("/usr/share/sounds/sf2/FluidR3_GM.sf2")
MUSESCORE = Path("/usr/share/sounds/sf2/MuseScore_General_Full.sf2")
AFTER_S = 1.0
_TICKS_A_SECOND = 960


def played(font, tones, rate):
    """Each tone by itself, in mono, with `AFTER_S` of its release."""
    track, spans, at = mido.MidiTrack(), [], 0
    for tone in tones:
        channel = 9 if tone.timbre == DRUMS else 0
        held, after = round(tone.length_s * _TICKS_A_SECOND), round(AFTER_S * _TICKS_A_SECOND)
        track += [
            mido.Message("program_change", channel=channel, program=tone.timbre % DRUMS, time=96),
            mido.Message("note_on", channel=channel, note=tone.pitch, velocity=tone.velocity, time=96),
            mido.Message("note_off", channel=channel, note=tone.pitch, time=held),
            mido.Message("control_change", channel=channel, control=120, time=after),
        ]
        spans.append((at + 144, at + 192 + held + after))
        at = spans[-1][1]
    with tempfile.TemporaryDirectory() as folder:
        mido.MidiFile(tracks=[track]).save(f"{folder}/notes.mid")
        options = ["-niq", "-R0", "-C0", "-O", "float", "-r", str(rate), "-F", f"{folder}/notes.wav"]
        options += ["-o", "synth.dynamic-sample-loading=1"]
        subprocess.run(["fluidsynth", *options, font, f"{folder}/notes.mid"], check=True, capture_output=True)
        sound = soundfile.read(f"{folder}/notes.wav", dtype="float32")[0].mean(axis=1)
    return [sound[first * rate // _TICKS_A_SECOND : last * rate // _TICKS_A_SECOND] for first, last in spans]
