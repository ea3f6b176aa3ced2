"""A film's music, from the stage's own mixer. Every note begins on its exact sample."""

from collections import deque
from collections.abc import Callable
from operator import attrgetter

import numpy as np

from fipple.film.cut import Cut
from fipple.film.speech import RATE
from manager.replay.reel import Frame, Reel
from music_machine import events
from music_machine.audio.mixer import Mixer
from music_machine.audio.timbres.bank import Bank
from music_machine.audio.voices import Samples
from music_machine.following.orchestra import Orchestra
from music_machine.instruments.messages import NoteOff, NoteOn, Pedal, Sustain
from music_machine.instruments.tones import timbre_of
from music_machine.state import MachineState
from songs.errors import BadInput

_RINGS_ON_S = 10.0
# The orchestra is steered once in each block, and a sound device's are about this long.
_BLOCK = 512
_SUSTAINING_PEDAL = 64
_HEARD = (NoteOn, NoteOff, events.StateChanged, events.OrchestraSteered, events.PracticeEnded)


class Music:
    """Gives the samples of a cut, in order. It starts early, for what still rings as the cut begins."""

    def __init__(self, reel: Reel, cut: Cut, bank: Bank, tell: Callable[[str], None]) -> None:
        self._tell = tell
        self._backing = ""
        self._orchestra: Orchestra | None = None
        self._mixer = mixer = Mixer(RATE, bank)
        early_s = max(0.0, cut.from_s - _RINGS_ON_S)
        mixer.position = round(early_s * RATE)
        scheduled = reel.playback(early_s, 1.0, early_s, with_gloves=False)
        mixer.schedule_metronome(0.0, (click for click in scheduled.clicks if click.at_s < cut.to_s))
        mixer.schedule_tones(0.0, (tone for tone in scheduled.reference if tone.onset_s < cut.to_s))
        heard: list[Frame | Sustain] = [frame for frame in reel.frames if isinstance(frame.item, _HEARD)]
        self._coming = deque(sorted([*heard, *reel.pedalling], key=attrgetter("at_s")))
        self._begin_as_at(early_s, reel.state)
        self.render(round(cut.from_s * RATE) - mixer.position)

    def render(self, count: int) -> Samples:
        mixer, blocks = self._mixer, [np.zeros(0, np.float32)]
        end = mixer.position + count
        while mixer.position < end:
            while self._next_sample(end) <= mixer.position:
                self._follow(self._take_next())
            blocks.append(mixer.render(min(_BLOCK, self._next_sample(end) - mixer.position)))
        return np.concatenate(blocks)

    def _next_sample(self, latest: int) -> int:
        return min(latest, round(self._coming[0].at_s * RATE)) if self._coming else latest

    def _take_next(self) -> object:
        following = self._coming.popleft()
        return following.item if isinstance(following, Frame) else following

    def _begin_as_at(self, at_s: float, state: MachineState) -> None:
        held: dict[int, NoteOn] = {}
        pedal = Sustain(at_s, False)
        while self._coming and self._coming[0].at_s < at_s:
            match item := self._take_next():
                case events.StateChanged():
                    state = item.state
                case NoteOn():
                    held[item.pitch] = item
                case NoteOff():
                    held.pop(item.pitch, None)
                case Sustain():
                    pedal = item
        self._prepare_for(state)
        for item in (pedal, *held.values()):
            self._follow(item)

    def _follow(self, item: object) -> None:
        match item:
            case events.StateChanged():
                self._prepare_for(item.state)
            case NoteOn() | NoteOff():
                self._mixer.play(item)
            case Sustain():
                self._mixer.play(Pedal(_SUSTAINING_PEDAL, item.down))
            case events.OrchestraSteered() if self._orchestra:
                self._orchestra.steer(item)
            case events.PracticeEnded() if self._orchestra:
                self._orchestra.steer(None)

    def _prepare_for(self, state: MachineState) -> None:
        self._mixer.choose_instrument(timbre_of(state.instrument))
        if state.backing == self._backing:
            return
        self._backing, self._orchestra = state.backing, None
        if state.backing:
            try:
                self._orchestra = Orchestra(state.backing, RATE)
            except BadInput:
                self._tell(f"The film has no orchestra, as its backing cannot be read: {state.backing}")
        self._mixer.backing = self._orchestra
