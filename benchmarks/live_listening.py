"""Live practice through a microphone in a room: false mistakes, notes not heard, and planted wrong notes."""

import random
import subprocess
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pretty_midi

from music_machine.events import Judged
from music_machine.judging.passage import Passage
from music_machine.judging.review import Verdict
from music_machine.listening.spectra import RATE
from music_machine.state import MachineState, arranged_for
from songs.built_in import in_book_order
from tests.conftest import SHARED_DATA as DATA
from tests.support import corpora, listening
from tests.support.acoustics import Acoustics
from tests.support.judges import live_review, take_of
from tests.support.listening import BACH, HeardRoom, in_a_room

UNSEEN_SOUNDFONT = "/usr/share/sounds/sf2/TimGM6mb.sf2"
TUNES = 12
MODES = {"fixed": "off", "free": "free_adaptive"}
SLIPS = (-2, -1, 1, 2, -2, -1, 1, 2, -3, 4, 12)
ONE_SLIP_IN = {"alto_recorder": 6, "piano": 8}
REVERBERATIONS_S = (0.3, 0.5, 0.7)
TRY_S = 0.7
FIRST_UNTUNED_TUNE = {"fixed": 27, "free": 39}
SECOND_HALF_BAR = 18


def synthesised(notes):
    """On a piano that the network was not trained on."""
    midi, part = pretty_midi.PrettyMIDI(), pretty_midi.Instrument(0)
    part.notes = [pretty_midi.Note(n.velocity, n.pitch, n.onset_s, n.end_s) for n in notes]
    midi.instruments.append(part)
    with tempfile.TemporaryDirectory() as folder:
        take, sound = Path(folder, "take.mid"), Path(folder, "take.wav")
        midi.write(str(take))
        subprocess.run(["fluidsynth", "-niq", "-R0", "-C0", "-F", sound, UNSEEN_SOUNDFONT, take], check=True)
        samples = listening.sound_of.__wrapped__(sound)
    return samples * (0.05 / samples.std())


def slips_in(notes, one_in, seed):
    """The pitch of each wrong note, by its index. None is a key that is down already."""
    chance, slips = random.Random(seed), {}
    for first in range(1, len(notes) - one_in + 3, one_in):
        note = notes[place := first + chance.randrange(one_in - 2)]
        down = {n.pitch for n in notes if n.onset_s < note.end_s and note.onset_s < n.end_s}
        slips[place] = chance.choice([note.pitch + by for by in SLIPS if note.pitch + by not in down])
    return slips


def with_slips(notes, slips, mending):
    """With `mending`, every other slip is put right: the player stops, and plays that chord again."""
    played = [note._replace(pitch=slips.get(index, note.pitch)) for index, note in enumerate(notes)]
    for place in sorted(slips, reverse=True)[::2] if mending else ():
        at_s = notes[place].onset_s
        tried = [n._replace(end_s=min(n.end_s, at_s + TRY_S - 0.1)) for n in played if n.onset_s <= at_s]
        again = [n for n in notes if n.onset_s == at_s] + [n for n in played if n.onset_s > at_s]
        played = tried + [n._replace(onset_s=n.onset_s + TRY_S, end_s=n.end_s + TRY_S) for n in again]
    return played


def sound_of(instrument, notes, seed):
    if instrument != "piano":
        return listening.spliced_melody(DATA, notes, seed)
    chance = random.Random(seed)
    return synthesised(
        [
            n._replace(velocity=chance.randint(55, 85), onset_s=n.onset_s + chance.uniform(0, 0.025))
            for n in notes
        ]
    )


def place_of(finding):
    return finding.quarters, getattr(finding, "written", None) or getattr(finding, "played", None)


def is_found(slip, wrong, passage):
    """On that very note, or as an extra one just before it, which is how a slip to the last pitch looks."""
    quarters, written, played = slip
    before = max((note.quarters for note in passage.notes if note.quarters < quarters), default=0)
    return any(
        (each.quarters, each.written) == (quarters, written)
        or (each.written is None and each.played == played and before <= each.quarters <= quarters)
        for each in wrong
    )


class Tally(Counter):
    """Each figure is counted twice: in the review, and in the marks that appear during the take."""

    def take(self, state, sound, planted=(), players_own=()):
        room = HeardRoom(state, Acoustics())
        review = room.practise(sound)
        passage = state.passage()
        marks = {place_of(e.finding): e.finding for e in room.events if isinstance(e, Judged)}.values()
        self.load = room.load
        for view, findings in (("review", review.findings), ("marks", marks)):
            if planted:
                wrong = [f for f in findings if isinstance(f, Verdict) and not f.right]
                self[view, "found"] += sum(is_found(slip, wrong, passage) for slip in planted)
            else:
                self[view, "false"] += sum(f.mistake and place_of(f) not in players_own for f in findings)
        self["planted"] += len(planted)
        if not planted:
            self["notes"] += len(review.written_notes)
            self["not heard"] += sum(note.doubtful for note in review.written_notes)
            self["strays"] += sum(note.doubtful and note.written is None for note in review.notes)

    def report(self, name):
        line = (
            f"{name}: {self['review', 'false']} ({self['marks', 'false']}) false mistakes in {self['notes']} "
            f"notes; {self['not heard']} not heard, {self['strays']} strays let pass"
        )
        if self["planted"]:
            line += (
                f"; {self['review', 'found']} ({self['marks', 'found']}) of {self['planted']} planted found"
            )
        print(line, flush=True)


