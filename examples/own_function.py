"""A function of your own, which the teacher can call: here, a tuning table."""

from collections.abc import Iterator

import fipple


def frequency_of(pitch: int, concert_a: float = 440) -> str:
    """The frequency of a MIDI pitch, for a learner who is tuning."""
    if not 0 <= pitch <= 127:
        raise fipple.BadInput("That is no MIDI pitch. Give one from 0 to 127.")
    hertz = concert_a * 2 ** ((pitch - 69) / 12)
    print(f"The tuner is set to {hertz:.1f} Hz.")
    return f"{hertz:.1f} Hz"


def teacher(situation: fipple.Situation) -> Iterator[str | fipple.Call]:
    if situation.heard:
        yield "Here is your G."
        yield fipple.Call("frequency_of", {"pitch": 67})


# Leave out the teacher, and GPT is offered the function, with its docstring and its arguments.
fipple.run_workshop("twinkle", teacher=teacher, functions=[frequency_of], says=["Help me tune"])
