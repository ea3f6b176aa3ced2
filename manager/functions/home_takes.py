"""The functions that consult the takes which a learner has recorded at home."""

from manager.context.tokens import quoted
from manager.functions.calls import CheckRecording, ListRecordings, TranscribeRecording
from manager.functions.recordings import Recordings
from manager.functions.resources import Resources
from music_machine.commands import Outcome
from songs.errors import BadInput
from songs.hands import for_piano


def list_recordings(call: ListRecordings, at_hand: Resources) -> Outcome:
    listed = "; ".join(f"{quoted(name)} of {day}" for name, day in recordings_in(at_hand).listed())
    return Outcome(True, listed or "There are none.")


def transcribe_recording(call: TranscribeRecording, at_hand: Resources) -> Outcome:
    return Outcome(True, recordings_in(at_hand).transcribed(call.name))


def check_recording(call: CheckRecording, at_hand: Resources) -> Outcome:
    recordings, state = recordings_in(at_hand), at_hand.state
    song = for_piano(at_hand.library.find(call.song_title or state.song.title))
    return Outcome(True, f"Against {quoted(song.title)}: {recordings.checked(call.name, song, state)}")


def recordings_in(at_hand: Resources) -> Recordings:
    if not at_hand.recordings:
        raise BadInput("No recordings can be reached here. Ask in a live workshop.")
    return at_hand.recordings
