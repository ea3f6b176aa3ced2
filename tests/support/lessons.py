"""A whole workshop in this process, on the virtual clock."""

import os
from pathlib import Path

from manager.journal.writing import Journal
from manager.teachers.coach.coach import Coach
from manager.teachers.fallback import WithFallback
from manager.teachers.gpt import GptTeacher
from manager.teachers.server import Server
from manager.workshop.virtual import VirtualWorkshop
from tests.support.studio import PATIENCE_S
from tests.support.takes import messages_of, state_of


class Room(VirtualWorkshop):
    """The coach teaches, unless there is a `server`."""

    def __init__(self, library, server=None, song="twinkle", take=(), patience_s=PATIENCE_S, key=""):
        state = state_of(library.find(song))
        teacher = Coach("Ann", library)
        if server:
            teacher = WithFallback(
                GptTeacher(Server("test", server.url, key, patience_s)), teacher, patience_s
            )
        super().__init__(
            teacher, "Ann", state, library, Journal(Path(os.devnull), key), take=messages_of(take)
        )
        self.workshop.settle()

    @property
    def state(self):
        return self.machine.state

    def say(self, *lines):
        """Returns what the teacher said in answer."""
        before = len(self.of("speech"))
        self.workshop.run_script(lines)
        return " ".join(line["text"] for line in self.of("speech")[before:])

    @property
    def rows(self):
        return [line.to_json() for line in self.lines]

    def of(self, event):
        return [line.to_json() for line in self.lines if event == line.EVENT]

    @property
    def calls(self):
        return [(line["name"], line["ok"]) for line in self.of("call") if line["name"] != "Wait"]

    @property
    def speech(self):
        return " ".join(line["text"] for line in self.of("speech"))
