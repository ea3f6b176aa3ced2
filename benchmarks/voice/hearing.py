"""What must never become a turn, and what must."""

import re
import time
from itertools import cycle

import numpy as np
from rapidfuzz.distance import Levenshtein

from benchmarks.voice import gaps
from music_machine import commands
from music_machine.audio.voices import click
from tests.support.acoustics import at_level, joined, read, wind_melody, wind_notes
from tests.support.studio import RATE

_DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_SPELLINGS = {"mr": "mister", **{str(number): word for number, word in enumerate(_DIGITS)}}


def word_error_rate(clips, transcripts):
    """Sentences and single digits apart. A clip that opened no turn has lost all of its words."""

    def plain(text):
        return [_SPELLINGS.get(word, word) for word in re.findall(r"\w+", text.lower())]

    parts = []
    for name, several in (("all", (True, False)), ("sentences", (True,)), ("digits", (False,))):
        pairs = [
            (plain(s), plain(t))
            for (_, s), t in zip(clips, transcripts, strict=True)
            if (" " in s) in several
        ]
        errors, count = (
            sum(Levenshtein.distance(*pair) for pair in pairs),
            sum(len(pair[0]) for pair in pairs),
        )
        parts.append(f"{name} {errors}/{count} = {errors / max(1, count):.1%}")
    return ", ".join(parts)


def instruments(data, seconds):
    """The piano, the wind notes as recorded, and tunes spliced from them, in turn."""
    piano = read(data / "piano-recordings" / "bach_fugue_bwv858.mp3")
    notes = wind_notes(data)
    plain = joined(*(part for note in notes for part in (at_level(note), 0.3)))
    return np.resize(joined(at_level(piano), plain, at_level(wind_melody(notes, 60))), round(seconds * RATE))


def measure_false_turns(rig, data, minutes):
    """The teacher talks through every other minute, and the instruments rest for half of that."""
    since, sound = len(rig.journal), instruments(data, 60 * minutes)
    sound *= np.arange(len(sound)) / RATE % 120 > 30
    start, replies = rig.room.say(sound), cycle(gaps.REPLIES)
    while (seconds := (rig.room.position() - start) / RATE) < 60 * minutes:
        if seconds % 120 < 60:
            rig.model.will_say(next(replies))
            rig.fipple.workshop.inbox.say("Go on.")
        rig.settle()
    time.sleep(3)
    false = [line["text"] for line in rig.lines("heard", since) if line["last_word_s"]]
    onsets = len(rig.lines("voice_began", since))
    print(f"False turns in {minutes:g} minutes: {len(false)} {false}; taken for a voice at first: {onsets}")


def measure_clips(rig, clips):
    """The machine plays no metronome with the reference, so the clicks come from the room, uncancelled."""
    transcripts, beat = [], joined(0.29 * click(RATE, False), 0.56)
    rig.model.will_say("")
    for clip, _ in clips:
        since = len(rig.journal)
        rig.fipple.machine.perform(commands.PlayReference())
        sound = joined(1.0, at_level(clip), 0.8)
        rig.play(sound + np.resize(beat, len(sound)))
        rig.settle()
        transcripts.append(" ".join(line["text"] for line in rig.lines("heard", since)))
    rig.reset()
    print(f"Clips heard over the reference and clicks: {sum(map(bool, transcripts))} of {len(clips)}")
    print(f"  word errors: {word_error_rate(clips, transcripts)}")
