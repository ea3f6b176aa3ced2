"""How late the speakers are for a player of MIDI or of the computer's keys: they play along with clicks."""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing

from fipple.calibrate.sound import APART_S, CLICKS, CLICKS_TO_GET_READY, delay_of_presses
from music_machine.audio import voices
from music_machine.audio.clock import SampleClock
from music_machine.audio.output import SoundOutput
from music_machine.instruments.messages import NoteOn, Pedal, Playing
from music_machine.instruments.midi_ports import MidiPorts


def delay_of_keys(tell: Callable[[str], None]) -> float | None:
    """From mixing a click to the press that goes with it. None if there was no steady playing."""
    clock, pressed_s = SampleClock(-time.perf_counter()), list[float]()

    def play(playing: Playing | Pedal) -> None:
        if isinstance(playing, NoteOn):
            pressed_s.append(playing.at_s)

    def take_enter() -> None:
        # Unbuffered, since Python cannot exit while a thread holds the buffer's lock.
        with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as typed:
            while typed.read(1024):
                pressed_s.append(clock.now_s())

    with closing(SoundOutput(clock)) as output:
        MidiPorts("", clock.now_s, play, tell)
        if sys.stdin and sys.stdin.isatty():
            threading.Thread(target=take_enter, daemon=True, name="enter").start()
        tell(
            f"Listen to {CLICKS_TO_GET_READY} clicks. Then play any note on your MIDI instrument, or press "
            f"Enter, exactly with the next {CLICKS - CLICKS_TO_GET_READY}."
        )
        time.sleep(2)
        due_s = [clock.now_s() + 0.5 + output.delay_s + APART_S * number for number in range(CLICKS)]
        for at_s in due_s:
            output.mixer.probe(at_s, voices.click(output.mixer.rate, True))
        time.sleep(max(0.0, due_s[-1] + APART_S - clock.now_s()))
    return delay_of_presses(pressed_s, [at_s - output.delay_s for at_s in due_s[CLICKS_TO_GET_READY:]])
