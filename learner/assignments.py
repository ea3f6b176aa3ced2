"""What an adult may set, and when it was done."""

from typing import TYPE_CHECKING

from learner.drills import takes_that_do
from learner.store.records import Assignment, Kept, KeptAssignment
from music_machine.judging.passage import STAVES_OF
from music_machine.state import Instrument, arranged_for
from songs.errors import BadInput
from songs.score import Score

if TYPE_CHECKING:
    from learner.store.learner import Learner


def check(asked: Assignment, song: Score, instrument: Instrument) -> None:
    """Refuses what could not be finished, or would be by playing something else."""
    arranged = arranged_for(instrument, song)
    bars = arranged.segment(asked.first_bar, asked.last_bar)
    where = song.bar_names.span(bars)
    if not (notes := arranged.notes_in(bars)):
        raise BadInput(f"No note begins in {where}. Choose other bars.")
    if asked.hands != "both" and instrument != "piano":
        raise BadInput("One hand at a time is for the piano. Choose both.")
    if not any(note.staff in STAVES_OF[asked.hands] for note in notes):
        raise BadInput(
            f"{song.title} has nothing for the {asked.hands} hand in {where}. Choose other hands or bars."
        )
    if asked.start_bpm and not asked.goal_bpm:
        raise BadInput("A ladder needs a goal. Give one, or leave its start empty.")
    if asked.start_bpm and asked.goal_bpm and asked.start_bpm > asked.goal_bpm:
        raise BadInput("The goal is slower than the start. Swap them.")


def done_at(item: Kept, learner: "Learner") -> float | None:
    """The time of the first take that finished it. One with a goal tempo is finished at its ladder's top."""
    task = KeptAssignment(**item.body)
    if task.goal_bpm:
        return min(task.climbed_at, default=None)
    takes = takes_that_do(task.model_dump(), task.instrument, learner.good_takes(task.piece, item.at))
    return min((take.at for take in takes), default=None)
