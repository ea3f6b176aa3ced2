"""The listener's process. It is told whether a piano plays, and is then sent the microphone's blocks."""

import os

from music_machine.audio.signals import Captured
from music_machine.listening.listener import NoteListener
from music_machine.processes.child import join_parent


def main() -> None:
    sender, messages = join_parent()
    listener = None
    for message in messages:
        if isinstance(message, bool):
            listener = NoteListener(piano=message)
            sender.send(message)
        elif listener and isinstance(message, Captured):
            for found in listener.hear(message):
                sender.send(found)
    os._exit(0)


main()
