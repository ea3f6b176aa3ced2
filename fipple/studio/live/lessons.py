"""Where the song on the stand is on its instrument's lesson path."""

from typing import Any

from learner.paths import path_for
from learner.store.learner import Learner
from music_machine.state import MachineState


def lesson_number(state: MachineState) -> int | None:
    return next((each.number for each in path_for(state.instrument) if each.title == state.song.title), None)


def after_the_lesson(learner: Learner, state: MachineState) -> dict[str, Any] | None:
    """None unless it is a lesson, and a finished one. Then `next` is the first that is not, if any."""
    if lesson_number(state) is None:
        return None
    finished = {item.name for item in learner.kept("lesson")}
    if state.song.title not in finished:
        return None
    to_do = (each for each in path_for(state.instrument) if each.title not in finished)
    return {"next": next(({"number": n.number, "title": n.title, "topic": n.topic} for n in to_do), None)}
