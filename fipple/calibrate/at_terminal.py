"""A calibration's steps, as questions at a terminal."""

import re
import time

from fipple import terminal
from fipple.calibrate.steps import Answer, EndedEarly, Step, asks_to_end
from music_machine.haptics.comfort import FINGER_NAMES

_KEYS: dict[Answer, tuple[str, str]] = {
    "go": ("", "Enter when ready"),
    "resume": ("go", "type go to carry on, or q to end"),
    "keep": ("|y|yes", "Enter keeps it"),
    "more": (r"\+", "+ more"),
    "less": ("-", "- less"),
    "up": ("u|up", "u lifted"),
    "down": ("d|down", "d pressed"),
    "again": ("r|", "r again"),
    "skip": ("s", "s skips"),
    "leave_out": ("x", "x leaves it out"),
}
"""What is typed for each, and how that is said. A bare Enter is the first of a step's that takes it."""


class TerminalAsker:
    def __init__(self) -> None:
        self._title = ""

    def ask(self, step: Step) -> Answer:
        self._announce(step)
        amount = "" if step.degrees is None else f" At {step.degrees:g}°."
        keys = ", ".join(_KEYS[answer][1] for answer in step.answers)
        while True:
            typed = _ask_or_quit(f"{step.text}{amount} ({keys}):")
            for answer in step.answers:
                if re.fullmatch(_KEYS[answer][0], typed):
                    return answer
            if typed in ("n", "no") and "more" in step.answers:
                terminal.say("Then answer + if it is too little, or - if it is too much.")
            else:
                terminal.say("That is not one of the answers. Type q to end without saving.")

    def show(self, step: Step) -> None:
        self._announce(step)
        if step.beat:
            mark = step.beat if step.beat <= step.count_in else "●"
            print(mark, end="\n" if step.beat == step.beats else " ", flush=True)
        elif step.picture in ("beats", "chirps"):
            terminal.say(step.text)

    def say(self, text: str) -> None:
        terminal.say(text)

    def choose_fingers(self, fingers: list[int]) -> list[int]:
        terminal.say("Nothing moves before you answer. The stop button or Ctrl-C releases at once.")
        terminal.say(", ".join(f"{finger + 1} {FINGER_NAMES[finger]}" for finger in fingers))
        question = "Fingers to leave out (numbers, or Enter for none):"
        while not re.fullmatch("[1-6, ]*", typed := _ask_or_quit(question)):
            terminal.say("That is not one of the answers. Type q to end without saving.")
        return [finger for finger in fingers if str(finger + 1) not in typed]

    def wait(self, seconds: float) -> None:
        time.sleep(max(0.0, seconds))

    def _announce(self, step: Step) -> None:
        if step.title != self._title:
            self._title = step.title
            terminal.say(f"{step.title}:")


def _ask_or_quit(question: str) -> str:
    if (answer := terminal.ask(question)) is None or asks_to_end(answer):
        raise EndedEarly
    return answer
