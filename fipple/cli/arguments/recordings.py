"""The commands that work on a recording. Like the others, each imports its parts when it runs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fipple.cli.arguments.options import (
    HandsPlayed,
    Instrument,
    Json,
    Part,
    Recorded,
    RecordedTake,
    Song,
    Split,
    Tune,
)


def review(
    song: Song,
    take: RecordedTake,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a page with the marked score.")
    ] = None,
    flute: Annotated[bool, Option("--flute", help="Against the song's arrangement for the flute.")] = False,
    instrument: Recorded = None,
    learner: Annotated[
        str | None, Option(metavar="NAME", help="Keep the take for this learner's teacher.")
    ] = None,
    tune: Tune = None,
    part: Part = None,
    split: Split = None,
    as_json: Json = False,
) -> None:
    """Review a recorded take against its score."""
    from fipple.cli.review import run_review
    from fipple.home.songs import PartChoice

    run_review(
        song,
        take,
        PartChoice(tune, part, split),
        instrument.value if instrument else "flute" if flute else None,
        learner,
        html,
        as_json,
    )


def follow(
    song: Song,
    take: RecordedTake,
    instrument: Recorded = None,
    hands: HandsPlayed = None,
    tune: Tune = None,
    part: Part = None,
    split: Split = None,
    as_json: Json = False,
) -> None:
    """Show how the live follower tracks a take through its score."""
    from fipple.cli.follow import run_follow
    from fipple.home.songs import PartChoice

    run_follow(
        song,
        take,
        PartChoice(tune, part, split),
        instrument.value if instrument else None,
        hands.value if hands else None,
        as_json,
    )


def transcribe(
    audio: Annotated[Path, Argument(metavar="AUDIO", help="WAV, FLAC, MP3, OGG or M4A.")],
    output: Annotated[Path, Option("--output", "-o", metavar="OUT.mid", help="Where to write the notes.")],
    instrument: Annotated[
        Instrument | None,
        Option(metavar="NAME", help="piano, or flute for any wind instrument. Otherwise the sound decides."),
    ] = None,
    easy: Annotated[
        bool, Option("--easy", help="The tune alone, for a beginner's right hand; also as MusicXML.")
    ] = False,
    exact: Annotated[
        bool, Option("--exact", help="Piano: use Transkun, which is slow and needs an extra.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Turn a sound recording into MIDI."""
    from fipple.cli.transcribe import run_transcribe

    piano = None if instrument is None else instrument == Instrument.PIANO
    run_transcribe(audio, output, piano, easy, exact, as_json)
