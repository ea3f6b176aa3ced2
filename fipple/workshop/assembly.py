"""Sets up one learner's workshop: their song, their memory and their teacher."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from fipple.home.learner_name import GUEST
from fipple.home.learners import notebook_for
from fipple.settings.model import token_budget
from fipple.workshop.local import LocalWorkshop, Options, open_local
from manager.dialogue.dialogue import Dialogue
from manager.teachers.interface import Teacher
from manager.workshop.workshop import Teaching
from music_machine.state import MachineState
from songs.library import Library


@contextmanager
def open_lesson(
    name: str | None,
    teacher: Teacher,
    state: MachineState,
    library: Library,
    options: Options,
    *,
    song_chosen: bool,
    seat_chosen: bool,
) -> Iterator[LocalWorkshop]:
    name, notebook = name or GUEST, notebook_for(name, library)
    state = replace(state, presets=notebook.presets())
    known = (
        notebook.recollect(state.instrument if song_chosen or seat_chosen else None)
        if notebook.in_use
        else None
    )
    lesson = Teaching(teacher, Dialogue(name, state, token_budget()), song_chosen, known)
    with open_local(options, state, library, lesson, name, notebook) as room:
        yield room
