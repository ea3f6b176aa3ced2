"""The sounds that a recorded workshop scheduled, kept so that they can be played from any place."""

from collections.abc import Iterable
from dataclasses import replace

from music_machine.instruments.tones import Tone
from music_machine.judging.passage import Click
from music_machine.state import Channel


class SoundTrack:
    """It stands where the mixer stood."""

    def __init__(self) -> None:
        self.clicks: list[Click] = []
        self.now_s = 0.0
        self.muted: set[Channel] = set()
        self._ended: list[Tone] = []
        self._latest: list[Tone] = []

    @property
    def tones(self) -> list[Tone]:
        return [*self._ended, *self._latest]

    def schedule_metronome(self, origin_s: float, clicks: Iterable[Click]) -> None:
        if "metronome" not in self.muted:
            self.clicks += [replace(click, at_s=origin_s + click.at_s) for click in clicks]

    def schedule_tones(self, origin_s: float, tones: Iterable[Tone], rings_on: bool = False) -> None:
        while self._latest and self._latest[-1].onset_s > self.now_s:
            self._latest.pop()
        for tone in tones:
            self.add_tone(replace(tone, onset_s=origin_s + tone.onset_s))

    def add_tone(self, tone: Tone) -> None:
        if "reference" not in self.muted:
            self._latest.append(tone)

    def silence(self, channel: Channel) -> None:
        """A journal tells of that by the machine's falling idle."""

    def end_at(self, at_s: float) -> None:
        while self.clicks and self.clicks[-1].at_s > at_s:
            self.clicks.pop()
        begun = (tone for tone in self._latest if tone.onset_s < at_s)
        self._ended += [replace(tone, length_s=min(tone.length_s, at_s - tone.onset_s)) for tone in begun]
        self._latest = []
