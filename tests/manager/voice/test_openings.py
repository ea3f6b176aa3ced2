import random
from queue import SimpleQueue
from types import SimpleNamespace

import numpy as np
import pytest

from manager.teachers.coach.openings import OPENINGS
from manager.voice import worker
from manager.voice.hearing.turns import Situation
from manager.voice.speaking.speaker import Synthesise, Synthesised, VoiceSpeed
from manager.voice.wire import Opening, Setup, VoiceSettings
from tests.support.lessons import Room
from tests.support.studio import PATIENCE_S


def test_most_replies_to_a_short_answer_begin_with_an_opening(library):
    room, chance = Room(library, song="hot cross"), random.Random(1)
    replies = [room.say(chance.choice(["yes", "yes", "no", "okay", "stop"])) for _ in range(12)]
    assert sum(reply.startswith(OPENINGS) for reply in replies) >= 9


@pytest.mark.parametrize(("endpoint", "voiced"), [(None, ["One.", "Two."]), ("a server", [])])
def test_openings_are_voiced_after_what_is_wanted_now_and_never_by_a_server(
    monkeypatch, tmp_path, endpoint, voiced
):
    def synthesise(order):
        return Synthesised(order.number, np.ones(9, "f"), 9, 0.0)

    monkeypatch.setattr(worker, "Synthesiser", lambda *_: SimpleNamespace(label="", synthesise=synthesise))
    settings = VoiceSettings(tmp_path, Situation(), endpoint=endpoint, openings=("One.", "Two."))
    sent = SimpleQueue()
    voice = worker.Worker(Setup(settings, hears=False, speaks=True), sent.put)
    voice.receive(Synthesise(7, "Now."))
    news = (
        each for each in iter(lambda: sent.get(timeout=PATIENCE_S), None) if not isinstance(each, VoiceSpeed)
    )
    assert next(news).number == 7
    assert [next(news).text for _ in voiced] == voiced
    voice.receive(Synthesise(8, "Later."))
    assert not isinstance(next(news), Opening) and not voice._openings
