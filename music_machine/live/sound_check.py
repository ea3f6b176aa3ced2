"""A short-lived process that answers which of some sound devices work now.

PortAudio lists the devices once, and cannot be relied on to list them again in the same process.
"""

import time
from contextlib import closing, suppress

from music_machine.audio.clock import SampleClock
from music_machine.audio.devices import take_own_jack_name
from music_machine.audio.microphone import Microphone
from music_machine.audio.output import SoundOutput
from music_machine.live.wire import SoundDevice
from music_machine.processes.child import join_parent
from music_machine.processes.priority import INFERENCE_NICENESS, yield_to_the_music
from music_machine.processes.waiting import wait_until
from songs.errors import BadInput

_FLOWS_WITHIN_S = 1.0


def _works(device: SoundDevice) -> bool:
    clock, heard = SampleClock(-time.perf_counter()), list[object]()
    with suppress(BadInput):
        if device.kind == "input":
            with closing(Microphone(clock, device.name, heard.append)):
                return wait_until(lambda: bool(heard), _FLOWS_WITHIN_S)
        with closing(SoundOutput(clock, device.name)) as output:
            return wait_until(lambda: output.mixer.position > 0, _FLOWS_WITHIN_S)
    return False


def main() -> None:
    yield_to_the_music(INFERENCE_NICENESS)
    take_own_jack_name("check")
    sender, messages = join_parent()
    if isinstance(devices := next(messages, None), frozenset):
        sender.send(frozenset(filter(_works, devices)))
    sender.close()


main()
