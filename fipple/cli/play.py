"""fipple songs play"""

import io
import time
from contextlib import closing
from pathlib import Path

from fipple import terminal
from fipple.cli.practice import music_choices
from fipple.home.lesson_files import lesson_settings
from fipple.home.songs import PartChoice, find_song, open_library
from fipple.settings import outputs
from fipple.settings.soundfont import read_soundfont
from fipple.workshop.attendees import attendee_named
from fipple.workshop.opening_state import PlayerSetup, opening_state
from music_machine.performing.performance import Performance, reference_of
from songs.errors import BadInput
from songs.outputs import is_stream, write_output

_RATE = 44_100
_LEAD_S, _LOOKS_EVERY_S = 0.5, 0.05
_LONGEST_S = 30 * 60
_MIDI_SUFFIXES = (".mid", ".midi")


def play_song(
    song: str,
    choice: PartChoice,
    setup: PlayerSetup,
    tempo: float | None,
    bars: str | None,
    file: Path | None,
) -> None:
    if file:
        outputs.check_file(file, song)
        if file.suffix.lower() not in (".wav", *_MIDI_SUFFIXES) and not is_stream(file):
            raise BadInput(f"{file} is no .wav or .mid file. Give it one of those endings.")
    library = open_library(checked=False)
    lesson, score = lesson_settings(song, library), find_song(song, library, choice)
    choices = music_choices(lesson.tempo if tempo is None else tempo, bars)
    state = opening_state(score, setup.for_lesson(lesson), library, attendee_named(""), choices)
    passage = state.performed_passage()
    if passage.length_s > _LONGEST_S:
        raise BadInput(f"It lasts over the limit of {_LONGEST_S // 60} minutes. Choose a part with --bars.")
    performance = reference_of(passage, state.instrument, state.band_in(passage, listening=True))
    what = f"{score.title}, {state.selection}, {passage.length_s:.0f} s"
    if file is None:
        _play(performance, what)
        return
    if file.suffix.lower() in _MIDI_SUFFIXES:
        from fipple.export.midi import performance_as_midi

        content = performance_as_midi(performance, state.passage())
    else:
        content = _as_wav(performance, passage.length_s)
    write_output(file, [content], terminal.remark)
    terminal.say(f"Wrote {file}: {what}.", aside=outputs.takes_standard_output(file, False))


def _play(performance: Performance, what: str) -> None:
    from music_machine.audio.clock import SampleClock
    from music_machine.audio.output import SoundOutput
    from music_machine.audio.timbres.bank import bank_of

    bank = bank_of(read_soundfont())
    try:
        output = SoundOutput(clock := SampleClock(-time.perf_counter()), bank=bank)
    except BadInput as problem:
        raise BadInput(f"{problem} Or write a file, with -o FILE.wav.") from problem
    with closing(output):
        tones = performance.tones()
        origin_s = clock.now_s() + output.delay_s + _LEAD_S
        output.mixer.schedule_tones(origin_s, tones)
        terminal.say(f"Playing {what}.")
        while clock.now_s() < origin_s or output.mixer.has_more("reference"):
            if output.stalled:
                raise BadInput("The sound device has stopped. Reconnect it, and start again.")
            time.sleep(_LOOKS_EVERY_S)
        time.sleep(output.delay_s)


def _as_wav(performance: Performance, length_s: float) -> bytes:
    import numpy as np
    import soundfile

    from music_machine.audio.rendering import render_tones
    from music_machine.audio.timbres.bank import bank_of

    samples = render_tones(performance.tones(), _RATE, bank_of(read_soundfont()))
    with_last_rests = np.pad(samples, (0, max(0, round(length_s * _RATE) - len(samples))))
    soundfile.write(sound := io.BytesIO(), with_last_rests, _RATE, format="WAV", subtype="PCM_16")
    return sound.getvalue()
