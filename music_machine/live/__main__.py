"""The machine's process. It ends when its standard input closes, and so never outlives its parent."""

import gc
import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterator

from music_machine.instruments.messages import Breath, NoteOff, NoteOn
from music_machine.live.runner import Runner
from music_machine.live.wire import Request, Sender, Setup, receive

_THREAD_SWITCH_S = 0.0005


def _relay(messages: Iterator[object], runner: Runner) -> None:
    try:
        for message in messages:
            if isinstance(message, Request):
                runner.request(message)
            elif isinstance(message, NoteOn | NoteOff | Breath):
                runner.play(message)
    finally:
        runner.stop()


def main() -> None:
    # Ctrl-C reaches the whole terminal group, and the parent decides what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.setswitchinterval(_THREAD_SWITCH_S)
    # Sound drivers print to standard output, which is the wire.
    sender = Sender(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)
    messages = receive(sys.stdin.buffer)
    setup = next(messages, None)
    try:
        if isinstance(setup, Setup):
            runner = Runner(setup, sender.send)
            signal.signal(signal.SIGTERM, lambda *_: runner.stop())
            threading.Thread(target=_relay, args=(messages, runner), daemon=True, name="relay").start()
            gc.freeze()
            runner.run()
    except Exception:
        traceback.print_exc()
    sender.close()
    sys.stderr.flush()
    # Closing a vanished sound or MIDI device can hang, and the system frees them anyway.
    os._exit(0)


main()
