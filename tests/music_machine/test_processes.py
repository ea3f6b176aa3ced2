import os
from dataclasses import replace

from music_machine.processes.child import Sender, receive
from tests.support.takes import state_of, tune


class Meddler:
    """Does in mid-pickle what another thread may do."""

    def __init__(self):
        self.meddle = None

    def __reduce__(self):
        self.meddle()
        return str, ("sent",)


def sent(message):
    reading, writing = os.pipe()
    sender = Sender(os.fdopen(writing, "wb"))
    sender.send(message)
    sender.close()
    return [*receive(os.fdopen(reading, "rb"))]


def test_a_score_gets_through_while_another_thread_first_asks_for_its_bar_names():
    song = replace(tune("CDEF|"), title=Meddler())
    vars(song).pop("bar_names", None)
    song.title.meddle = lambda: song.bar_names
    assert [(each.title, each.notes) for each in sent(song)] == [("sent", song.notes)]


def test_so_does_a_state_that_is_first_asked_for_its_style():
    state = replace(state_of(tune("CDEF|")), mode=Meddler())
    state.mode.meddle = lambda: state.style
    assert [each.mode for each in sent(state)] == ["sent"]
