"""The machine's process. It ends when its standard input closes, and so never outlives its parent."""

import gc
import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterator

from music_machine.audio.devices import take_own_jack_name
from music_machine.live.runner import Runner
from music_machine.live.wire import Setup
from music_machine.processes.child import join_parent
from music_machine.processes.priority import ask_for_prompt_turns


def _relay(messages: Iterator[object], runner: Runner) -> None:
    try:
        for message in messages:
            runner.receive(message)
    finally:
        runner.stop()


def main() -> None:
    ask_for_prompt_turns()
    take_own_jack_name("machine")
    sender, messages = join_parent()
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
