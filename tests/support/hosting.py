"""A host at the stage of a whole `fipple` run, in this process and with no screen."""

import math
import os
import time
from functools import partial
from pathlib import Path

import pygame

from fipple.cli.workshop import run_workshop
from fipple.home.songs import PartChoice
from fipple.settings.rig import Boards
from fipple.stage import display
from fipple.workshop.local import LocalWorkshop, Options
from fipple.workshop.opening_state import PlayerSetup
from tests.support.marks import needs


class Host:
    """A day is a generator, which is run between the frames. It yields to let the next one be drawn.

    With PICTURES set to a folder, the stage is saved there at each step.
    """

    def __init__(self, monkeypatch):
        self.room = None
        self._monkeypatch, self._pictures = monkeypatch, 0
        for name, value in (("SDL_VIDEODRIVER", "dummy"), ("FIPPLE_VOICE", "off")):
            monkeypatch.setenv(name, value)
        monkeypatch.setattr("fipple.stage.scene.FRAMES_PER_S", 8)
        monkeypatch.setattr("fipple.workshop.local._READING_CHARACTERS_PER_S", math.inf)
        monkeypatch.setattr("fipple.workshop.local.yield_to_the_music", lambda _: None)
        monkeypatch.setattr("sys.setswitchinterval", lambda _: None)
        display.open_display()
        pygame.display.set_mode((1280, 800))

    @needs("real_time")
    def run(self, day, learner=None, song=None, ports=(), kiosk=False):
        options = Options(boards=Boards(tuple(ports)), kiosk=kiosk)
        self.attend(
            day,
            partial(run_workshop, learner, song, PartChoice(), PlayerSetup(), "coach", "off", None, options),
        )

    @needs("real_time")
    def attend(self, day, open_stage):
        show, over = LocalWorkshop.show, object()

        def show_with_a_host(room):
            self.room = room
            room.stage.draw()
            show(room, lambda: next(day, over) is over)

        self._monkeypatch.setattr(LocalWorkshop, "show", show_with_a_host)
        open_stage()
        assert next(day, over) is over, "the stage closed before the day was over"

    @property
    def said(self):
        return " ".join(entry.text for entry in self.room.stage.conversation.entries)

    def button(self, name):
        targets = self.room.stage.painter.targets
        return next((target for target in targets if target.name == name and target.click), None)

    def until(self, condition):
        give_up_s = time.monotonic() + 60
        while not condition():
            if time.monotonic() > give_up_s:
                self.picture("stuck")
                raise AssertionError(f"it never happened: {self.said}")
            # What a host would do if a busy computer had made the gloves let go.
            for name in filter(self.button, ["Carry on"]):
                self._click(name)
            yield

    def click(self, *names):
        for name in names:
            yield from self.until(lambda name=name: self.button(name))
            self.picture(name)
            self._click(name)
            yield

    def key(self, key):
        for kind in (pygame.KEYDOWN, pygame.KEYUP):
            self.room.stage.handle(pygame.Event(kind, key=key, scancode=0, mod=0))

    def type(self, words):
        self.room.stage.handle(pygame.Event(pygame.TEXTINPUT, text=words))
        self.key(pygame.K_RETURN)

    def say(self, words):
        """The keys are a flute until the stage has seen the take end."""
        yield from self.until(lambda: self.room.stage.performance.state.activity == "idle")
        if not self.room.stage._keys.typing:
            self.key(pygame.K_TAB)
        self.type(words)

    def picture(self, name):
        if folder := os.environ.get("PICTURES"):
            self._pictures += 1
            pygame.image.save(display.screen(), Path(folder, f"{self._pictures:03} {name}.png"))

    def _click(self, name):
        place = self.button(name).area.center
        for kind in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            self.room.stage.handle(pygame.Event(kind, pos=place, button=pygame.BUTTON_LEFT))
