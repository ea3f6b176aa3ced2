"""The commands that replay, score, serve and check."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from fipple.cli.arguments.options import (
    AcceptNoWatchdog,
    Candidate,
    JournalFile,
    Json,
    Listening,
    Midi,
    Ports,
    RealTime,
    ResearchBoards,
    ResearchCalibration,
    RigParts,
    Take,
    Teacher,
    VideoSize,
)
from songs.packages import need

_DIFFERENT = 1


def replay(
    file: Annotated[Path, Argument(metavar="FILE", help="A journal, a script, or a demo's name.")],
    headless: Annotated[
        bool, Option("--headless", help="No window: check a journal against its inputs, or run a script.")
    ] = False,
    journal: JournalFile = None,
    export: Annotated[
        Path | None, Option(metavar="DIR", help="Journal: write its transcript, takes and verdicts here.")
    ] = None,
    gloves: Annotated[bool, Option("--gloves", help="Journal: move real gloves as they moved then.")] = False,
    as_json: Annotated[
        bool, Option("--json", help="Journal: check it, and print one JSON document.")
    ] = False,
    video: Annotated[
        Path | None, Option(metavar="FILE", help="Make a film of it: .mp4, .webm, or a silent .gif.")
    ] = None,
    begin: Annotated[
        str | None, Option("--from", metavar="TIME", help="Film: begin here, such as 1:30.")
    ] = None,
    end: Annotated[str | None, Option("--to", metavar="TIME", help="Film: end here.")] = None,
    size: Annotated[VideoSize | None, Option(help="Film: 720p unless you choose.")] = None,
    no_kept_audio: Annotated[
        bool, Option("--no-kept-audio", help="Film: leave out the learner's own voice.")
    ] = False,
    unattended: Annotated[bool, Option("--unattended", help="Script: a simulated learner acts it.")] = False,
    then_live: Annotated[
        bool, Option("--then-live", help="Script: the live teacher goes on after it.")
    ] = False,
    teleprompter_page: Annotated[
        bool,
        Option("--teleprompter-page", help="Script: show the cues on a phone, and not on this computer."),
    ] = False,
    teleprompter_address: Annotated[
        str | None, Option(metavar="HOST:PORT", help="Script: serve that page here, not on every network.")
    ] = None,
    learner: Annotated[
        str | None, Option(metavar="NAME", help="Who is on stage, or wears the gloves.")
    ] = None,
    teacher: Teacher = None,
    listen: Listening = None,
    take: Take = None,
    real_time: RealTime = False,
    midi: Midi = "",
    port: Ports = None,
    research_boards: ResearchBoards = None,
    research_calibration: ResearchCalibration = None,
    accept_no_watchdog: AcceptNoWatchdog = False,
) -> None:
    """Play a recorded workshop back, perform a script, or make a film of either."""
    from fipple.cli.replay import ForJournals, ForScripts, refuse, refuse_beside_video, run_replay
    from fipple.settings.rig import Boards
    from fipple.workshop.local import Options

    boards = Boards(tuple(port or ()), research_boards, research_calibration, accept_no_watchdog)
    options = Options(headless, real_time, take, journal, midi, None, boards)
    scripts = ForScripts(
        teacher,
        listen.value if listen else None,
        unattended,
        then_live,
        teleprompter_page,
        teleprompter_address,
    )
    journals = ForJournals(export, gloves, as_json)
    if video:
        need("A film", "av")
        from fipple.cli.video import Video, run_video

        refuse_beside_video(options, scripts, journals)
        height = int((size or VideoSize.HD).removesuffix("p"))
        run_video(file, Video(video, begin, end, height, not no_kept_audio), learner, take)
        return
    refuse({"from": begin, "to": end, "size": size, "no_kept_audio": no_kept_audio}, "use with --video")
    if not run_replay(file, learner, options, scripts, journals):
        raise typer.Exit(_DIFFERENT)


def evaluate(
    teacher: Annotated[
        Candidate | None, Option(help="GPT if a key or server is set, else the coach; or a baseline.")
    ] = None,
    only: Annotated[
        list[str] | None, Option(metavar="NAME", help="Just this situation. It may be given again.")
    ] = None,
    lessons: Annotated[
        bool, Option("--lessons", help="Also teach simulated learners whole lessons.")
    ] = False,
    seed: Annotated[int, Option(help="For the random teacher and the simulated learners.")] = 0,
    journals: Annotated[Path | None, Option(metavar="DIR", help="Keep a journal of each situation.")] = None,
    as_json: Json = False,
) -> None:
    """Score a teacher in set situations."""
    from fipple.cli.evaluate import run_evaluate
    from fipple.settings import outputs

    if journals:
        outputs.check_folder(journals, at_home_in="journals")
    run_evaluate(teacher, only or [], lessons, seed, journals, as_json)


def studio(
    port: Annotated[int, Option(metavar="N", help="0 takes any that is free.")] = 8765,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="0.0.0.0 serves the network too, by HTTPS.")
    ] = "127.0.0.1",
    name: Annotated[
        list[str] | None, Option("--name", metavar="NAME", help="Another name by which it is reached.")
    ] = None,
    certificate: Annotated[
        Path | None, Option(metavar="FILE", help="Your own, in place of Fipple's.")
    ] = None,
    key: Annotated[Path | None, Option(metavar="FILE", help="That certificate's key.")] = None,
    reset_password: Annotated[
        str | None, Option(metavar="NAME", help="Give this account a new password, and end.")
    ] = None,
) -> None:
    """Practise in a browser, each with a private login."""
    from fipple.studio import serving

    if reset_password is None:
        serving.serve(host, port, name or [], certificate, key)
    else:
        serving.reset_password(reset_password)


def doctor(port: Ports = None, as_json: Json = False) -> None:
    """Check sound, microphone, MIDI, boards, models and the teacher's server."""
    from fipple.cli.doctor import run_doctor

    run_doctor(tuple(port or ()), as_json)


def calibrate(
    learner: Annotated[str | None, Option(metavar="NAME", help="Who is wearing the gloves.")] = None,
    refit: Annotated[bool, Option("--refit", help="Fit calibrated gloves to a new wearer, quickly.")] = False,
    port: Ports = None,
    sound: Annotated[
        bool, Option("--sound", help="Measure the sound delay, from speakers to microphone.")
    ] = False,
    tap: Annotated[bool, Option("--tap", help="Measure it by tapping along, for headphones.")] = False,
    keys: Annotated[
        bool, Option("--keys", help="Measure it for MIDI and the computer's keys, with no microphone.")
    ] = False,
) -> None:
    """Fit the gloves and the flute to a wearer, or with none plugged in, measure the sound delay."""
    from fipple.cli.calibrate import run_calibrate

    run_calibrate(learner, tuple(port or ()), refit, sound, tap, keys)


def rig(
    log: Annotated[Path | None, Option(metavar="FILE", help="Add a JSON line for each servo change.")] = None,
    parts: Annotated[RigParts, Option(help="What the board has.")] = RigParts.GLOVES,
) -> None:
    """Simulate a board, on a serial port whose path is printed."""
    from fipple.cli.rig import run_rig

    run_rig(parts.value, log)
