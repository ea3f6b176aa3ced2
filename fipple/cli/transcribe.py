"""fipple transcribe"""

import json
from pathlib import Path

from fipple import terminal
from fipple.export import midi
from fipple.export.transcription import keynote_of, transcription_as_midi
from fipple.settings import outputs
from music_machine.listening.blown import sounds_blown
from music_machine.listening.easy import easy_version
from music_machine.listening.exact import transcribe_exactly
from music_machine.listening.transcription import transcribe
from music_machine.listening.written_down import WrittenDown, written_down
from songs.errors import BadInput
from songs.files import naming
from songs.notation.musicxml import tune_as_musicxml
from songs.outputs import is_stream, write_output


def run_transcribe(
    audio: Path, output: Path, piano: bool | None, easy: bool, exact: bool, as_json: bool
) -> None:
    """With `piano` None, the sound decides."""
    if exact and piano is False:
        raise BadInput("--exact is a model of the piano. Leave it out for a wind instrument.")
    outputs.check_file(output, audio)
    if not is_stream(output) and output.suffix.lower() not in (".mid", ".midi"):
        raise BadInput(f"{output} is no place for the notes. Give -o a file name that ends in .mid.")
    score_path = output.with_suffix(".musicxml") if easy and not is_stream(output) else None
    if score_path:
        outputs.check_file(score_path, audio)
    aside = outputs.takes_standard_output(output, as_json)
    if piano is None:
        piano = exact or not sounds_blown(audio)
        if not piano:
            terminal.say(
                "It sounds like a wind instrument. If it is a piano, add --instrument piano.", aside=True
            )
    with terminal.bar("Listening") as progress:
        recording = transcribe_exactly(audio, progress) if exact else transcribe(audio, piano, progress)
    for warning in recording.warnings:
        terminal.say(f"{audio}: {warning}", aside=True)
    if easy:
        with naming(audio):
            tune = easy_version(recording.notes, output.stem, piano)
        written = {output: midi.tune_as_midi(tune)}
        if score_path:
            written[score_path] = tune_as_musicxml(tune)
        count, what = len(tune.notes), f" in {tune.bars[0].meter}, {tune.whole}"
    else:
        page = written_down(recording.notes, piano)
        written = {output: transcription_as_midi(recording, page, piano)}
        count, what = len(recording.notes), _heading_of(page) if page else ""
    for path, data in written.items():
        write_output(path, [data], terminal.remark)
    if not count:
        terminal.say("No notes were heard. Check the recording, and --instrument.", aside=True)
    if as_json:
        result = {"notes": count, "files": [*map(str, written)], "warnings": recording.warnings}
        print(json.dumps(result, ensure_ascii=False))
    else:
        terminal.say(f"Wrote {count} notes{what} to {' and '.join(map(str, written))}.", aside=aside)


def _heading_of(page: WrittenDown) -> str:
    key = f"{keynote_of(page)} {'minor' if page.minor else 'major'}"
    return f" in {key} and {page.score.bars[0].meter}, at {page.score.tempo_at(0):g} quarter notes a minute,"
