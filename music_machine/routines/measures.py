"""The measures by which a routine's step can be passed. Each is a share from 0 to 1."""

from statistics import fmean

from music_machine.judging.review import Review
from music_machine.routines.definitions import Measure
from music_machine.state import MachineState

NAMES: dict[Measure, str] = {
    "accuracy": "",
    "notes": " of the notes right",
    "timing": " of the notes on time",
    "length": " of the notes' length held",
}


def share_of(measure: Measure, review: Review, state: MachineState) -> float:
    """Only a right note counts towards its timing or its length."""
    notes = review.heard_notes
    if measure == "accuracy" or not notes:
        return review.accuracy
    if measure == "notes":
        return review.notes_right / len(notes)
    if measure == "timing":
        return fmean(note.right and not note.out_of_time for note in notes)
    staccato = {note.id for note in state.song.notes if "staccato" in note.marks}
    lengths = (1.0 if n.held is None or n.score_id in staccato else min(1.0, n.held) for n in notes)
    return fmean(length if note.right else 0.0 for note, length in zip(notes, lengths, strict=True))


def why_it_cannot_be_told(measure: Measure, state: MachineState) -> str:
    if measure == "timing" and state.presets[state.mode].timing == "free":
        return "measures timing, in a mode where the music waits. Give it a mode with the metronome."
    if measure == "length" and state.acoustic and not state.wind:
        return "measures length, which a microphone cannot tell of a piano. Choose another measure."
    return ""
