"""Whole workshops made from a seed, with all that makes a live one hard to repeat.

Notes arrive stamped in the past, the clock advances unevenly, replies stream in scraps and are cut off,
voices come and go, and people change things by hand.
"""

import json
import random

from manager.context.news import Heard
from manager.dialogue.actions import Draft, VoiceBegan, VoiceDismissed
from manager.dialogue.speech_output import TextOnlySpeech
from manager.functions.calls import LoadSong
from manager.journal.writing import Journal
from manager.scorecard.baselines import RandomTeacher
from manager.simulated.learners import KINDS, SimulatedLearner
from manager.teachers.coach.coach import Coach
from manager.teachers.interface import Call, Speech, Text, Usage
from manager.workshop.virtual import VirtualWorkshop
from music_machine import commands
from music_machine.events import PracticeStarted
from music_machine.instruments.messages import NoteOff, NoteOn
from songs.library import Library
from tests.support.takes import state_of

WORDS = (
    "start",
    "yes",
    "again",
    "slower",
    "bars 2 to 4",
    "wait for me",
    "hint mode",
    "let me hear it",
    "Ouch!",
)
BY_HAND = (
    commands.InterruptSession(),
    commands.StartSession(),
    commands.ModifyTempo(tempo_multiplier=1.3),
    commands.SetHapticMode(mode="fixed_adaptive"),
    commands.ToggleVisual(state=False),
    commands.SetVolume(channel="metronome", muted=True),
    commands.DefineHapticPreset(name="mine", guide=("every_note",), fingers=(0, 4)),
    LoadSong(song_title="salley"),
)


class Streaming(RandomTeacher):
    """Like a model: text in scraps, with thoughts, and now and then a broken call."""

    def reply(self, request):
        for piece in super().reply(request):
            if isinstance(piece, Speech):
                text = f'"""Hm, {len(request.messages)}.""" {piece.text} Ça va, 小星星.'
                size = self._chance.randint(1, 9)
                yield from (Text(text[at : at + size]) for at in range(0, len(text), size))
            elif self._chance.random() < 0.1:
                yield Call(piece.name, '{"broken": ', extras={"signature": json.dumps([1.5, None])})
            else:
                yield piece
        yield Usage(100, 10)


def run_seeded_workshop(seed, path, length_s=120):
    chance, library = random.Random(seed), Library(None)
    kind = KINDS[chance.choice(list(KINDS))]
    learner = SimulatedLearner(kind, seed)
    teacher = Coach("Zoë", library) if seed % 3 else Streaming(chance, library)
    state, player = state_of(library.find(kind.song)), learner.play if chance.random() < 0.25 else None
    with VirtualWorkshop(
        teacher, "Zoë", state, library, Journal(path), speech=TextOnlySpeech(40), player=player
    ) as room:
        machine, workshop, to_play = room.machine, room.workshop, []

        def play(event):
            if isinstance(event, PracticeStarted):
                to_play[:] = [
                    (NoteOn if isinstance(m, NoteOn) else NoteOff)(
                        event.origin_s + m.at_s + chance.gauss(0, 0.008), m.pitch
                    )
                    for m in learner.play(machine.state)
                ]

        if not player:
            machine.perform(commands.UseTake(None))
            machine.listen(play)
        while machine.now_s() < length_s:
            machine.run_until(machine.now_s() + chance.expovariate(8))
            while to_play and to_play[0].at_s < machine.now_s():
                machine.hear(to_play.pop(0))
            _disturb(workshop, chance, 0.04 if machine.state.activity == "idle" else 0.004)
            workshop.inbox.post(lambda _: None)
            workshop.catch_up()
    return [line.to_json() for line in room.lines]


def _disturb(workshop, chance, rate):
    words = chance.choice(WORDS[: -1 if chance.random() < 0.8 else None])
    if workshop.listening and chance.random() < 0.2:
        workshop.inbox.post(chance.choice((Draft(words), Heard(words, 1.0), VoiceDismissed())))
    elif chance.random() < rate:
        workshop.inbox.say(words)
    elif chance.random() < rate / 2:
        workshop.inbox.post(VoiceBegan(cuts_in=True, frees_gloves=True))
    elif chance.random() < rate / 2:
        workshop.inbox.do_by_hand(chance.choice(BY_HAND))
