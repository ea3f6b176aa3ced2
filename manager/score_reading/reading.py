"""Asks the model for the notes, and checks what can be checked without eyes."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import prompts
from manager.teachers.connection import Connection
from manager.teachers.failures import CutOff
from manager.teachers.interface import TeacherFailed, Text
from manager.teachers.server import Server
from music_machine.state import FULL_KEYBOARD
from songs.errors import BadInput
from songs.formats.abc import read_tune, split_book, written_bars
from songs.formats.lesson_note import abc_in
from songs.pitch import pitch_name
from songs.score import Score

_LONGEST_REPLY, _MOST_DOUBTS = 100_000, 12


@dataclass(frozen=True)
class Reading:
    abc: str
    score: Score
    doubts: list[str]


def as_data_url(page: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(page).decode()}"


def read_pages(pages: list[bytes], server: Server, title: str) -> Reading:
    """A reading that fails the checks is sent back once, and the better of the two is kept."""
    pictures = [
        {"type": "image_url", "image_url": {"url": as_data_url(page), "detail": "high"}} for page in pages
    ]
    messages: list[Any] = [
        {"role": "system", "content": prompts.sections("reading")["task"]},
        {"role": "user", "content": pictures},
    ]
    readings: list[Reading] = []
    connection = Connection(server)
    for _ in range(2):
        reply = _ask(connection, messages)
        try:
            if not (
                abc := abc_in(reply)
                or (reply.partition("X:")[2] and f"X:{reply.partition('X:')[2].partition('```')[0]}")
            ):
                raise BadInput("There is no ABC in the answer.")
            readings.append(checked(abc.strip() + "\n", title))
            problems = " ".join(readings[-1].doubts)
        except BadInput as problem:
            problems = str(problem)
        if not problems:
            break
        again = prompts.sections("reading")["again"].format(problems=problems)
        messages += [{"role": "assistant", "content": reply}, {"role": "user", "content": again}]
    if not readings:
        raise BadInput(
            "The model could not read music from it. Try a sharper picture, or use MusicXML, MIDI or ABC."
        )
    return min(readings, key=lambda reading: len(reading.doubts))


def checked(abc: str, title: str) -> Reading:
    score = read_tune(split_book(abc)[0], title)
    return Reading(abc, score, [*dict.fromkeys(_doubts(abc, score))][:_MOST_DOUBTS])


def _doubts(abc: str, score: Score) -> Iterator[str]:
    voices = written_bars(split_book(abc)[0])
    for name, bars in voices.items():
        whose = f" of voice {name[:8]}" if len(voices) > 1 else ""
        for index, bar in enumerate(bars):
            length, full = bar.length_quarters, bar.meter.bar_quarters
            # A pickup, the bar that makes up for it, and a bar that a repeat sign divides.
            divided = any(
                length + other.length_quarters == full
                for other in bars[max(0, index - 1) : index + 2]
                if other is not bar
            )
            at_an_end = index == 0 or (index == len(bars) - 1 and bars[0].length_quarters < full)
            if length > full or (length < full and not (divided or at_an_end)):
                yield (
                    f"Bar {bar.number}{whose} lasts {float(length):g} quarter notes, "
                    f"where {bar.meter} has {float(full):g}."
                )
    if len({len(bars) for bars in voices.values()}) > 1:
        yield "The voices differ in their number of bars."
    for note in score.notes:
        if not FULL_KEYBOARD[0] <= note.pitch <= FULL_KEYBOARD[1]:
            yield (
                f"{pitch_name(note.pitch)} in bar "
                f"{score.bar_at(note.start_quarters).number} is beyond the range of a piano."
            )


def _ask(connection: Connection, messages: list[Any]) -> str:
    reply = ""
    try:
        for piece in connection.ask(messages):
            if isinstance(piece, Text):
                reply += piece.text
            if len(reply) > _LONGEST_REPLY:
                raise CutOff("length")
    except TeacherFailed as failure:
        too_long = isinstance(failure, CutOff) and failure.reason != "content_filter"
        cause = (
            "The model's answer was too long, and was cut off. Give it fewer pages." if too_long else failure
        )
        raise BadInput(
            f"{cause} A picture needs a vision model; MusicXML, MIDI and ABC need none."
        ) from failure
    return reply.replace("\r\n", "\n")
