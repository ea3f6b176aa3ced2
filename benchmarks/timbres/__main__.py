"""Each voice's distance from recorded notes, beside FluidSynth's; its dynamics; and what its notes cost."""

import argparse
import csv
import subprocess
import time
from types import ModuleType

import numpy as np
import soundfile
import soxr

from benchmarks.timbres.analysis import decibels, from_onset, power_of
from benchmarks.timbres.distance import LONGEST_S, distances_db, envelope
from benchmarks.timbres.fluidsynth import FLUID_R3, played
from music_machine.audio.mixer import Mixer
from music_machine.audio.output import BLOCK_FRAMES
from music_machine.audio.rendering import render_tones
from music_machine.audio.timbres.bank import Bank
from music_machine.audio.timbres.sample import RATE
from music_machine.instruments.messages import NoteOn
from music_machine.instruments.tones import FLUTE, PIANO, RECORDER, Tone
from tests.conftest import SHARED_DATA

VOICES = {"piano": PIANO, "flute": FLUTE, "tenorrecorder": RECORDER}
PP, MF, FF = 36, 80, 112


def recorded_notes(instrument):
    """Each recording, and its tone. A wind's ends where it falls 10 dB below its median level."""
    folder = SHARED_DATA / ("piano-notes" if instrument == "piano" else "wind-notes")
    with (folder / "notes.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if row.get("instrument", "piano") == instrument]
    for row in rows:
        sound, rate = soundfile.read(folder / row["file"], dtype="float32", always_2d=True)
        sound, length_s = soxr.resample(sound.mean(axis=1), rate, RATE), LONGEST_S
        if instrument != "piano":
            power = envelope(from_onset(sound))
            sounding = power > np.median(power[power > power.max() / 100]) / 10
            # Some files end with the start of another note.
            runs = np.split(np.arange(len(power)), np.flatnonzero(np.diff(sounding)) + 1)
            length_s = max((run for run in runs if sounding[run[0]]), key=len)[-1] / 100
            sound = from_onset(sound)[: round((length_s + 0.25) * RATE)]
        velocity = PP if ".pp." in row["file"] else MF
        yield sound, Tone(0, min(length_s, LONGEST_S), int(row["midi"]), velocity, VOICES[instrument])


def earlier_voice(commit):
    source = subprocess.check_output(["git", "show", f"{commit}:music_machine/audio/voices.py"], text=True)
    exec(source, vars(voices := ModuleType("benchmarks")))

    def sound_of(tone):
        length = round(tone.length_s * RATE)
        voice = voices.piano_tone if tone.timbre == PIANO else voices.reference_tone
        return voice(tone.pitch, length, RATE, 0, length)

    return lambda tones: list(map(sound_of, tones))


def report_distances(commit):
    players = {
        "Fipple": lambda tones: [render_tones([tone], RATE) for tone in tones],
        "FluidSynth with FluidR3": lambda tones: played(FLUID_R3, tones, RATE),
        f"Fipple at {commit}": earlier_voice(commit),
    }
    print("Distance in dB: spectrum, envelope, spectrogram")
    for instrument in VOICES:
        sounds, tones = zip(*recorded_notes(instrument), strict=True)
        for name, play in players.items():
            apart = np.array([distances_db(*pair) for pair in zip(sounds, play(tones), strict=True)])
            print(f"  {instrument}, {len(tones)} notes, {name}: {apart.mean(axis=0).round(1)}")
            if instrument == "piano":
                held_out = apart[[tone.pitch % 6 == 0 for tone in tones]]
                print(f"    the {len(held_out)} that were held out: {held_out.mean(axis=0).round(1)}")


def report_dynamics():
    for instrument, timbre in VOICES.items():
        apart_db = []
        for pitch in range(21, 109) if timbre == PIANO else range(60, 97):
            pp, ff = (render_tones([Tone(0, 0.5, pitch, velocity, timbre)], RATE) for velocity in (PP, FF))
            apart_db.append(decibels(power_of(ff, 0.1).max() / power_of(pp, 0.1).max()))
        print(f"{instrument}: ff is {min(apart_db):.1f} to {max(apart_db):.1f} dB above pp")


def report_cost():
    bank, began_s = Bank(), time.process_time()
    for pitch in range(21, 109):
        bank.sample(PIANO, pitch).result()
    print(f"Making the whole piano takes {time.process_time() - began_s:.2f} s of one core")
    for count in (12, 24):
        mixer = Mixer(48_000, bank)
        mixer.choose_instrument(PIANO)
        for pitch in range(36, 36 + 2 * count, 2):
            mixer.play(NoteOn(0, pitch))
        began_s = time.process_time()
        for _ in range(500):
            mixer.render(BLOCK_FRAMES)
        share = (time.process_time() - began_s) / (500 * BLOCK_FRAMES / mixer.rate)
        print(f"With {count} notes ringing, a block takes {share:.0%} of its time")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument(
    "--earlier", default="80b2800", metavar="COMMIT", help="whose plain tones to compare with"
)
report_distances(parser.parse_args().earlier)
report_dynamics()
report_cost()
