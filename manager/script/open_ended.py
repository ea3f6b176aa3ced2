"""A show on the virtual clock, whose last cue a live teacher answers."""

from manager.journal.writing import Journal
from manager.journal_lines import Line, TeacherLine
from manager.script.director import Director
from manager.script.show import Show
from manager.simulated.slips import take_with
from manager.teachers.interface import Teacher
from manager.workshop.virtual import VirtualWorkshop
from songs.library import Library


class OpenEndedShow(VirtualWorkshop):
    def __init__(
        self, show: Show, teacher: Teacher, library: Library, journal: Journal | None = None
    ) -> None:
        self._director = director = Director(show, teacher, pace=lambda _: 0.0, open_ended=True)
        super().__init__(
            director,
            show.learner,
            show.beats[0].state,
            library,
            journal,
            show.song_chosen,
            input_filter=director,
            player=lambda state: take_with(director.plays or (), state),
            every_report=True,
        )

    def run_to_last_cue(self) -> list[Line]:
        """Returns the lines of the live teacher's turn. Any music that it starts has not begun to move."""
        self.workshop.catch_up()
        while not self._director.is_live and self.machine.step():
            self.workshop.catch_up()
        handovers = (index for index, line in enumerate(self.lines) if isinstance(line, TeacherLine))
        return self.lines[next(handovers, len(self.lines)) :]
