"""The stage, with no screen."""

import pygame

from fipple.stage.display import open_display
from fipple.stage.lesson_scene import LessonScene
from fipple.stage.scene import Backstage
from manager.functions.calls import LoadSong, SetInstrument
from manager.journal.writing import Journal
from manager.workshop.attendee import Attendee
from manager.workshop.inbox import Inbox
from manager.workshop.workshop import Workshop
from music_machine.link import VirtualMachine
from music_machine.rig.state import RigState
from tests.support.takes import Blown, messages_of, state_of


class Desktop:
    """The stage on SDL's dummy display, worked by mouse events."""

    def __init__(self, library, tmp_path, state=None):
        open_display()
        pygame.display.set_mode((1280, 800))
        state = state or state_of(library.find("hot cross"))
        self.machine = VirtualMachine(state, messages_of([Blown(62, 0, 0.7)]))
        self.library, self.sent = library, []
        self.machine.send, self.machine.rig, self.machine.holes = self.sent.append, RigState(), ()
        self.workshop = Workshop(
            self.machine, Inbox(Journal(tmp_path / "j"), self.machine.now_s), library, Attendee("Ann")
        )
        self.stage = LessonScene(Backstage(self.machine, self.workshop, library, "Ann", None))
        self.stage.draw()

    def area(self, name):
        return next(target.area for target in self.stage.painter.targets if target.name == name)

    def note_at(self, quarters):
        rows = self.stage._score._rows.values()
        return next(
            row.area_of(span, quarters).center for row in rows if (span := row.line.span_at(quarters))
        )

    def drag(self, start, end):
        for kind, place in (
            (pygame.MOUSEBUTTONDOWN, start),
            (pygame.MOUSEMOTION, end),
            (pygame.MOUSEBUTTONUP, end),
        ):
            self.stage.handle(pygame.Event(kind, pos=place, button=pygame.BUTTON_LEFT))
        self.workshop.settle()
        self.stage.draw()

    def click(self, *names):
        for name in names:
            self.drag(self.area(name).center, self.area(name).center)

    def pixels_of(self, colour):
        return self._mask_of(colour).count()

    def largest_patch_of(self, colour):
        """The smoothed edges of print have single pixels of almost any colour."""
        return self._mask_of(colour).connected_component().count()

    def _mask_of(self, colour):
        score = self.stage.painter.surface.subsurface(self.area("score"))
        return pygame.mask.from_threshold(score, colour, (4, 4, 4, 255))

    def load(self, song, instrument="flute"):
        self.library.borrow(song)
        for call in (SetInstrument(instrument=instrument), LoadSong(song_title=song.title)):
            self.workshop.inbox.do_by_hand(call)
            self.workshop.settle()
        self.stage.draw()
