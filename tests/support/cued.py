"""A machine on the virtual clock, with a record of the sounds that it asks for."""

from dataclasses import replace

from music_machine.audio.cueing import Cueing
from music_machine.link import VirtualMachine
from music_machine.state import arranged_for
from tests.support.takes import state_of


def seated(score, instrument="piano", **settings):
    return state_of(arranged_for(instrument, score), instrument=instrument, **settings)


class Cued:
    def __init__(self, state, take=()):
        self.tones, self.clicks, self._events = [], [], []
        self._machine = VirtualMachine(state, take)
        self._machine.listen(self._events.append)
        self._machine.listen(Cueing(self).follow)

    def run(self, *commands):
        for command in commands:
            assert self._machine.perform(command).ok
        while self._machine.step():
            pass
        return self._events

    def schedule_metronome(self, origin_s, clicks):
        self.clicks += [replace(click, at_s=origin_s + click.at_s) for click in clicks]

    def schedule_tones(self, origin_s, tones, rings_on=False):
        self.tones += [replace(tone, onset_s=origin_s + tone.onset_s) for tone in tones]

    def add_tone(self, tone):
        self.tones.append(tone)

    def silence(self, channel):
        pass
