"""The stage in a scripted show: a lesson's stage, with the presenter's keys and a teleprompter."""

import pygame

from fipple.stage.lesson_scene import ENTER, LessonScene
from fipple.stage.scene import Backstage
from fipple.stage.teleprompter import Teleprompter
from manager.script.director import Director
from manager.script.prompt import prompt_for
from manager.script.remote import Press, Remote
from music_machine.instruments.messages import Pedal
from music_machine.live.wire import FromDevices, StopGloves

# Page Down and Page Up are what a presenter's clicker sends.
_KEYS: dict[int, Press] = {
    **dict.fromkeys((*ENTER, pygame.K_PAGEDOWN), "advance"),
    **dict.fromkeys((pygame.K_LEFT, pygame.K_PAGEUP), "back"),
    pygame.K_RIGHT: "skip",
    pygame.K_F3: "hand_over",
}
_MOUSE = (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP, pygame.MOUSEMOTION, pygame.MOUSEWHEEL)


class ShowScene(LessonScene):
    """The stage as a presenter has it, during a scripted show. With a `remote`, it shows no cue."""

    def __init__(
        self, director: Director, pedal: int, prompts: bool, remote: Remote | None, backstage: Backstage
    ) -> None:
        super().__init__(backstage)
        self.teleprompter = Teleprompter() if prompts and not remote else None
        self._remote = remote
        self._director = director
        self._pedal = pedal
        self._keys_down: set[int] = set()
        self._machine.listen_to_devices(self._hear_pedal)

    def draw(self) -> None:
        self._keys.allow_typing(self._director.is_live, self._machine.now_s())
        super().draw()
        if self._remote:
            self._remote.prompt = prompt_for(self._director, self.performance.state)
            while not self._remote.presses.empty():
                self._obey(self._remote.presses.get())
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
        press = _KEYS.get(event.key) if event.type == pygame.KEYDOWN else None
        if not (press and (in_script or press == "hand_over")):
            super()._handle_keys(event, now_s)
        # A key that is held down repeats, and would race through the script.
        elif event.key not in self._keys_down:
            self._keys_down.add(event.key)
            self._obey(press)

    def _obey(self, press: Press) -> None:
        match press:
            case "stop":
                self._machine.send(StopGloves())
                self._stop()
            case "hand_over":
                self._director.hand_over()
            case "advance":
                self._director.advance()
            case "back" | "skip" if not self._director.is_live:
                self._director.jump(1 if press == "skip" else -1)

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
