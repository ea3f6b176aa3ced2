"""The file that is given to --take, as playing."""

from dataclasses import replace
from pathlib import Path

from fipple import terminal
from fipple.settings.sound_delay import SoundDelays
from music_machine.instruments.take import Take, take_of, without_delay
from music_machine.listening.sound_file import is_sound
from music_machine.state import MachineState
from music_machine.whole_take.recording import read_recording
from music_machine.whole_take.written_pitch import as_written


def with_take(state: MachineState, path: Path, delays: SoundDelays) -> tuple[MachineState, Take]:
    """It counts as played on this computer, so its delays apply."""

    def warn(text: str) -> None:
        terminal.say(f"{path}: {text}", aside=True)

    if is_sound(path):
        from music_machine.listening.takes import take_in_sound

        heard = take_in_sound(path, state.wind is None, warn)
        return replace(state, acoustic=True), without_delay(heard, delays.round_trip_s or 0.0)
    recording = read_recording(path, wind=state.wind is not None, score=state.song)
    for warning in recording.warnings:
        warn(warning)
    if state.wind:
        recording = as_written(recording, state.song, state.wind)
    return state, without_delay(take_of(recording.notes, recording.pedal), delays.for_keys_s)
