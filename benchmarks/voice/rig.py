"""A scripted model, a room, and Fipple with its stage, for the parts of this benchmark to drive."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from fipple.home.consent import server_for
from fipple.home.songs import open_library
from fipple.settings.voice import read_voice_settings
from fipple.workshop.attendees import actor_named
from fipple.workshop.local import Options, open_local
from fipple.workshop.teachers import choose_teacher
from manager.workshop.workshop import Teaching
from music_machine.commands import InterruptSession
from tests.support.model_server import ModelServer, Pause, call, text
from tests.support.studio import RATE, wait_for
from tests.support.takes import state_of, tune

FIRST_TOKEN_S = 0.4
TOKENS_PER_S = 50
GREETING = "Hello. I am your teacher for today, and I am glad that you have come to play."


class ScriptedModel:
    """Gives the same reply to whatever it is asked, until it is given another."""

    def __init__(self):
        self._reply = GREETING
        self._server = ModelServer(self._answer, usage=False).__enter__()

    def url(self):
        return self._server.url

    def will_say(self, reply):
        self._reply = reply

    def requests(self):
        return len(self._server.requests)

    def _answer(self, request):
        tokens = text(self._reply) + (call("Wait") if request.get("tools") else [])
        return [
            Pause(FIRST_TOKEN_S),
            *(item for token in tokens for item in (token, Pause(1 / TOKENS_PER_S))),
        ]


@dataclass
class Rig:
    room: object
    model: object
    fipple: object = None
    journal: list = field(default_factory=list)

    def lines(self, event, since=0):
        return [line for line in self.journal[since:] if line["event"] == event]

    def machine_time_s(self, sample):
        return self.room.system_time_s(sample) + self.fipple.machine.now_s() - time.perf_counter()

    def play(self, sound):
        """Returns the samples at which it began and ended, once it has."""
        start = self.room.say(sound)
        wait_for(lambda: self.room.position() > start + len(sound), len(sound) / RATE + 30, 0.05)
        return start, start + len(sound)

    def settle(self):
        workshop = self.fipple.workshop
        time.sleep(0.3)
        wait_for(lambda: not (workshop.teacher_busy or workshop.listening), 120, 0.05)
        time.sleep(0.1)

    def reset(self):
        wait_for(lambda: not self.fipple.workshop.listening, 60, 0.05)
        self.model.will_say("")
        self.fipple.workshop.inbox.do_by_hand(InterruptSession())
        self.settle()


def with_fipple(rig, drive, teacher="gpt"):
    """The stage has the main thread, and `drive` runs beside it."""
    state, library = state_of(tune("C D E/F/ G|A2 G/E/ c|" * 20, tempo=100)), open_library()
    teacher = choose_teacher(server_for(teacher), ann := actor_named("Ann"), library)
    teacher.warm_up()
    options = Options(voice=read_voice_settings(None, None, library))

    def when_ready():
        wait_for(rig.room.connect)
        wait_for(lambda: rig.fipple.voice.hears, 300)
        rig.settle()
        return drive()

    with (
        open_local(options, state, library, ann, Teaching(teacher)) as rig.fipple,
        ThreadPoolExecutor() as pool,
    ):
        rig.journal.clear()
        rig.fipple.journal.watch(lambda line: rig.journal.append(line.to_json()))
        driving = pool.submit(when_ready)
        rig.fipple.show(driving.done)
    return driving.result()


def silences(sound, at_least_s):
    """The start and end of each run of digital silence."""
    edges = np.flatnonzero(np.diff(np.concatenate([[0], sound == 0, [0]]))).reshape(-1, 2)
    return edges[edges[:, 1] - edges[:, 0] >= at_least_s * RATE]


def in_ms(seconds):
    median, p95, worst = 1000 * np.percentile(seconds, [50, 95, 100], method="higher")
    return f"median {median:.0f}, p95 {p95:.0f}, worst {worst:.0f} ms (n={len(seconds)})"
