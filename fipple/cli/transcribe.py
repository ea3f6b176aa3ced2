"""fipple transcribe"""

import json
from pathlib import Path

from fipple import terminal
from fipple.export import notation
from music_machine.listening.easy import easy_version
from music_machine.listening.exact import transcribe_exactly
from music_machine.listening.sound_file import is_sound
from music_machine.listening.transcription import candidates_of, likely
from songs.errors import BadInput
from songs.formats.files import naming, write_whole


def run_transcribe(audio: Path, output: Path, piano: bool, easy: bool, exact: bool, as_json: bool) -> None:
    if exact and not piano:
        raise BadInput("--exact is a model of the piano. Leave it out for a wind instrument.")
    if output.is_dir() or is_sound(output) or output.suffix.lower() not in (".mid", ".midi"):
        raise BadInput(f"{output} is no place for the notes. Give -o a file name that ends in .mid.")
    score_path = output.with_suffix(".musicxml")
    if easy and score_path.exists():
        raise BadInput(f"{score_path} would be written over. Give -o another name, or move that file.")
    with terminal.bar("Listening") as progress:
        recording = (
            transcribe_exactly(audio, progress) if exact else likely(candidates_of(audio, piano, progress))
        )
    if easy:
        with naming(audio):
            tune = easy_version(recording.notes, output.stem, piano)
        written = {
            output: notation.tune_as_midi(tune),
            score_path: notation.tune_as_musicxml(tune),
        }
        count, what = len(tune.notes), f" in {tune.bars[0].meter}, {tune.whole}"
    else:
        program = notation.PIANO_PROGRAM if piano else notation.FLUTE_PROGRAM
        written, count, what = (
            {output: notation.recording_as_midi(recording, program)},
            len(recording.notes),
            "",
        )
    for path, data in written.items():
        try:
            write_whole(path, data)
        except OSError as error:
            raise BadInput(f"Cannot write {path} ({error.strerror}). Give -o another path.") from error
    if not count:
        terminal.say("No notes were heard. Check the recording, and --instrument.", aside=True)
    if as_json:
        print(json.dumps({"notes": count, "files": [*map(str, written)]}, ensure_ascii=False))
    else:
        terminal.say(f"Wrote {count} notes{what} to {' and '.join(map(str, written))}.")
