"""The stage in a scripted show: a lesson's stage, with the presenter's keys and a teleprompter."""

import pygame

from fipple.stage.lesson_scene import ENTER, LessonScene
from fipple.stage.scene import Backstage
from fipple.stage.teleprompter import Teleprompter
from manager.script.director import Director
from manager.script.prompt import prompt_for
from music_machine.instruments.messages import Pedal
from music_machine.live.wire import FromDevices

# Page Down and Page Up are what a presenter's clicker sends.
_ADVANCE = (*ENTER, pygame.K_PAGEDOWN)
_JUMPS = {pygame.K_LEFT: -1, pygame.K_PAGEUP: -1, pygame.K_RIGHT: 1}
_HAND_OVER = pygame.K_F3
_MOUSE = (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP, pygame.MOUSEMOTION, pygame.MOUSEWHEEL)


class ShowScene(LessonScene):
    """The stage as a presenter has it, during a scripted show."""

    def __init__(self, director: Director, pedal: int, prompts: bool, backstage: Backstage) -> None:
        super().__init__(backstage)
        self.teleprompter = Teleprompter() if prompts else None
        self._director = director
        self._pedal = pedal
        self._keys_down: set[int] = set()
        self._machine.listen_to_devices(self._hear_pedal)

    def draw(self) -> None:
        self._keys.allow_typing(self._director.is_live, self._machine.now_s())
        super().draw()
        if self.teleprompter:
            self.teleprompter.make_way(self._director.is_live)
            self.teleprompter.show(prompt_for(self._director, self.performance.state))

    def handle(self, event: pygame.Event) -> None:
        elsewhere = self.teleprompter is not None and self.teleprompter.owns(event)
        if event.type == pygame.WINDOWCLOSE and self.teleprompter and elsewhere:
            self.teleprompter.close()
            self.teleprompter = None
        elif event.type == pygame.WINDOWCLOSE:
            self._closed = True
        elif event.type == pygame.WINDOWEXPOSED and self.teleprompter:
            self.teleprompter.forget_picture()
        elif not (elsewhere and event.type in _MOUSE):
            super().handle(event)

    @property
    def _takes_words(self) -> bool:
        return self._director.is_live

    def _handle_keys(self, event: pygame.Event, now_s: float) -> None:
        if event.type == pygame.KEYUP:
            self._keys_down.discard(event.key)
        elif event.type == pygame.WINDOWFOCUSLOST:
            self._keys_down.clear()
        in_script = not self._director.is_live and self._panel != "songs"
        if event.type != pygame.KEYDOWN or not (
            event.key == _HAND_OVER or (in_script and event.key in (*_ADVANCE, *_JUMPS))
        ):
            super()._handle_keys(event, now_s)
        # A key that is held down repeats, and would race through the script.
        elif event.key not in self._keys_down:
            self._keys_down.add(event.key)
            if event.key == _HAND_OVER:
                self._director.hand_over()
            elif event.key in _JUMPS:
                self._director.jump(_JUMPS[event.key])
            else:
                self._director.advance()

    def _hear_pedal(self, message: FromDevices) -> None:
        if message == Pedal(self._pedal, down=True):
            self._director.advance(cuts_music=False)

    def _toggle_full_screen(self) -> None:
        """Leaving the full screen closes every window, and on a single screen the stage's layout moves."""
        reopens = self.teleprompter if self._full_screen or pygame.display.get_num_displays() == 1 else None
        if reopens:
            reopens.close()
        super()._toggle_full_screen()
        self.teleprompter = Teleprompter() if reopens else self.teleprompter
