"""The commands in which somebody plays. Like the others, each imports its parts when it runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from fipple.cli.arguments.options import (
    AcceptNoWatchdog,
    Accompanied,
    Acoustic,
    Backing,
    Bars,
    HandsPlayed,
    Headless,
    JournalFile,
    Json,
    Keys,
    Learner,
    Listening,
    Midi,
    Part,
    Partnered,
    Played,
    Ports,
    RealTime,
    ResearchBoards,
    ResearchCalibration,
    Song,
    Split,
    Take,
    Teacher,
    Tempo,
    Tune,
)

if TYPE_CHECKING:
    from fipple.workshop.opening_state import PlayerSetup


def workshop(
    learner: Learner = None,
    song: Annotated[str | None, Option("--song", metavar="SONG", help="A title, or a file.")] = None,
    teacher: Teacher = None,
    instrument: Played = None,
    hands: HandsPlayed = None,
    keys: Keys = None,
    acoustic: Acoustic = False,
    partner: Partnered = None,
    backing: Backing = None,
    accompaniment: Accompanied = None,
    tune: Tune = None,
    part: Part = None,
    split: Split = None,
    journal: JournalFile = None,
    take: Take = None,
    headless: Headless = False,
    real_time: RealTime = False,
    midi: Midi = "",
    listen: Listening = None,
    mic: Annotated[
        Path | None, Option(metavar="FILE", help="A sound file that stands in for the microphone.")
    ] = None,
    keep_audio: Annotated[
        Path | None, Option(metavar="DIR", help="Keep the sound of each turn here.")
    ] = None,
    kiosk: Annotated[
        bool, Option("--kiosk", help="Welcome one guest after another, and keep nothing of them.")
    ] = False,
    port: Ports = None,
    research_boards: ResearchBoards = None,
    research_calibration: ResearchCalibration = None,
    accept_no_watchdog: AcceptNoWatchdog = False,
) -> None:
    """Be taught a tune."""
    _start_engraver(unless=headless)
    from fipple.cli.workshop import run_workshop
    from fipple.home.songs import PartChoice
    from fipple.settings import outputs
    from fipple.settings.rig import Boards
    from fipple.workshop.local import Options

    outputs.check_journal(journal, song, take, mic, backing, "/dev/stdin")
    if keep_audio:
        outputs.check_folder(keep_audio)
    boards = Boards(tuple(port or ()), research_boards, research_calibration, accept_no_watchdog)
    options = Options(headless, real_time, take, journal, midi, mic, boards, kiosk=kiosk)
    seat = _seat(instrument, hands, keys, acoustic, partner, backing, accompaniment)
    run_workshop(
        learner,
        song,
        PartChoice(tune, part, split),
        seat,
        teacher,
        listen.value if listen else None,
        keep_audio,
        options,
    )


def practice(
    song: Song,
    mode: Annotated[str | None, Option(help="force, hint, fixed_adaptive, free_adaptive or off.")] = None,
    tempo: Tempo = None,
    bars: Bars = None,
    routine: Annotated[
        str | None, Option(metavar="NAME", help="echo, fading_help, vanishing_score, or a saved one.")
    ] = None,
    ladder: Annotated[
        bool, Option("--ladder", help="Climb a speed ladder, from where it last stood.")
    ] = False,
    start_bpm: Annotated[float | None, Option(help="Ladder: the first tempo, in beats a minute.")] = None,
    goal_bpm: Annotated[float | None, Option(help="Ladder: the last tempo.")] = None,
    step_bpm: Annotated[float | None, Option(help="Ladder: the size of a step.")] = None,
    pass_mark: Annotated[float | None, Option(help="Ladder: the score that passes, such as 0.85.")] = None,
    timing_weight: Annotated[float | None, Option(help="Ladder: what an early or late note costs.")] = None,
    extra_weight: Annotated[float | None, Option(help="Ladder: what an extra note costs.")] = None,
    instrument: Played = None,
    hands: HandsPlayed = None,
    keys: Keys = None,
    acoustic: Acoustic = False,
    partner: Partnered = None,
    backing: Backing = None,
    accompaniment: Accompanied = None,
    tune: Tune = None,
    part: Part = None,
    split: Split = None,
    take: Take = None,
    headless: Headless = False,
    real_time: RealTime = False,
    journal: JournalFile = None,
    midi: Midi = "",
    as_json: Json = False,
    learner: Learner = None,
    port: Ports = None,
    research_boards: ResearchBoards = None,
    research_calibration: ResearchCalibration = None,
    accept_no_watchdog: AcceptNoWatchdog = False,
) -> None:
    """Play one practice session, with no teacher."""
    _start_engraver(unless=headless)
    from fipple.cli.practice import Exercise, run_practice
    from fipple.home.songs import PartChoice
    from fipple.settings import outputs
    from fipple.settings.rig import Boards
    from fipple.workshop.local import Options

    outputs.check_journal(journal, song, take, backing, routine)
    boards = Boards(tuple(port or ()), research_boards, research_calibration, accept_no_watchdog)
    seat = _seat(instrument, hands, keys, acoustic, partner, backing, accompaniment)
    rungs = {"start_bpm": start_bpm, "goal_bpm": goal_bpm, "step_bpm": step_bpm, "pass_mark": pass_mark}
    rules = rungs | {"timing_weight": timing_weight, "extra_weight": extra_weight}
    given = {name: value for name, value in rules.items() if value is not None}
    run_practice(
        song,
        PartChoice(tune, part, split),
        seat,
        Exercise(mode, tempo, bars, routine, given if ladder or given else None),
        learner,
        Options(headless, real_time, take, journal, midi, None, boards),
        as_json,
    )


def play_song(
    song: Song,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="Write a .wav or a .mid file instead.")
    ] = None,
    instrument: Played = None,
    bars: Bars = None,
    tempo: Tempo = None,
    accompaniment: Accompanied = None,
    tune: Tune = None,
    part: Part = None,
    split: Split = None,
) -> None:
    """Play a song's reference."""
    from fipple.cli import play
    from fipple.home.songs import PartChoice

    seat = _seat(instrument, None, None, False, None, None, accompaniment)
    play.play_song(song, PartChoice(tune, part, split), seat, tempo, bars, output)


def _seat(
    instrument: Played,
    hands: HandsPlayed,
    keys: Keys,
    acoustic: bool,
    partner: Partnered,
    backing: Backing,
    accompaniment: Accompanied,
) -> "PlayerSetup":
    from fipple.workshop.opening_state import PlayerSetup

    return PlayerSetup(
        instrument.value if instrument else None,
        hands.value if hands else None,
        keys,
        acoustic,
        partner.value if partner else None,
        backing,
        accompaniment.value if accompaniment else None,
    )


def _start_engraver(unless: bool) -> None:
    """Before the rest is imported, which takes as long."""
    if not unless:
        from music_machine.display.engraving import start_for_the_stage

        start_for_the_stage()
