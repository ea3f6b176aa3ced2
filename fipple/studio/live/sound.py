"""The machine's sounds, as orders to a browser.
Only the orchestra is made here, a little ahead of its time."""

import threading
from collections.abc import Iterable

from fipple.studio.outbox import Outbox
from music_machine import events
from music_machine.audio.cueing import Cueing
from music_machine.audio.timbres.bank import held_s, range_of
from music_machine.following import backing
from music_machine.following.orchestra import Orchestra
from music_machine.instruments.messages import Sustain
from music_machine.instruments.tones import Tone, timbre_of
from music_machine.judging.passage import Click
from music_machine.state import Channel
from songs.errors import BadInput

_AHEAD_S, _BLOCK = 0.12, 1024


def rows_of(tones: Iterable[Tone], origin_s: float = 0.0) -> list[list[float | None]]:
    """Tones as a page's `audio.note` and `playNotes` take them."""
    return [
        [
            origin_s + t.onset_s,
            t.pitch,
            round(held_s(t), 4),
            t.velocity,
            t.timbre,
            t.slurred,
            t.final_velocity,
        ]
        for t in tones
    ]


class BrowserSound:
    """Tells a browser which sounds to play, and when."""

    def __init__(self, outbox: Outbox) -> None:
        self._outbox = outbox
        self._cueing = Cueing(self)
        self._backing = self._instrument = ""
        self._orchestra: Orchestra | None = None
        self._next_sample = 0

    def follow(self, event: events.Event) -> None:
        self._cueing.follow(event)
        if isinstance(event, events.StateChanged) and event.state.instrument != self._instrument:
            self._instrument = event.state.instrument
            timbre = timbre_of(self._instrument)
            self._outbox.send("instrument", timbre=timbre, pitches=range_of(timbre))
        match event:
            case events.Fed(input=Sustain(down=down)) if self._instrument == "piano":
                self._outbox.send("pedal", down=down)
            case events.StateChanged(state=state) if state.backing != self._backing:
                self._backing, self._orchestra = state.backing, None
                if state.backing:
                    threading.Thread(target=self._seat_orchestra, args=(state.backing,), daemon=True).start()
            case events.OrchestraSteered() if self._orchestra:
                self._orchestra.steer(event)
            case events.PracticeEnded() if self._orchestra:
                self._orchestra.steer(None)

    def keep_ahead_of(self, now_s: float) -> None:
        if not (orchestra := self._orchestra):
            return
        self._next_sample = max(self._next_sample, round(now_s * backing.RATE))
        while self._next_sample < (now_s + _AHEAD_S) * backing.RATE:
            if (block := orchestra.render(self._next_sample, _BLOCK)) is not None:
                self._outbox.sound("reference", self._next_sample / backing.RATE, block, backing.RATE)
            self._next_sample += _BLOCK

    def schedule_metronome(self, origin_s: float, clicks: Iterable[Click]) -> None:
        self._outbox.send("clicks", clicks=[[origin_s + click.at_s, click.beat] for click in clicks])

    def schedule_tones(self, origin_s: float, tones: Iterable[Tone], rings_on: bool = False) -> None:
        self._outbox.send("notes", notes=rows_of(tones, origin_s), replaces=True)

    def add_tone(self, tone: Tone) -> None:
        self._outbox.send("notes", notes=rows_of([tone]), replaces=False)

    def silence(self, channel: Channel) -> None:
        self._outbox.send("silence", channel=channel)

    def _seat_orchestra(self, path: str) -> None:
        try:
            orchestra = Orchestra(path, backing.RATE)
        except BadInput:
            self._outbox.send("notice", text="The backing cannot be read. Upload it again.")
        else:
            self._orchestra = orchestra if path == self._backing else self._orchestra
