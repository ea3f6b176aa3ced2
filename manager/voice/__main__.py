"""The voice's process, where all inference runs. It ends when its standard input closes."""

import os
import sys
import threading
import traceback

import prompts
from manager.voice.wire import Setup
from manager.voice.worker import Worker
from music_machine.processes.child import join_parent


def _die(failure: threading.ExceptHookArgs) -> None:
    """With one thread gone, the rest is no use. The parent starts a new process."""
    traceback.print_exception(failure.exc_value)
    sys.stderr.flush()
    os._exit(1)


def main() -> None:
    sender, messages = join_parent()
    threading.excepthook = _die
    if isinstance(setup := next(messages, None), Setup):
        prompts.replace_with(dict(setup.settings.own_prompts))
        worker = Worker(setup, sender.send)
        for message in messages:
            worker.receive(message)
    os._exit(0)


main()
