"""The routines that come with Fipple."""

from typing import TYPE_CHECKING

from music_machine.routines.definitions import Routine, Step
from songs.errors import BadInput
from songs.score import Score

if TYPE_CHECKING:
    from learner.store.learner import Learner

_GOOD = 0.9

BUILT_IN = {
    routine.name: routine
    for routine in (
        Routine(name="loop", steps=(Step(action="play"),) * 24),
        Routine(
            name="echo",
            bars_at_a_time=2,
            steps=(Step(action="listen"), Step(action="play", mode="off", until=_GOOD, back_to=1)),
        ),
        Routine(
            name="fading_help",
            steps=(
                Step(action="listen"),
                *(
                    Step(action="play", mode=mode, until=_GOOD)
                    for mode in ("force", "hint", "fixed_adaptive", "off")
                ),
            ),
        ),
        Routine(
            name="vanishing_score",
            bars_at_a_time=4,
            steps=(
                Step(action="play", mode="off", hide_score=False, overlay=True, until=_GOOD),
                Step(action="play", mode="off", hide_score=False, overlay=False, until=_GOOD),
                Step(action="play", mode="off", hide_score=True, overlay=False, until=_GOOD, back_to=2),
            ),
        ),
    )
}

NOTE_BY_NOTE = Routine(
    name="lesson",
    steps=(
        Step(action="listen", tempo=1),
        Step(action="play", mode="free_adaptive", until=_GOOD),
        Step(action="play", mode="hint", tempo=0.8, until=0.8, tries=2),
        Step(action="play", mode="off", tempo=1, until=_GOOD),
    ),
)


def with_a_free_name(routine: Routine) -> Routine:
    if routine.name in BUILT_IN:
        raise BadInput(f"{routine.name} is built in. Give the new routine another name.")
    return routine


def belongs_to(routine: Routine, song: Score) -> bool:
    """Any other routine suits whatever is selected."""
    return bool(song.exercise_by) or any(step.begin is not None for step in routine.steps)


def keep(routine: Routine, learner: "Learner", song: Score | None = None) -> None:
    its_song = {"piece": song.piece, "song": song.title} if song else {}
    learner.keep("routine", routine.name, routine.model_dump(mode="json", exclude_none=True) | its_song)
