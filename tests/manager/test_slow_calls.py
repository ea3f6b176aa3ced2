"""A call that blocks for as long as the test likes, beside a real machine."""

import os
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from manager.dialogue.actions import VoiceBegan
from manager.functions.calls import CheckRecording, StartLesson, Wait
from manager.journal.writing import Journal
from manager.teachers.interface import call_of
from manager.workshop.attendee import Attendee
from manager.workshop.inbox import Inbox
from manager.workshop.workshop import Teaching, Workshop
from music_machine.commands import FreeFingers, InterruptSession, ModifyTempo, StartSession
from music_machine.events import Fed, PracticeStarted
from music_machine.live.wire import Devices
from tests.support.studio import PATIENCE_S, live, wait_for
from tests.support.takes import state_of, tune


class Blocked:
    def __init__(self):
        self.entered, self.released = threading.Event(), threading.Event()

    def __call__(self, result):
        self.entered.set()
        assert self.released.wait(PATIENCE_S)
        return result

    def listed(self, *_):
        return [("Monday", "2026-01-05")]

    def checked(self, *_):
        return self("It was fine.")


class Calling:
    label = "Test"

    def __init__(self, *commands):
        self._commands = commands

    def reply(self, request):
        commands, self._commands = self._commands, ()
        return map(call_of, (*commands, Wait()))


@contextmanager
def workshop_with(tmp_path, library, blocked, teacher):
    state, lines = state_of(tune("G4|" * 200), mode="force"), []
    with live(tmp_path, state, Devices(False, None)) as (machine, of):
        journal = Journal(Path(os.devnull))
        journal.watch(lambda line: lines.append(line.to_json()))
        library.borrow(state.song)
        inbox, attendee = Inbox(journal, machine.now_s), Attendee("Ann", recordings=blocked)
        workshop = Workshop(machine, inbox, library, attendee, Teaching(teacher))
        (thread := threading.Thread(target=workshop.run)).start()
        try:
            yield workshop, machine, of, lines
        finally:
            blocked.released.set()
            workshop.inbox.stop()
            thread.join()


@pytest.mark.parametrize("caller", ["teacher", "hand"])
def test_a_voice_and_a_complaint_get_through_while_a_call_blocks(tmp_path, library, caller):
    blocked, calls = Blocked(), (StartSession(), CheckRecording())
    teacher = Calling(*calls) if caller == "teacher" else Calling()
    with workshop_with(tmp_path, library, blocked, teacher) as (workshop, machine, of, lines):
        for command in calls if caller == "hand" else ():
            workshop.inbox.do_by_hand(command)
        assert blocked.entered.wait(PATIENCE_S) and machine.state.activity == "practice"
        workshop.inbox.post(VoiceBegan(cuts_in=True, frees_gloves=True))
        wait_for(lambda: FreeFingers(True) in [event.input for event in of(Fed)])
        workshop.inbox.say("my right hand hurts")
        wait_for(lambda: machine.state.activity == "idle" and machine.state.spared == (3, 4, 5))
        blocked.released.set()
        wait_for(lambda: any(line.get("name") == "CheckRecording" and line["ok"] for line in lines))


@pytest.mark.parametrize("stop", ["words", "escape"])
def test_a_start_that_a_stop_overtook_is_refused_and_other_changes_keep_their_order(tmp_path, library, stop):
    blocked, borrow = Blocked(), library.borrow
    with workshop_with(tmp_path, library, blocked, Calling()) as (workshop, machine, of, lines):
        library.borrow = lambda song: blocked(borrow(song))
        for command in (StartLesson(), ModifyTempo(tempo_multiplier=0.6), ModifyTempo(tempo_multiplier=0.8)):
            workshop.inbox.do_by_hand(command)
        assert blocked.entered.wait(PATIENCE_S)
        workshop.inbox.say("wait") if stop == "words" else workshop.inbox.do_by_hand(InterruptSession())
        wait_for(lambda: InterruptSession() in [event.input for event in of(Fed)])
        blocked.released.set()
        wait_for(lambda: machine.state.tempo_multiplier == 0.8)
        assert not of(PracticeStarted) and machine.state.activity == "idle"
        wait_for(lambda: any("stopped before" in line.get("result", "") for line in lines))