def practised(instrument, passages, timing, room, first_seed, planting=True, late_s=0.0):
    """`room` takes a sound and the take's number. A delay is one that has not been measured."""
    tally = Tally()
    for number, passage in enumerate(passages):
        state = MachineState(
            passage.score,
            passage.segment,
            mode=MODES[timing],
            instrument=instrument,
            acoustic=True,
            calibrated=not late_s,
        )
        notes, seed = listening.as_played(passage, late_s=late_s), first_seed + number
        tally.take(state, room(sound_of(instrument, notes, seed), number))
        if planting:
            slips = slips_in(notes, ONE_SLIP_IN[instrument], seed)
            sound = sound_of(instrument, with_slips(notes, slips, mending=timing == "free"), seed)
            planted = [(passage.notes[n].quarters, passage.notes[n].pitch, slips[n]) for n in slips]
            tally.take(state, room(sound, number), planted)
    return tally


def the_room(sound, _):
    return in_a_room(sound, [], cents=0)[0]


def other_room(sound, number, cents=0):
    return in_a_room(sound, [], cents, 5000 + number, REVERBERATIONS_S[number % len(REVERBERATIONS_S)])[0]


def openings(instrument, entries):
    for entry in entries:
        score = arranged_for(instrument, entry.load())
        yield Passage(score, score.segment(score.whole.first_bar, min(8, score.whole.last_bar)), 1.0)


def is_for_piano(entry):
    return "piano" in entry.written_for


def recorder():
    tunes = [*listening.tunes(TUNES)]
    practised("alto_recorder", tunes, "fixed", lambda sound, _: sound, 100, False).report("Recorder, close")
    for timing in MODES:
        practised("alto_recorder", tunes, timing, the_room, 100).report(f"Recorder, the room, {timing}")
    practised("alto_recorder", tunes, "fixed", the_room, 100, False, 0.25).report("  and 250 ms unknown")


def other_tunes():
    for timing, first in FIRST_UNTUNED_TUNE.items():
        entries = in_book_order()[first : first + TUNES]
        tally = practised("alto_recorder", openings("alto_recorder", entries), timing, other_room, 5000)
        tally.report(f"Recorder, other tunes and rooms, {timing}")


def piano_pieces():
    entries = [*filter(is_for_piano, in_book_order())][1::2]
    for timing in MODES:
        tally = practised("piano", openings("piano", entries), timing, other_room, 5000)
        tally.report(f"Piano, synthesised, other pieces and rooms, {timing}")


def with_slips_written(state, seed):
    """A recording cannot be changed, so its score is. Returns the state, and each slip."""
    notes = state.passage().notes
    plain = [note for note in notes if not note.marks]
    slips = {(plain[n].quarters, plain[n].pitch): pitch for n, pitch in slips_in(plain, 12, seed).items()}
    changed = (
        replace(n, pitch=slips.get((float(n.start_quarters), n.pitch), n.pitch)) for n in state.song.notes
    )
    state = replace(state, song=replace(state.song, notes=tuple(changed)))
    return state, [(quarters, written, played) for (quarters, played), written in slips.items()]


def piano_recording():
    """What a keyboard's take would be blamed for as well is the pianist's own, and not false."""
    score, (sound, notes) = corpora.piano_score(DATA / f"{BACH}.musicxml"), listening.bach(DATA)
    keyboard = MachineState(score, score.whole, mode=MODES["free"], instrument="piano")
    by_midi = live_review(keyboard, take_of(notes, ()))
    own, whole = {*map(place_of, by_midi.mistakes)}, replace(keyboard, acoustic=True)
    half = replace(whole, segment=score.segment(SECOND_HALF_BAR, score.whole.last_bar))
    half_s = min(n.onset_s for n in by_midi.written_notes if n.bar >= SECOND_HALF_BAR and n.onset_s) - 0.05
    later = np.pad(sound[round(half_s * RATE) :], (RATE // 2, 0))
    for name, state, sounds in (
        ("in the room", whole, [in_a_room(sound, [])[0]]),
        ("second half, other rooms", half, [other_room(later, n, c) for n, c in enumerate((15, -25, 0))]),
    ):
        tally = Tally()
        for seed, heard in enumerate(sounds, 5000):
            changed, planted = with_slips_written(state, seed)
            tally.take(changed, heard, planted)
            tally.take(state, heard, players_own=own)
        tally.report(f"Piano recording, {name}, free, on {tally.load:.0%} of a core")
    print(f"  The pianist's own mistakes: {len(own)}")


def main():
    for part in (recorder, other_tunes, piano_pieces, piano_recording):
        part()


if __name__ == "__main__":
    main()
